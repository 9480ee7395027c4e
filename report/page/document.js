// What every page starts from: its documents, its theme and its heading.

/**
 * @param {string} id
 * @returns {unknown}
 */
function readDocument(id) {
  const text = document.getElementById(id)?.textContent;
  return text ? JSON.parse(text) : undefined;
}

function themeSwitch() {
  const root = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const toggle = button("theme", () => show(root.dataset.theme !== "dark"));

  /** @param {boolean} dark */
  function show(dark) {
    root.dataset.theme = dark ? "dark" : "light";
    toggle.textContent = dark ? "Light theme" : "Dark theme";
  }

  prefersDark.addEventListener("change", () => show(prefersDark.matches));
  show(prefersDark.matches);
  return toggle;
}

/**
 * @param {string} title
 * @param {Child} method how the page's figures were come by
 * @param {string[]} remarks
 */
function pageHeader(title, method, remarks) {
  return element(
    "header",
    "",
    element("h1", "", element("span", "brand", "Shadeline"), " ", title),
    themeSwitch(),
    element("p", "", method),
    notes(remarks),
  );
}

/** @param {string} model */
function modelName(model) {
  return model === "device" ? "the calibrated device" : model;
}
