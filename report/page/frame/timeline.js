// CPU threads and GPU queues against time. Below each queue, its passes are divided among their
// draws by modelled cost.

const RULER_HEIGHT = 20;
const LANE_HEIGHT = 24;
const MOST_LANES = 64; // a canvas cannot be of any height

/**
 * @typedef {object} Slice
 * @property {number} start
 * @property {number} end
 * @property {Span} [span] if it is measured; or else:
 * @property {Draw} [draw]
 *
 * @typedef {object} Lane slices that do not overlap, in their order
 * @property {string} name
 * @property {Slice[]} slices
 */

/**
 * @param {Scene} scene
 * @param {Slice} whole
 * @returns {Slice[]}
 */
function modelledSlices(scene, { start, end, span }) {
  const draws = span?.pass === undefined ? [] : drawsOfPass(scene, span.pass);
  const scale = (end - start) / draws.reduce((sum, draw) => sum + draw.cost, 0);
  return draws
    .filter((draw) => draw.cost > 0)
    .map((draw) => ({ start, end: (start += draw.cost * scale), draw }));
}

/**
 * @param {Scene} scene
 * @returns {Lane[]}
 */
function timelineLanes(scene) {
  return [...groupBy(scene.frame.timeline, (span) => span.track)].flatMap(([track, spans]) => {
    /** @type {Slice[][]} */
    const levels = [];
    spans.sort((a, b) => a.start_ms - b.start_ms || b.duration_ms - a.duration_ms);
    for (const span of spans) {
      const slice = { start: span.start_ms, end: span.start_ms + span.duration_ms, span };
      const free = levels.find((level) => at(level, level.length - 1).end <= slice.start + 1e-6);
      if (free) free.push(slice);
      else if (levels.length <= MOST_LANES) levels.push([slice]);
    }
    return levels.flatMap((slices, level) => {
      const modelled = slices.flatMap((slice) => modelledSlices(scene, slice));
      const measured = { name: level ? "" : shortName(track), slices };
      return modelled.length ? [measured, { name: "~ its draws", slices: modelled }] : [measured];
    });
  });
}

/**
 * @param {Scene} scene
 * @param {Slice} slice
 */
function sliceName(scene, { span, draw }) {
  if (draw) return `~${draw.index} ${shortName(draw.label) || pipelineName(scene, draw.pipeline)}`;
  return span?.pass === undefined ? shortName(span?.name ?? "") : passName(scene, span.pass);
}

/**
 * @param {Scene} scene
 * @param {Slice} slice
 */
function describeSlice(scene, slice) {
  const { start, end, span, draw } = slice;
  if (draw) {
    return [
      drawName(scene, draw),
      `${timeText(end - start, true)}: its part of pass ${passName(scene, draw.pass)}, by modelled cost`,
      pipelineName(scene, draw.pipeline),
      drawCounts(scene, draw),
    ];
  }
  const draws =
    span?.pass === undefined ? "" : counted(drawsOfPass(scene, span.pass).length, "draw");
  return [
    sliceName(scene, slice),
    `${timeText(end - start)}, measured, from ${amount(start)} ms`,
    draws,
  ];
}

/**
 * @param {Scene} scene
 * @param {Slice} slice
 */
function isSliceChosen(scene, { span, draw }) {
  if (draw) return isChosen(scene, draw.index);
  const pass = span?.pass;
  return (
    pass === undefined || isChosen(scene, at(scene.firstDraws, pass), scene.firstDraws[pass + 1])
  );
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

/**
 * Of the slices that share a pixel, one is painted.
 * @param {Scene} scene
 * @param {CanvasRenderingContext2D} pen
 * @param {Viewport} view
 * @param {(name: string) => string} colour
 * @param {{slices: Slice[], ends: number[], top: number}} lane
 */
function paintLane(scene, pen, view, colour, { slices, ends, top }) {
  const [ink, stripes] = [colour("ink"), hatching(pen, colour("ground"))];
  for (let index = countBelow(ends, view.start); index < slices.length;) {
    const slice = at(slices, index);
    const left = Math.max(Math.floor(toPixel(view, slice.start)), -2);
    const right = Math.max(
      Math.min(Math.floor(toPixel(view, slice.end)), view.width + 2),
      left + 1,
    );
    if (left > view.width) break;
    const width = right - left - (right - left > 3 ? 1 : 0);
    const faded = scene.choice && !isSliceChosen(scene, slice);
    pen.globalAlpha = (faded ? 0.3 : 1) * (slice.draw ? 0.55 : 1);
    pen.fillStyle = slice.draw
      ? hashColour(slice.draw.pipeline + 1)
      : colour(`span-${slice.span?.category.replace(/\W/g, "")}`) || colour("span-frame");
    pen.fillRect(left, top + 1, width, LANE_HEIGHT - 2);
    if (slice.draw) {
      pen.fillStyle = stripes;
      pen.fillRect(left, top + 1, width, LANE_HEIGHT - 2);
    }
    pen.globalAlpha = faded ? 0.6 : 1;
    pen.fillStyle = ink;
    if (width > 20) paintLabel(pen, sliceName(scene, slice), left, right, top + LANE_HEIGHT / 2);
    index = Math.max(
      index + 1,
      countBelow(ends, view.start + ((right + 1) * view.size) / view.width),
    );
  }
  pen.globalAlpha = 1;
}

/** @param {Scene} scene */
function timelineChapter(scene) {
  const all = timelineLanes(scene);
  const lanes = all.slice(0, MOST_LANES).map((lane, index) => ({
    ...lane,
    ends: lane.slices.map((slice) => slice.end),
    top: RULER_HEIGHT + index * LANE_HEIGHT,
  }));
  const start = scene.frame.timeline.reduce((least, span) => Math.min(least, span.start_ms), 0);
  const size = highestOf(scene.frame.timeline, (span) => span.start_ms + span.duration_ms - start);
  if (!size) return undefined;
  const cursor = { lane: 0, index: -1 };

  /** @type {(place: number, y: number) => Slice | undefined} */
  function sliceAt(place, y) {
    const lane = lanes[Math.floor((y - RULER_HEIGHT) / LANE_HEIGHT)];
    const slack = (2 * strip.view.size) / strip.view.width;
    const index = countBelow(lane?.ends ?? [], place);
    return [lane?.slices[index], lane?.slices[index - 1]].find(
      (slice) => slice && slice.start <= place + slack && slice.end >= place - slack,
    );
  }

  /** @param {string} key */
  function step(key) {
    const along = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[key];
    const across = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (!along && !across) return undefined;
    cursor.lane = clamp(cursor.lane + (across ?? 0), 0, lanes.length - 1);
    const { slices, ends, top } = at(lanes, cursor.lane);
    const wanted = along ? cursor.index + along : countBelow(ends, strip.spot?.place ?? start);
    cursor.index = clamp(wanted, 0, slices.length - 1);
    const slice = at(slices, cursor.index);
    return { place: (slice.start + slice.end) / 2, y: top + LANE_HEIGHT / 2 };
  }

  /** @type {Strip} */
  const strip = new Strip({
    name: "Timeline",
    rows: [
      ["", RULER_HEIGHT],
      ...lanes.map(({ name }) => /** @type {[string, number]} */ ([name, LANE_HEIGHT])),
    ],
    start,
    size,
    least: Math.min(size, 0.001),
    paint(pen, view, colour) {
      pen.fillStyle = colour("quiet");
      paintRuler(pen, view, 0.0001, (ms) => `${+ms.toFixed(4)} ms`);
      for (const lane of lanes) paintLane(scene, pen, view, colour, lane);
    },
    describe(place, y) {
      const slice = sliceAt(place, y);
      return slice && describeSlice(scene, slice);
    },
    pick(place, y) {
      const { span, draw } = sliceAt(place, y) ?? {};
      if (draw) chooseDraw(scene, draw);
      else if (span?.pass === undefined) choose(scene, undefined);
      else choosePass(scene, span.pass);
    },
    step,
  });
  scene.watchers.push(() => strip.repaint());
  const categories = new Set(scene.frame.timeline.map((span) => span.category));
  const key = each(
    ["frame", "submit", "wait", "present", "pass"].filter((name) => categories.has(name)),
    (name) => element("span", "", element("i", `span-${name}`), name),
  );
  const divided = element(
    "span",
    "",
    element("i", "part4 hatched"),
    "a pass's draws, by modelled cost",
  );
  const cut = all.length > lanes.length && `The first ${MOST_LANES} rows; --trace writes all.`;
  return chapter(
    "Timeline",
    cut,
    element("div", "toolbar", element("div", "key", key, divided), strip.controls()),
    strip.element,
  );
}
