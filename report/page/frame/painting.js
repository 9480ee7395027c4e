// What the timeline and the state chart paint with.

const RULER_HEIGHT = 20;

/** @type {(view: Viewport, place: number) => number} */
function toPixel(view, place) {
  return ((place - view.start) * view.width) / view.size;
}

/**
 * As much of the text as fits between two pixels, kept in view.
 * @type {(pen: CanvasRenderingContext2D, text: string, left: number, right: number, y: number) => void}
 */
function paintLabel(pen, text, left, right, y) {
  const [from, to] = [Math.max(left, 0) + 4, Math.min(right, pen.canvas.clientWidth) - 3];
  if (to - from < 10) return;
  const width = pen.measureText(text).width;
  let kept = Math.floor((text.length * (to - from)) / width);
  while (kept > 0 && kept < text.length && pen.measureText(shortName(text, kept)).width > to - from)
    kept--;
  if (kept >= Math.min(text.length, 2)) pen.fillText(shortName(text, kept), from, y);
}

/**
 * Round numbers along the top.
 * @param {CanvasRenderingContext2D} pen
 * @param {Viewport} view
 * @param {number} finest
 * @param {(place: number) => string | undefined} label
 */
function paintRuler(pen, view, finest, label) {
  const rough = Math.max((view.size * 90) / view.width, finest);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((multiple) => multiple * power >= rough) ?? 10);
  for (let tick = Math.ceil(view.start / step); tick * step < view.start + view.size; tick++) {
    const x = Math.round(toPixel(view, tick * step));
    const text = label(tick * step);
    if (!text) break;
    pen.fillRect(x, 2, 1, 14);
    if (x + 4 + pen.measureText(text).width < view.width) pen.fillText(text, x + 4, 9);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} colour
 */
function hatching(pen, colour) {
  const tile = Object.assign(element("canvas", ""), { width: 6, height: 6 });
  const tilePen = tile.getContext("2d");
  if (tilePen) tilePen.fillStyle = colour;
  for (let step = 0; step < 6; step++) tilePen?.fillRect(step, 5 - step, 1, 1);
  return pen.createPattern(tile, "repeat") ?? "transparent";
}
