// The small pieces that every part of the page is made of. Strings only ever become text nodes.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children) {
    if (child) made.append(child);
  }
  return made;
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item, index: number) => Child} show
 */
function each(items, show) {
  const all = document.createDocumentFragment();
  items.forEach((item, index) => all.append(show(item, index) || ""));
  return all;
}

/**
 * @param {string} className
 * @param {() => void} act
 * @param {Child[]} children
 */
function button(className, act, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", act);
  return made;
}

/** @param {"measured" | "modelled"} kind */
function tag(kind) {
  return element("span", `tag ${kind}`, kind);
}

/**
 * @param {Child} title
 * @param {Child} label
 * @param {Child[]} children
 */
function section(title, label, ...children) {
  return element("section", "", element("h3", "", title, " ", label), ...children);
}

/** @param {string[]} texts */
function notes(texts) {
  return (
    texts.length > 0 && element("ul", "notes", ...texts.map((text) => element("li", "", text)))
  );
}

/**
 * @param {string} title
 * @param {Child} label
 * @param {string} value
 * @param {Child} [detail]
 */
function tile(title, label, value, detail) {
  return element(
    "div",
    "tile",
    element("div", "quiet", title, " ", label),
    element("div", "figure", value),
    element("div", "quiet", detail),
  );
}

/**
 * @param {Picture | undefined} image
 * @param {string} description
 */
function picture(image, description) {
  if (!image?.png) return undefined;
  const shown = element("img", "");
  shown.src = `data:image/png;base64,${image.png}`;
  shown.alt = description;
  return element("figure", "", shown, element("figcaption", "quiet", description));
}

const SMALL_AMOUNTS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const WHOLE_AMOUNTS = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/**
 * About three digits. An amount above zero never reads as 0.
 * @param {number} number
 */
function amount(number) {
  const size = Math.abs(number);
  if (size > 0 && size < 0.001) return number.toExponential(1);
  return (size < 100 ? SMALL_AMOUNTS : WHOLE_AMOUNTS).format(number);
}

/** @param {number} share */
function percent(share) {
  return share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

/**
 * @param {number} share
 * @returns {string}
 */
function heatOf(share) {
  return share >= 10 ? "hot" : share >= 3 ? "warm" : "cool";
}

/**
 * A share as a number, over a bar that is full at `highest`.
 * @param {number} share
 * @param {number} highest
 */
function bar(share, highest) {
  const fill = element("span", `fill ${heatOf(share)}`);
  fill.style.width = `${(100 * share) / highest}%`;
  return (
    share > 0 &&
    element("span", "bar", element("span", "", percent(share)), element("span", "track", fill))
  );
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} measure
 */
function highestOf(items, measure) {
  return items.reduce((most, item) => Math.max(most, measure(item)), 0);
}

/** @param {Place} place */
function placeName(place) {
  return place.line ? `${place.file}:${place.line}` : "(no line)";
}
