// Passes, pipelines and draws in one table, whose rows lead to their shaders' lines.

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
 * @param {Scene} scene
 * @param {Counter} counter
 * @param {string} hint
 * @returns {LongColumn<DrawRow>}
 */
function countColumn(scene, counter, hint) {
  /** @param {DrawRow} row */
  const applies = ({ draws: [first] }) =>
    !!first && isDispatch(scene, first) === (counter === "invocations");
  return {
    title: counter,
    hint,
    group: "measured",
    width: counter === "vertices" || counter === "shaded" ? 5.4 : 6,
    value: (row) => (applies(row) ? row[counter] : NaN),
    show: (row) =>
      applies(row) && countText(row[counter]) + (row.partial?.includes(counter) ? "+?" : ""),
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

/**
 * @param {Scene} scene
 * @returns {LongColumn<DrawRow>[]}
 */
function drawColumns(scene) {
  const computes = scene.frame.dispatch_count > 0;
  /** @param {DrawRow} row */
  const name = (row) => {
    const shown = element("span", row.pass === undefined ? "" : "pass", row.name());
    shown.title = row.key
      ? row.name()
      : `${row.name()}\n${shortName(at(row.draws, 0).command)}, ${drawCounts(scene, at(row.draws, 0))}`;
    return shown;
  };
  /** @param {DrawRow} row */
  const links = (row) =>
    each(shadersOfRow(scene, row), (shader) =>
      shaderLink(shader, STAGE_ABBREVIATIONS[shader.stage] ?? shader.stage),
    );
  return [
    {
      title: "in order",
      hint: "As they were submitted",
      isText: true,
      value: (row) => row.pass ?? at(row.draws, 0).index,
      show: name,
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
    countColumn(scene, "fragments", "Runs of the fragment shader"),
    ...(computes ? [countColumn(scene, "invocations", "Runs of the compute shader")] : []),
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
      width: 4.8,
      isText: true,
      value: (row) => shadersOfRow(scene, row).at(-1)?.name ?? "",
      show: (row) => element("span", "links", links(row)),
    },
  ];
}

/**
 * Buttons of which one is pressed.
 * @param {string[]} names
 * @param {(name: string) => void} act
 */
function switcher(names, act) {
  const buttons = names.map((name, index) => {
    const made = button("control", () => {
      for (const other of buttons) other.ariaPressed = `${other === made}`;
      act(name);
    });
    made.textContent = name;
    made.ariaPressed = `${index === 0}`;
    return made;
  });
  return element("span", "controls", ...buttons);
}

/** @param {Scene} scene */
function drawsChapter(scene) {
  const { passes } = scene.frame;
  if (!passes.length) return undefined;
  let grouping = "Passes";
  /** @type {((text: string) => boolean) | undefined} */
  let matches;
  let narrowed = false; // to an insight's draws
  const dearest = heaviest(passes, (pass) => shareOfFrame(scene, pass.gpu_ms, pass.cost));
  const open = new Set(
    passes.flatMap((pass, index) => (passes.length <= 8 || pass === dearest ? `${index}` : [])),
  );
  const status = element("span", "quiet");
  status.role = "status";

  /** @type {LongTable<DrawRow>} */
  const table = new LongTable({
    name: "Passes, pipelines and draws",
    columns: drawColumns(scene),
    sortedBy: 1,
    rowsInView: 18,
    children: (row) => row.children?.(),
    isOpen: (row) => row.children && open.has(row.key),
    setOpen: (row, opens) => (opens ? open.add(row.key) : open.delete(row.key)),
    isMarked: (row) =>
      scene.choice?.kind === "pass"
        ? row.pass !== undefined &&
          row.draws.some((draw, index) => !index && isChosen(scene, draw.index))
        : !row.key && isChosen(scene, at(row.draws, 0).index),
    pick: (row) =>
      row.pass === undefined
        ? chooseDraw(scene, at(row.draws, 0), table.element)
        : choosePass(scene, row.pass),
    follow: (row) => followRow(scene, row),
  });

  function fill() {
    const chosen = narrowed
      ? scene.draws.filter((draw) => isChosen(scene, draw.index))
      : scene.draws;
    const draws = matches ? filterDraws(scene, chosen, matches) : chosen;
    const source = scene.choice?.source;
    const named = narrowed && source && "passes" in source ? source.passes : undefined;
    /** @param {number} pass */
    const keepsEmpty = (pass) =>
      (named?.includes(pass) ?? true) && (matches?.(passName(scene, pass)) ?? true);
    if (grouping === "Draws") table.show(draws.map((draw) => drawRow(scene, draw, true)));
    else if (grouping === "Pipelines") table.show(pipelineRows(scene, draws, ""));
    else table.show(passRows(scene, draws, keepsEmpty));
    const part = `${amount(draws.length)} of ${counted(scene.draws.length, "draw")}`;
    status.textContent = narrowed ? `${part}, for ${scene.choice?.title}` : matches ? part : "";
  }

  /** @param {Choice} choice */
  function reveal({ draws, kind }) {
    for (const index of kind === "pass" ? draws.slice(0, 1) : draws) {
      const { pass, pipeline } = at(scene.draws, index);
      open.add(`${pass}`);
      if (kind !== "pass") open.add(`${pass}/${pipeline}`).add(`/${pipeline}`);
    }
    fill();
    table.moveTo(
      table.lines.findIndex(({ row }) => table.options.isMarked?.(row)),
      8,
    );
  }

  scene.watchers.push(() => {
    const { choice } = scene;
    if (choice?.source === table.element) return table.render();
    narrowed = choice?.kind === "insight";
    if (choice) reveal(choice);
    else fill();
  });
  fill();
  return chapter(
    "Passes",
    "A pass's time is divided among its pipelines and draws by modelled cost.",
    element(
      "div",
      "toolbar",
      switcher(["Passes", "Pipelines", "Draws"], (name) => ((grouping = name), fill())),
      filterField("Filter by label, pipeline or shader", (test) => ((matches = test), fill())),
      status,
    ),
    table.element,
  );
}
