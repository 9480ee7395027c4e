// The state chart: a column for each draw, and a row for each piece of state.

const MOST_STATE_ROWS = 160; // a canvas cannot be of any height
const FEWEST_COLUMNS = 20;

/**
 * @param {Scene} scene
 * @param {Draw} draw
 * @param {ChartRow | undefined} row
 */
function describeCell(scene, draw, row) {
  const title = `${drawName(scene, draw)}, in pass ${passName(scene, draw.pass)}`;
  if (!row) {
    const time = timeText(draw.ms, true);
    return [title, `${pipelineName(scene, draw.pipeline)}: ${time}`, drawCounts(scene, draw)];
  }
  const change = countBelow(row.draws, draw.index + 1) - 1;
  const mark = row.draws[change] === draw.index ? at(row.marks, change) : REUSED;
  const value = row.values[change] ?? 0;
  const name = shortName(row.name);
  if (!value) return [title, `${name}: not set, or of no use to this draw`];
  const same = mark !== REUSED && value === row.values[change - 1];
  return [
    title,
    `${name}: ${["reused", "written", "switched"][mark]}${same ? ", but the value is the same" : ""}`,
    shortName(at(row.names, value - 1)),
    `hash ${at(row.hashes, value - 1)
      .toString(16)
      .padStart(8, "0")}`,
  ];
}

function stateKey() {
  return element(
    "div",
    "key",
    ...["switched", "written", "reused"].map((name) =>
      element("span", "", element("i", `mark ${name}`), name),
    ),
    element("span", "", element("i", "mark vain"), "to the same value"),
    element("span", "quiet", "Equal values have equal colours."),
  );
}

/**
 * Brings the choice into view: all of it if its columns can still be told apart, else its start.
 * @param {Strip} strip
 * @param {Choice} choice
 */
function showChoice(strip, { draws, kind, source }) {
  const [first, last] = [draws[0], draws.at(-1)];
  if (first === undefined || last === undefined || source === strip.canvas) return;
  const legible = strip.view.width / 5;
  if (kind === "draw" && strip.view.size <= legible) return strip.reveal(first + 0.5);
  const span = last + 1 - first;
  const size = kind === "pass" ? span : Math.min(span, legible);
  const margin = kind === "draw" ? 20 : Math.max(size * 0.05, 1);
  strip.showRange(first - margin, size + 2 * margin);
}

/** @implements {StripPicture} */
class StateChart {
  name = "State chart";
  start = 0;
  least = FEWEST_COLUMNS;
  cursor = { draw: -1, row: 0 };

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.size = Math.max(scene.draws.length, this.least);
    this.rows = scene.frame.state.slice(0, MOST_STATE_ROWS).map(chartRow);
    this.labels = [
      { name: "draw", height: RULER_HEIGHT },
      { name: "pass", height: PASS_BAND_HEIGHT },
      { name: scene.timed ? "~ GPU time" : "~ cost", height: COST_BAND_HEIGHT },
      ...this.rows.map(({ name }) => ({ name: shortName(name), height: STATE_ROW_HEIGHT })),
    ];
    const shares = scene.draws.map((draw) => shareOfFrame(scene, draw.ms, draw.cost));
    const highest = highestOf(shares, (share) => share);
    this.weights = Float64Array.from(shares, (share) => share / highest || 0);
    /** @type {Strip} */
    this.strip = new Strip(this);
    scene.watchers.push(() => this.followChoice());
  }

  /** @type {StripPicture["paint"]} */
  paint(pen, view, colour) {
    const { scene, cursor } = this;
    const columns = chartColumns(view, scene.draws.length);
    const colours = { blank: colour("rule"), warning: colour("hot") };
    pen.fillStyle = colour("quiet");
    paintRuler(pen, view, 1, (draw) => (draw < scene.draws.length ? amount(draw) : undefined));
    paintCostBand(pen, columns, this.weights);
    this.rows.forEach((row, index) =>
      paintStateRow(pen, columns, row, stateRowTop(index), colours),
    );
    if (scene.choice) paintChoice(scene, pen, columns, colour);
    paintPassBand(scene, pen, view, colour);
    if (cursor.draw < 0 || document.activeElement !== this.strip.canvas) return;
    const [left, width] = [toPixel(view, cursor.draw) - 1, view.width / view.size + 1];
    pen.strokeStyle = colour("ink");
    pen.lineWidth = 2;
    pen.strokeRect(left, stateRowTop(cursor.row), width, STATE_ROW_HEIGHT - 1);
  }

  /** @type {StripPicture["describe"]} */
  describe(place, y) {
    const draw = this.scene.draws[Math.floor(place)];
    return draw && describeCell(this.scene, draw, this.rows[stateRowAt(y)]);
  }

  /** @type {StripPicture["pick"]} */
  pick(place, y) {
    const draw = this.scene.draws[Math.floor(place)];
    if (!draw) return choose(this.scene, undefined);
    if (y < RULER_HEIGHT + PASS_BAND_HEIGHT) return choosePass(this.scene, draw.pass);
    this.cursor.row = clamp(stateRowAt(y), 0, this.rows.length - 1);
    chooseDraw(this.scene, draw, this.strip.canvas);
  }

  /** @type {StripPicture["step"]} */
  step(key) {
    const { cursor } = this;
    const page = Math.ceil(this.strip.view.size * 0.8);
    const along = STEPS_ALONG[key] ?? { PageUp: -page, PageDown: page }[key];
    if (!along && !STEPS_ACROSS[key]) return undefined;
    cursor.draw = clamp(cursor.draw + (along ?? 0), 0, this.scene.draws.length - 1);
    cursor.row = clamp(cursor.row + (STEPS_ACROSS[key] ?? 0), 0, this.rows.length - 1);
    return this.spot();
  }

  spot() {
    return { place: this.cursor.draw + 0.5, y: stateRowTop(this.cursor.row + 0.5) };
  }

  followChoice() {
    const { choice } = this.scene;
    const named = this.rows.findIndex((row) => row.name === choice?.insight?.row);
    const labels = this.strip.labels.slice(-this.rows.length);
    labels.forEach((label, index) => label.classList.toggle("chosen", index === named));
    if (choice?.draws.length) {
      this.cursor = { draw: at(choice.draws, 0), row: named < 0 ? this.cursor.row : named };
      this.strip.spot = this.spot();
      showChoice(this.strip, choice);
    }
    this.strip.repaint();
  }
}

/** @param {Scene} scene */
function stateChapter(scene) {
  const { state } = scene.frame;
  if (!state.length || !scene.draws.length) return undefined;
  const { strip, rows } = new StateChart(scene);
  const cut = state.length > rows.length ? ` These are the first ${rows.length} rows.` : "";
  return chapter(
    "State",
    `Drag pans, Ctrl with the wheel zooms, a click selects a draw.${cut}`,
    element("div", "toolbar", stateKey(), strip.controls()),
    strip.element,
  );
}
