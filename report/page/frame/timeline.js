// CPU threads and GPU queues against time. Below each queue, its passes are divided among their
// draws by modelled cost.

const LANE_HEIGHT = 24;
const MOST_LANES = 64; // a canvas cannot be of any height

const SPAN_KINDS = {
  frame: "frame",
  submit: "submit",
  wait: "wait",
  present: "present",
  batch: "submitted work",
  pass: "pass",
};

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
 * Deals them out over as many rows as it takes for none to overlap.
 * @param {Span[]} spans
 */
function stackSpans(spans) {
  /** @type {Slice[][]} */
  const levels = [];
  spans.sort((a, b) => a.start_ms - b.start_ms || b.duration_ms - a.duration_ms);
  for (const span of spans) {
    const slice = { start: span.start_ms, end: span.start_ms + span.duration_ms, span };
    const free = levels.find((level) => at(level, level.length - 1).end <= slice.start + 1e-6);
    if (free) free.push(slice);
    else if (levels.length <= MOST_LANES) levels.push([slice]);
  }
  return levels;
}

/**
 * @param {Scene} scene
 * @returns {Lane[]}
 */
function timelineLanes(scene) {
  return [...groupBy(scene.frame.timeline, (span) => span.track)].flatMap(([track, spans]) => {
    const others = stackSpans(spans.filter((span) => span.category !== "pass"));
    const passes = stackSpans(spans.filter((span) => span.category === "pass"));
    return [...others, ...passes].flatMap((slices, level) => {
      const name = level === 0 ? shortName(track) : level === others.length ? "its passes" : "";
      const modelled = slices.flatMap((slice) => modelledSlices(scene, slice));
      return [
        { name, slices },
        ...(modelled.length ? [{ name: "~ their draws", slices: modelled }] : []),
      ];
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
 * Of the slices that share a pixel, one is painted.
 * @param {Scene} scene
 * @param {CanvasRenderingContext2D} pen
 * @param {Viewport} view
 * @param {Palette} colour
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
      ? `oklch(66% 0.13 ${170 + ((slice.draw.pipeline * 53) % 140)})`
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

/** @implements {StripPicture} */
class Timeline {
  name = "Timeline";
  cursor = { lane: 0, index: -1 };

  /**
   * @param {Scene} scene
   * @param {Lane[]} lanes
   */
  constructor(scene, lanes) {
    const spans = scene.frame.timeline;
    this.scene = scene;
    this.lanes = lanes.map((lane, index) => ({
      ...lane,
      ends: lane.slices.map((slice) => slice.end),
      top: RULER_HEIGHT + index * LANE_HEIGHT,
    }));
    this.labels = [
      { name: "", height: RULER_HEIGHT },
      ...lanes.map(({ name }) => ({ name, height: LANE_HEIGHT })),
    ];
    this.start = -highestOf(spans, (span) => -span.start_ms);
    this.least = 0.001;
    const end = highestOf(spans, (span) => span.start_ms + span.duration_ms);
    this.size = Math.max(end - this.start, this.least);
    /** @type {Strip} */
    this.strip = new Strip(this);
    scene.watchers.push(() => this.strip.repaint());
  }

  /** @type {StripPicture["paint"]} */
  paint(pen, view, colour) {
    pen.fillStyle = colour("quiet");
    paintRuler(pen, view, 0.0001, (ms) => `${+ms.toFixed(4)} ms`);
    for (const lane of this.lanes) paintLane(this.scene, pen, view, colour, lane);
  }

  /** @type {(place: number, y: number) => Slice | undefined} */
  sliceAt(place, y) {
    const lane = this.lanes[Math.floor((y - RULER_HEIGHT) / LANE_HEIGHT)];
    const slack = (2 * this.strip.view.size) / this.strip.view.width;
    const index = countBelow(lane?.ends ?? [], place);
    return [lane?.slices[index], lane?.slices[index - 1]].find(
      (slice) => slice && slice.start <= place + slack && slice.end >= place - slack,
    );
  }

  /** @type {StripPicture["describe"]} */
  describe(place, y) {
    const slice = this.sliceAt(place, y);
    return slice && describeSlice(this.scene, slice);
  }

  /** @type {StripPicture["pick"]} */
  pick(place, y) {
    const { span, draw } = this.sliceAt(place, y) ?? {};
    if (draw) chooseDraw(this.scene, draw);
    else if (span?.pass === undefined) choose(this.scene, undefined);
    else choosePass(this.scene, span.pass);
  }

  /** @type {StripPicture["step"]} */
  step(key) {
    const { cursor, lanes } = this;
    const along = STEPS_ALONG[key];
    if (!along && !STEPS_ACROSS[key]) return undefined;
    cursor.lane = clamp(cursor.lane + (STEPS_ACROSS[key] ?? 0), 0, lanes.length - 1);
    const { slices, ends, top } = at(lanes, cursor.lane);
    const below = countBelow(ends, this.strip.spot?.place ?? this.start);
    cursor.index = clamp(along ? cursor.index + along : below, 0, slices.length - 1);
    const slice = at(slices, cursor.index);
    return { place: (slice.start + slice.end) / 2, y: top + LANE_HEIGHT / 2 };
  }
}

/** @param {Span[]} spans */
function timelineKey(spans) {
  const present = new Set(spans.map((span) => span.category));
  const kinds = Object.entries(SPAN_KINDS).filter(([category]) => present.has(category));
  return element(
    "div",
    "key",
    each(kinds, ([category, name]) => element("span", "", element("i", `span-${category}`), name)),
    present.has("pass") &&
      element("span", "", element("i", "part0 hatched"), "draw, by modelled cost"),
  );
}

/** @param {Scene} scene */
function timelineChapter(scene) {
  const lanes = timelineLanes(scene);
  if (!lanes.length) return undefined;
  const { strip } = new Timeline(scene, lanes.slice(0, MOST_LANES));
  const cut = lanes.length > MOST_LANES ? ` Its first ${MOST_LANES} rows; --trace has all.` : "";
  return chapter(
    "Timeline",
    `A typical frame, of those whose passes were timed.${cut}`,
    element("div", "toolbar", timelineKey(scene.frame.timeline), strip.controls()),
    strip.element,
  );
}
