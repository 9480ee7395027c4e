// How the frame's page words things. "~" marks what is modelled, and "?" what could not be had.

const LONGEST_NAME = 200;

/**
 * A user's text for one line: cut, and with signs in place of the characters that would act.
 * @param {string} name
 */
function shortName(name, longest = LONGEST_NAME) {
  const cut = name.length > longest ? `${name.slice(0, longest).replace(/\p{Cs}$/u, "")}…` : name;
  return cut.replace(/[\t\n]/g, " ").replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

/**
 * @param {Scene} scene
 * @param {number} index
 */
function passName(scene, index) {
  const { name, title } = at(scene.frame.passes, index);
  return `${index} ${shortName(title ?? name)}`;
}

/**
 * @param {Scene} scene
 * @param {number} index
 */
function pipelineName(scene, index) {
  return shortName(at(scene.frame.pipelines, index).name);
}

/**
 * @param {Scene} scene
 * @param {Draw} draw
 */
function drawName(scene, draw) {
  const name = `${isDispatch(scene, draw) ? "dispatch" : "draw"} ${draw.index}`;
  return draw.label ? `${name} ${shortName(draw.label)}` : name;
}

/** @param {FrameShader} shader */
function frameShaderName(shader) {
  return shortName(
    shader.name === shader.id ? `${shader.stage} ${shader.id.slice(0, 8)}` : shader.name,
  );
}

/**
 * @param {FrameShader} shader
 * @param {string} [text]
 */
function shaderLink(shader, text = frameShaderName(shader)) {
  const link = element(shader.profile === undefined ? "span" : "a", "", text);
  link.title = `${frameShaderName(shader)}${shader.profile === undefined ? ", not counted" : ""}`;
  if (shader.profile !== undefined) link.setAttribute("href", `#shader-${shader.profile}`);
  return link;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun, plural = `${noun}s`) {
  return `${amount(count)} ${count === 1 ? noun : plural}`;
}

/** @param {number | undefined} ms */
function timeText(ms, modelled = false) {
  if (ms === undefined || Number.isNaN(ms)) return "?";
  const [scale, unit] = ms >= 0.1 || ms === 0 ? [1, "ms"] : ms >= 1e-4 ? [1e3, "µs"] : [1e6, "ns"];
  const number = ms * scale >= 99.95 || !ms ? amount(ms * scale) : (ms * scale).toPrecision(3);
  return `${modelled ? "~" : ""}${number} ${unit}`;
}

const LARGE_AMOUNTS = new Intl.NumberFormat("en", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

/**
 * Exact while it fits a column.
 * @param {number} count
 */
function countText(count) {
  return Number.isNaN(count) ? "?" : count < 1e8 ? amount(count) : LARGE_AMOUNTS.format(count);
}

/** @param {number} bytes */
function sizeText(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(bytes) / 10));
  return bytes
    ? `${amount(bytes / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`
    : "?";
}

/**
 * A figure beside a bar, which is hatched if it is modelled.
 * @param {string} text
 * @param {number} share in percent
 * @param {boolean} modelled
 */
function gauge(text, share, modelled, kind = heatOf(share)) {
  const fill = element("span", `fill ${kind}${modelled ? " hatched" : ""}`);
  fill.style.width = `${Math.min(share, 100)}%`;
  return element(
    "span",
    "gauge",
    element("span", "", text),
    element("span", "track", share > 0 && fill),
  );
}

/**
 * The time, or the modelled share where no pass is timed.
 * @param {Scene} scene
 * @param {number | undefined} ms
 * @param {number} cost
 * @param {boolean} modelled
 */
function timeGauge(scene, ms, cost, modelled) {
  const share = shareOfFrame(scene, ms, cost);
  const text = scene.timed ? timeText(ms, modelled) : cost > 0 ? `~${percent(share)}` : "?";
  return gauge(text, share, modelled || !scene.timed);
}

/**
 * @param {Scene} scene
 * @param {Draw} draw
 */
function drawCounts(scene, draw) {
  if (isDispatch(scene, draw)) return `${countText(draw.invocations)} invocations`;
  const instances = draw.instances > 1 ? ` in ${amount(draw.instances)} instances` : "";
  return (
    `${countText(draw.vertices)} vertices${instances}, ${countText(draw.shaded)} shaded, ` +
    `${countText(draw.fragments)} fragments`
  );
}

/**
 * A section that the page's menu lists.
 * @param {string} title
 * @param {Child} remark
 * @param {Child[]} children
 */
function chapter(title, remark, ...children) {
  const made = section(title, element("span", "quiet", remark), ...children);
  made.id = title.toLowerCase().replaceAll(" ", "-");
  made.dataset.title = title;
  made.tabIndex = -1;
  return made;
}

/** @param {string} id */
function goToChapter(id) {
  const found = document.getElementById(id);
  found?.scrollIntoView();
  found?.focus({ preventScroll: true });
}

/**
 * Shows the first few of many, and more on request.
 * @template Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {number} atOnce
 * @param {(item: Item, index: number) => Child} show
 */
function inPortions(list, items, atOnce, show) {
  let shown = 0;
  const more = button("link more", addPortion);
  function addPortion() {
    const first = shown;
    shown = items.length - first <= atOnce + 2 ? items.length : first + atOnce;
    list.append(each(items.slice(first, shown), (item, index) => show(item, first + index)));
    more.textContent = `Show more of the other ${amount(items.length - shown)}`;
    more.hidden = shown === items.length;
    if (first) list.children[first]?.querySelector("button")?.focus();
  }
  addPortion();
  return more;
}
