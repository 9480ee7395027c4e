// The state chart: a column for each draw, and a row for each piece of state.

const MOST_STATE_ROWS = 160; // a canvas cannot be of any height
const WIDEST_COLUMN = 56; // pixels, in a window of the usual width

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

/** @param {Scene} scene */
function stateChapter(scene) {
  const { draws } = scene;
  const rows = scene.frame.state.slice(0, MOST_STATE_ROWS).map(chartRow);
  if (!rows.length || !draws.length) return undefined;
  const shares = draws.map((draw) => shareOfFrame(scene, draw.ms, draw.cost));
  const highest = highestOf(shares, (share) => share);
  const weights = Float64Array.from(shares, (share) => share / highest || 0);
  const least = Math.round(1100 / WIDEST_COLUMN);
  const cursor = { draw: -1, row: 0 };
  /** @param {number} y */
  const rowAt = (y) => Math.floor((y - STATE_TOP) / STATE_ROW_HEIGHT);

  /** @type {StripOptions["paint"]} */
  function paint(pen, view, colour) {
    const columns = chartColumns(view, draws.length);
    const colours = { blank: colour("rule"), warning: colour("hot") };
    pen.fillStyle = colour("quiet");
    paintRuler(pen, view, 1, (draw) => (draw < draws.length ? amount(draw) : ""));
    paintCostBand(pen, columns, weights);
    rows.forEach((row, index) =>
      paintStateRow(pen, columns, row, STATE_TOP + index * STATE_ROW_HEIGHT, colours),
    );
    if (scene.choice) paintChoice(scene, pen, columns, colour);
    paintPassBand(scene, pen, view, colour);
    if (cursor.draw < 0 || document.activeElement !== strip.canvas) return;
    pen.strokeStyle = colour("ink");
    pen.lineWidth = 2;
    const top = STATE_TOP + cursor.row * STATE_ROW_HEIGHT;
    pen.strokeRect(
      toPixel(view, cursor.draw) - 1,
      top,
      view.width / view.size + 1,
      STATE_ROW_HEIGHT - 1,
    );
  }

  /** @param {string} key */
  function step(key) {
    const page = Math.ceil(strip.view.size * 0.8);
    const along = {
      ArrowLeft: -1,
      ArrowRight: 1,
      PageUp: -page,
      PageDown: page,
      Home: -Infinity,
      End: Infinity,
    }[key];
    const across = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (!along && !across) return undefined;
    cursor.draw = clamp(cursor.draw + (along ?? 0), 0, draws.length - 1);
    cursor.row = clamp(cursor.row + (across ?? 0), 0, rows.length - 1);
    return { place: cursor.draw + 0.5, y: STATE_TOP + (cursor.row + 0.5) * STATE_ROW_HEIGHT };
  }

  /** @type {Strip} */
  const strip = new Strip({
    name: "State chart",
    rows: [
      ["draw", RULER_HEIGHT],
      ["pass", PASS_BAND_HEIGHT],
      [scene.timed ? "~ GPU time" : "~ cost", COST_BAND_HEIGHT],
      ...rows.map(
        ({ name }) => /** @type {[string, number]} */ ([shortName(name), STATE_ROW_HEIGHT]),
      ),
    ],
    start: 0,
    size: Math.max(draws.length, least),
    least,
    paint,
    describe(place, y) {
      const draw = draws[Math.floor(place)];
      return draw && describeCell(scene, draw, rows[rowAt(y)]);
    },
    pick(place, y) {
      const draw = draws[Math.floor(place)];
      if (!draw) return choose(scene, undefined);
      if (y < RULER_HEIGHT + PASS_BAND_HEIGHT) return choosePass(scene, draw.pass);
      cursor.row = clamp(rowAt(y), 0, rows.length - 1);
      chooseDraw(scene, draw, strip.canvas);
    },
    step,
  });

  scene.watchers.push(() => {
    const { choice } = scene;
    const named = rows.findIndex((row) => row.name === choice?.row);
    strip.labels
      .slice(-rows.length)
      .forEach((label, index) => label.classList.toggle("chosen", index === named));
    cursor.draw = choice?.draws[0] ?? cursor.draw;
    cursor.row = named < 0 ? cursor.row : named;
    if (choice) showChoice(strip, choice);
    strip.repaint();
  });
  const cut =
    scene.frame.state.length > rows.length ? ` These are the first ${rows.length} rows.` : "";
  return chapter(
    "State",
    `Drag pans, Ctrl and the wheel zoom, a click selects a draw.${cut}`,
    element("div", "toolbar", stateKey(), strip.controls()),
    strip.element,
  );
}
