// The frame with its draws unpacked, and the user's choice among them.

/**
 * For an index that report/frame has checked.
 * @template Item
 * @param {ArrayLike<Item>} items
 * @param {number} index
 */
function at(items, index) {
  return /** @type {Item} */ (items[index]);
}

/**
 * How many of the rising numbers are below `limit`.
 * @param {ArrayLike<number>} numbers
 * @param {number} limit
 */
function countBelow(numbers, limit) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (at(numbers, middle) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @template Item, Key
 * @param {Item[]} items
 * @param {(item: Item) => Key} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} measure
 */
function heaviest(items, measure) {
  const most = items.reduce((most, item) => Math.max(most, measure(item) || 0), 0);
  return most > 0 ? items.find((item) => measure(item) === most) : undefined;
}

/**
 * @param {FrameReport} frame
 * @param {PackedDraw[]} packed
 * @returns {Draw[]}
 */
function unpackDraws(frame, packed) {
  let [command, label] = ["", ""];
  return packed.map((row, index) => {
    const [pass, pipeline, , , vertices, instances, shaded, fragments, invocations, cost, ms] = row;
    command = row[2] === 0 ? command : (row[2] ?? "");
    label = row[3] === 0 ? label : (row[3] ?? "");
    const { gpu_ms, kind } = at(frame.passes, pass);
    const ranNothing = kind === "compute" ? invocations === 0 : vertices === 0;
    return {
      index,
      pass,
      pipeline,
      command,
      label,
      vertices: vertices ?? NaN,
      instances: instances ?? NaN,
      shaded: shaded ?? NaN,
      fragments: fragments ?? NaN,
      invocations: invocations ?? NaN,
      cost,
      ms: gpu_ms !== undefined && (cost > 0 || ranNothing) ? ms : NaN,
      vertex: (cost * row[11]) / 100,
      fragment: (cost * row[12]) / 100,
      compute: (cost * row[13]) / 100,
    };
  });
}

/**
 * @param {FrameReport} frame
 * @param {PackedDraw[]} packed
 * @returns {Scene}
 */
function readScene(frame, packed) {
  const draws = unpackDraws(frame, packed);
  const passOfDraw = draws.map((draw) => draw.pass);
  const firstDraws = [...frame.passes.map((_, pass) => countBelow(passOfDraw, pass)), draws.length];
  const time = frame.passes.reduce((sum, pass) => sum + (pass.gpu_ms ?? 0), 0);
  const total = time || frame.passes.reduce((sum, pass) => sum + pass.cost, 0);
  return { frame, draws, firstDraws, timed: time > 0, total, watchers: [] };
}

/**
 * In percent of the frame: by time, or by modelled cost if no pass is timed.
 * @param {Scene} scene
 * @param {number | undefined} ms
 * @param {number} cost
 */
function shareOfFrame(scene, ms, cost) {
  return (100 * (scene.timed ? (ms ?? 0) : cost)) / scene.total || 0;
}

/**
 * @param {Scene} scene
 * @param {number} pass
 */
function drawsOfPass(scene, pass) {
  return scene.draws.slice(scene.firstDraws[pass], scene.firstDraws[pass + 1]);
}

/**
 * @param {Scene} scene
 * @param {Draw} draw
 */
function isDispatch(scene, draw) {
  return at(scene.frame.passes, draw.pass).kind === "compute";
}

/**
 * @param {Scene} scene
 * @param {Choice | undefined} choice
 */
function choose(scene, choice) {
  scene.choice = choice;
  for (const watcher of scene.watchers) watcher();
}

/**
 * @param {Scene} scene
 * @param {number} pass
 * @param {HTMLElement} [source]
 */
function choosePass(scene, pass, source) {
  const draws = drawsOfPass(scene, pass).map((draw) => draw.index);
  choose(scene, { kind: "pass", title: `pass ${passName(scene, pass)}`, draws, pass, source });
}

/**
 * @param {Scene} scene
 * @param {Draw} draw
 * @param {HTMLElement} [source]
 */
function chooseDraw(scene, draw, source) {
  choose(scene, { kind: "draw", title: drawName(scene, draw), draws: [draw.index], source });
}

/**
 * Whether any draw from `first` and before `end` is chosen.
 * @param {Scene} scene
 * @param {number} first
 * @param {number} end
 */
function isChosen(scene, first, end = first + 1) {
  const draws = scene.choice?.draws ?? [];
  return (draws[countBelow(draws, first)] ?? Infinity) < end;
}

/** @type {(number: number, least: number, most: number) => number} */
function clamp(number, least, most) {
  return Math.max(least, Math.min(number, most));
}
