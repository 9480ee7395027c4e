// The rows of the table of draws: sums over passes and pipelines, made when they are first shown.

/** @type {Counter[]} */
const DRAW_COUNTERS = ["vertices", "shaded", "fragments"];

/**
 * @param {Scene} scene
 * @param {Draw[]} draws
 * @returns {Figures & {partial: Counter[]}}
 */
function sumDraws(scene, draws) {
  const sum = { vertices: NaN, shaded: NaN, fragments: NaN, invocations: NaN, ms: NaN };
  const work = { cost: 0, vertex: 0, fragment: 0, compute: 0 };
  /** @type {Set<Counter>} */
  const lacking = new Set();
  for (const draw of draws) {
    for (const counter of isDispatch(scene, draw)
      ? /** @type {const} */ (["invocations"])
      : DRAW_COUNTERS) {
      if (Number.isNaN(draw[counter])) lacking.add(counter);
      else sum[counter] = (sum[counter] || 0) + draw[counter];
    }
    if (!Number.isNaN(draw.ms)) sum.ms = (sum.ms || 0) + draw.ms;
    work.cost += draw.cost;
    work.vertex += draw.vertex;
    work.fragment += draw.fragment;
    work.compute += draw.compute;
  }
  return {
    ...sum,
    ...work,
    partial: [...lacking].filter((counter) => !Number.isNaN(sum[counter])),
  };
}

/**
 * @param {Scene} scene
 * @param {Draw} draw
 * @param {boolean} alone not under its pipeline, so its name tells where it belongs
 * @returns {DrawRow}
 */
function drawRow(scene, draw, alone) {
  const { vertices, shaded, fragments, invocations, ms, cost, vertex, fragment, compute } = draw;
  return {
    key: "",
    name: () =>
      drawName(scene, draw) +
      (alone
        ? ` · ${pipelineName(scene, draw.pipeline)} · pass ${passName(scene, draw.pass)}`
        : ""),
    draws: [draw],
    pipeline: draw.pipeline,
    measured: false,
    vertices,
    shaded,
    fragments,
    invocations,
    ms,
    cost,
    vertex,
    fragment,
    compute,
  };
}

/** @param {() => DrawRow[]} make */
function once(make) {
  /** @type {DrawRow[] | undefined} */
  let made;
  return () => (made ??= make());
}

/**
 * @param {Scene} scene
 * @param {Draw[]} draws
 * @param {string} parentKey
 * @returns {DrawRow[]}
 */
function pipelineRows(scene, draws, parentKey) {
  return [...groupBy(draws, (draw) => draw.pipeline)].map(([pipeline, own]) => ({
    ...sumDraws(scene, own),
    key: `${parentKey}/${pipeline}`,
    name: () => pipelineName(scene, pipeline),
    draws: own,
    pipeline,
    measured: false,
    children: once(() => own.map((draw) => drawRow(scene, draw, false))),
  }));
}

/**
 * A pass has its measured time only while none of its draws is filtered out.
 * @param {Scene} scene
 * @param {Draw[]} draws
 * @param {(pass: number) => boolean} keepsEmpty a pass may clear its attachments and draw nothing
 * @returns {DrawRow[]}
 */
function passRows(scene, draws, keepsEmpty) {
  const byPass = groupBy(draws, (draw) => draw.pass);
  return scene.frame.passes.flatMap(({ gpu_ms }, pass) => {
    const own = byPass.get(pass) ?? [];
    const measured = own.length === at(scene.firstDraws, pass + 1) - at(scene.firstDraws, pass);
    if (!own.length && !(measured && keepsEmpty(pass))) return [];
    const sum = sumDraws(scene, own);
    return {
      ...sum,
      ms: measured ? (gpu_ms ?? NaN) : sum.ms,
      key: `${pass}`,
      name: () => passName(scene, pass),
      draws: own,
      pass,
      measured,
      children: own.length ? once(() => pipelineRows(scene, own, `${pass}`)) : undefined,
    };
  });
}

/**
 * The draws whose own, pass's, pipeline's and shaders' names match between them.
 * @param {Scene} scene
 * @param {Draw[]} draws
 * @param {(text: string) => boolean} matches
 */
function filterDraws(scene, draws, matches) {
  const { passes, pipelines, shaders } = scene.frame;
  const passNames = passes.map((pass) => shortName(pass.title ?? pass.name));
  const pipelineNames = pipelines.map((pipeline) => {
    const own = pipeline.shaders.map((index) => at(shaders, index));
    return [pipeline.name, ...own.flatMap(({ name, id }) => [name, id])]
      .map((name) => shortName(name))
      .join(" ");
  });
  return draws.filter((draw) =>
    matches(
      `${drawName(scene, draw)} ${draw.command} ${passNames[draw.pass]} ${pipelineNames[draw.pipeline]}`,
    ),
  );
}
