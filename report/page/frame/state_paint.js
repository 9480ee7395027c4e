// Paints the state chart. A row is kept as its changes, and of those that share a column of the
// screen only one is painted, so the work is bounded by the canvas, whatever the frame's size.

const [REUSED, WRITTEN, SWITCHED] = [0, 1, 2]; // sl_state_mark
const STATE_ROW_HEIGHT = 22;
const PASS_BAND_HEIGHT = 22;
const COST_BAND_HEIGHT = 30;
const STATE_TOP = RULER_HEIGHT + PASS_BAND_HEIGHT + COST_BAND_HEIGHT;
const NARROWEST_COLUMN = 2; // pixels

/**
 * The colour of a value. Light and dark ones alternate with the hash too, so that near hues differ.
 * @param {number} hash
 */
function hashColour(hash) {
  const mixed = Math.imul(hash ^ (hash >>> 16), 0x9e3779b1) >>> 8;
  return at(HASH_COLOURS, mixed % HASH_COLOURS.length);
}

const HASH_COLOURS = [56, 67, 78].flatMap((lightness) =>
  Array.from({ length: 40 }, (_, hue) => `oklch(${lightness}% 0.14 ${hue * 9})`),
);

/** @param {number} row */
function stateRowTop(row) {
  return STATE_TOP + row * STATE_ROW_HEIGHT;
}

/** @param {number} y */
function stateRowAt(y) {
  return Math.floor((y - STATE_TOP) / STATE_ROW_HEIGHT);
}

/**
 * A row, with the places of each kind of change among its changes.
 * @typedef {StateRow & {switches: number[], writes: number[], inVain: number[]}} ChartRow
 */

/**
 * @param {StateRow} row
 * @returns {ChartRow}
 */
function chartRow(row) {
  const { draws, marks, values } = row;
  const all = draws.map((_, change) => change);
  return {
    ...row,
    switches: all.filter((change) => marks[change] === SWITCHED),
    writes: all.filter((change) => marks[change] === WRITTEN),
    inVain: all.filter(
      (change) =>
        marks[change] !== REUSED && values[change] && values[change] === values[change - 1],
    ),
  };
}

/**
 * The columns in view: one for each draw, or for as many as it takes to be seen. They start at
 * multiples of that number, so that panning does not make them flicker.
 * @param {Viewport} view
 * @param {number} count of all draws
 */
function chartColumns(view, count) {
  const step = Math.ceil((NARROWEST_COLUMN * view.size) / view.width);
  const pitch = (step * view.width) / view.size;
  const columns = [];
  const limit = Math.min(view.start + view.size, count);
  for (let first = Math.floor(view.start / step) * step; first < limit; first += step) {
    const end = Math.min(first + step, count);
    const left = Math.round(toPixel(view, first));
    const width = Math.max(Math.round(toPixel(view, end)) - left, 1);
    const block = pitch < 5 ? width : width - 1; // with a gap to the next, where there is room
    columns.push({ first, end, left, width, block, isNarrow: pitch < 7 });
  }
  return columns;
}

/** @typedef {ReturnType<typeof chartColumns>} ChartColumns */

/**
 * A block is switched, a diamond written, a line reused. Too narrow a diamond is a shorter block.
 * @type {(pen: CanvasRenderingContext2D, mark: number, column: ChartColumns[0], top: number) => void}
 */
function paintMark(pen, mark, { left, width, block, isNarrow }, top) {
  const middle = top + 10;
  if (mark === SWITCHED) {
    pen.fillRect(left, middle - 8, block, 16);
  } else if (mark === REUSED) {
    pen.fillRect(left, middle - 2, width, 4);
  } else if (isNarrow) {
    pen.fillRect(left, middle - 5, block, 10);
  } else {
    const [centre, radius] = [left + width / 2, Math.min(width / 2, 8)];
    pen.fillRect(left, middle - 2, width, 4);
    pen.beginPath();
    pen.moveTo(centre - radius, middle);
    pen.lineTo(centre, middle - 8);
    pen.lineTo(centre + radius, middle);
    pen.lineTo(centre, middle + 8);
    pen.fill();
  }
}

/**
 * One of the changes of a kind from `first` and before `end`. The choice varies with the column, or
 * a row that alternates would look constant.
 * @type {(ofKind: number[], first: number, end: number, column: number) => number | undefined}
 */
function sampleChange(ofKind, first, end, column) {
  const from = countBelow(ofKind, first);
  const count = countBelow(ofKind, end) - from;
  return count ? ofKind[from + (column % count)] : undefined;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {ChartColumns} columns
 * @param {ChartRow} row
 * @param {number} top
 * @param {{blank: string, warning: string}} colours
 */
function paintStateRow(pen, columns, row, top, { blank, warning }) {
  let ink = "";
  /** @param {string} colour */
  const dip = (colour) => colour !== ink && (pen.fillStyle = ink = colour);
  let first = countBelow(row.draws, columns[0]?.first ?? 0);
  for (const column of columns) {
    const end = countBelow(row.draws, column.end);
    const number = Math.floor(column.first / (column.end - column.first));
    const marked =
      end > first
        ? (sampleChange(row.switches, first, end, number) ??
          sampleChange(row.writes, first, end, number))
        : undefined;
    const value = row.values[marked ?? end - 1] ?? 0;
    if (value || marked !== undefined) {
      dip(value ? hashColour(at(row.hashes, value - 1)) : blank);
      paintMark(pen, marked === undefined ? REUSED : at(row.marks, marked), column, top);
    }
    if (marked !== undefined && sampleChange(row.inVain, first, end, 0) !== undefined) {
      dip(warning);
      pen.fillRect(column.left, top + 19, column.block, 2);
    }
    first = end;
  }
}

/**
 * Each column is as high as the dearest of its draws.
 * @param {CanvasRenderingContext2D} pen
 * @param {ChartColumns} columns
 * @param {Float64Array} weights of the draws; the highest is 1
 */
function paintCostBand(pen, columns, weights) {
  for (const { first, end, left, block } of columns) {
    let most = 0;
    for (let draw = first; draw < end; draw++) most = Math.max(most, at(weights, draw));
    const height = Math.ceil(most * (COST_BAND_HEIGHT - 6));
    pen.fillRect(left, STATE_TOP - 3 - height, block, height);
  }
}

/**
 * The passes' names, and a rule through all rows where each begins.
 * @param {Scene} scene
 * @param {CanvasRenderingContext2D} pen
 * @param {Viewport} view
 * @param {Palette} colour
 */
function paintPassBand(scene, pen, view, colour) {
  const { firstDraws } = scene;
  const [band, rule, ink] = [colour("span-pass"), colour("quiet"), colour("ink")];
  let lastRule = -Infinity;
  const first = Math.max(0, countBelow(firstDraws, view.start) - 1);
  for (let pass = first; pass + 1 < firstDraws.length; pass++) {
    const left = Math.max(Math.round(toPixel(view, at(firstDraws, pass))), -2);
    const right = Math.min(Math.round(toPixel(view, at(firstDraws, pass + 1))), view.width + 2);
    if (left > view.width) break;
    if (right <= left) continue;
    pen.fillStyle = band;
    pen.fillRect(left, RULER_HEIGHT, right - left, PASS_BAND_HEIGHT - 2);
    if (left - lastRule > 5 && at(firstDraws, pass) > 0) {
      pen.fillStyle = rule;
      pen.fillRect(left - 1, RULER_HEIGHT, 1, pen.canvas.clientHeight);
      lastRule = left;
    }
    pen.fillStyle = ink;
    if (right - left > 14) paintLabel(pen, passName(scene, pass), left, right, RULER_HEIGHT + 10);
  }
}

/**
 * Veils the columns that are not chosen, and marks the others.
 * @param {Scene} scene
 * @param {CanvasRenderingContext2D} pen
 * @param {ChartColumns} columns
 * @param {Palette} colour
 */
function paintChoice(scene, pen, columns, colour) {
  const top = RULER_HEIGHT + PASS_BAND_HEIGHT;
  const chosen = columns.map(({ first, end }) => isChosen(scene, first, end));
  pen.fillStyle = colour("ground");
  pen.globalAlpha = scene.choice?.kind === "draw" ? 0.35 : 0.7;
  columns.forEach(({ left, width }, index) => {
    if (!chosen[index]) pen.fillRect(left, top, width, pen.canvas.clientHeight);
  });
  pen.fillStyle = colour("link");
  pen.globalAlpha = 1;
  columns.forEach(({ left, width }, index) => {
    if (chosen[index]) pen.fillRect(left, top - 2, width, 4);
  });
}
