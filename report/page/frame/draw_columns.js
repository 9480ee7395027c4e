// The columns of the table of draws, and how a row leads to its shaders' lines.

/** @type {Record<string, string>} */
const STAGE_ABBREVIATIONS = {
  vertex: "vert",
  fragment: "frag",
  compute: "comp",
  geometry: "geom",
  "tessellation-control": "tesc",
  "tessellation-evaluation": "tese",
};

/**
 * A dispatch has only invocations, which stand across the columns of a draw's counts.
 * @param {Scene} scene
 * @param {Counter} counter
 * @param {string} hint
 * @returns {LongColumn<DrawRow>}
 */
function countColumn(scene, counter, hint) {
  /** @type {(row: DrawRow, counter: Counter) => string} */
  const text = (row, counter) =>
    countText(row[counter]) + (row.partial?.includes(counter) ? "+?" : "");
  return {
    title: counter,
    hint,
    group: "measured",
    width: 5.6,
    value: (row) => row[counter],
    show(row) {
      const [first] = row.draws;
      if (!first || !isDispatch(scene, first)) return first && text(row, counter);
      return (
        counter === "fragments" &&
        element("span", "across", `${text(row, "invocations")} invocations`)
      );
    },
  };
}

/**
 * @param {Scene} scene
 * @param {string} group
 * @param {string[]} stages
 * @param {(pipeline: Pipeline) => Operations | undefined} operations
 * @returns {LongColumn<DrawRow>[]}
 */
function operationColumns(scene, group, stages, operations) {
  const { pipelines, shaders } = scene.frame;
  const isUncounted = pipelines.map((pipeline) =>
    pipeline.shaders
      .map((index) => at(shaders, index))
      .some((shader) => stages.includes(shader.stage) && shader.profile === undefined),
  );
  return MIX_UNITS.map(([title, unit]) => {
    /** @param {DrawRow} row */
    const value = ({ pipeline }) =>
      pipeline === undefined ? NaN : (operations(at(pipelines, pipeline))?.[unit] ?? NaN);
    return {
      title,
      group,
      hint: "Modelled operations of one invocation, as a mean over the frame",
      width: 2.9,
      value,
      show: (row) =>
        Number.isNaN(value(row)) ? isUncounted[row.pipeline ?? -1] && "?" : amount(value(row)),
    };
  });
}

/** @param {Figures} figures */
function workStack({ vertex, fragment, compute, cost }) {
  const parts = Object.entries({ vertex, fragment, compute });
  const made = element("span", "stack");
  parts.forEach(([name, cycles], index) => {
    if (!cycles) return;
    const piece = element("span", `part${index}`);
    piece.style.flexGrow = `${(100 * cycles) / cost}`;
    made.append(piece);
    made.title += `${made.title ? ", " : ""}~${percent((100 * cycles) / cost)} ${name}`;
  });
  made.role = "img";
  return cost > 0 && made;
}

/**
 * Those of a row, in the order of their stages. A pass has the shaders of its dearest pipeline.
 * @param {Scene} scene
 * @param {DrawRow} row
 */
function shadersOfRow(scene, row) {
  const dearest = () => heaviest(row.children?.() ?? [], (child) => child.cost) ?? row.draws[0];
  const pipeline = scene.frame.pipelines[row.pipeline ?? dearest()?.pipeline ?? -1];
  return (pipeline?.shaders ?? []).map((index) => at(scene.frame.shaders, index));
}

/**
 * Opens the shader that does most of the row's work.
 * @param {Scene} scene
 * @param {DrawRow} row
 */
function followRow(scene, row) {
  const shaders = shadersOfRow(scene, row).filter((shader) => shader.profile !== undefined);
  const shader =
    shaders.find(({ stage }) => (stage === "fragment") === row.fragment > row.vertex) ?? shaders[0];
  if (shader) shaderLink(shader).click();
}

/** @type {(scene: Scene, row: DrawRow) => Child} */
function rowName(scene, row) {
  const shown = element("span", row.pass === undefined ? "" : "pass", row.name());
  const draw = row.key ? undefined : row.draws[0];
  shown.title =
    row.name() + (draw ? `\n${shortName(draw.command)}: ${drawCounts(scene, draw)}` : "");
  return shown;
}

/** @type {(scene: Scene, row: DrawRow) => Child} */
function rowLinks(scene, row) {
  const links = shadersOfRow(scene, row).map((shader) =>
    shaderLink(shader, STAGE_ABBREVIATIONS[shader.stage] ?? shader.stage),
  );
  return element("span", "links", ...links);
}

/**
 * @param {Scene} scene
 * @returns {LongColumn<DrawRow>[]}
 */
function drawColumns(scene) {
  const computes = scene.frame.dispatch_count > 0;
  return [
    {
      title: "in order",
      hint: "As they were submitted",
      isText: true,
      value: (row) => row.pass ?? at(row.draws, 0).index,
      show: (row) => rowName(scene, row),
    },
    {
      title: scene.timed ? "GPU time" : "~ share",
      hint: "Measured for a whole pass, and divided by modelled cost",
      width: 8.6,
      value: (row) => (scene.timed ? row.ms : row.cost),
      show: (row) => timeGauge(scene, row.ms, row.cost, !row.measured),
    },
    {
      title: "draws",
      group: "measured",
      width: 4,
      value: (row) => row.draws.length,
      show: (row) => !!row.key && amount(row.draws.length),
    },
    countColumn(scene, "vertices", "Issued: vertices or indices, times instances"),
    countColumn(scene, "shaded", "Runs of the vertex shader"),
    countColumn(scene, "fragments", "Runs of the fragment shader; the driver's, if it is shared"),
    ...operationColumns(scene, "~ per vertex", ["vertex"], (pipeline) => pipeline.per_vertex),
    ...operationColumns(
      scene,
      computes ? "~ per frag. or invoc." : "~ per fragment",
      ["fragment", "compute"],
      (pipeline) => pipeline.per_fragment ?? pipeline.per_invocation,
    ),
    {
      title: "~ work",
      hint: "Vertex, fragment and compute work. Sorts by the vertices' share",
      width: 4.2,
      value: (row) => row.vertex / row.cost,
      show: workStack,
    },
    {
      title: "lines",
      hint: "The shaders' line profiles. A pass has those of its dearest pipeline",
      width: 5.5,
      isText: true,
      value: (row) => shadersOfRow(scene, row).at(-1)?.name ?? "",
      show: (row) => rowLinks(scene, row),
    },
  ];
}
