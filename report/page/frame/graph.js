// The passes in their order, with what each reads and writes. Beside them, as in a graph of commits,
// a line runs down from each pass to those that use its images.

const GRAPH_COLOURS = 6; // part0 and so on
const GRAPH_WIDTH = 170; // pixels, at most
const LISTED_READS = 12;

/**
 * A line keeps its lane from its pass to its last reader. Short ones lie nearest to the passes,
 * so that few cross.
 * @param {Dependency[]} dependencies
 */
function graphLines(dependencies) {
  const lines = [...groupBy(dependencies, (edge) => edge.from)].map(([from, edges], index) => {
    const readers = [...new Set(edges.map((edge) => edge.to))];
    const last = highestOf(readers, (pass) => pass);
    return { from, readers, last, lane: 0, colour: `part${index % GRAPH_COLOURS}` };
  });
  /** @type {number[]} for each lane, the last pass that it reaches */
  const taken = [];
  for (const line of [...lines].sort((a, b) => a.last - b.last || b.from - a.from)) {
    const free = taken.findIndex((last) => last <= line.from);
    line.lane = free < 0 ? taken.length : free;
    taken[line.lane] = line.last;
  }
  return { lines, lanes: taken.length };
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  return made;
}

/**
 * @param {ReturnType<typeof graphLines>} graph
 * @param {HTMLElement[]} rows those that are shown; a line to a later one runs off the bottom
 * @param {number} width
 */
function graphShapes({ lines, lanes }, rows, width) {
  const spacing = (width - 22) / lanes;
  /** @type {(pass: number, lowered: number) => number} */
  const heightOf = (pass, lowered) => (rows[pass]?.offsetTop ?? 1e7) + 10 + lowered;
  return lines
    .filter(({ from }) => from < rows.length)
    .map(({ from, readers, lane, colour }) => {
      const x = width - 20 - lane * spacing;
      const [start, end] = [heightOf(from, 10), width - 2];
      const branches = readers
        .filter(
          (to, index) =>
            to < rows.length || readers.findIndex((other) => other >= rows.length) === index,
        )
        .map((to) => {
          const y = heightOf(to, 0);
          return `M${x},${start + 7} V${y - 7} q0,7 7,7 H${end} m-5,-4 l5,4 l-5,4`;
        });
      const path = `M${end - 2},${start} H${x + 7} q-7,0 -7,7 ${branches.join(" ")}`;
      const group = shape("g", { class: colour, "data-passes": [from, ...readers].join(" ") });
      group.append(shape("path", { d: path }), shape("circle", { cx: end - 3, cy: start, r: 3 }));
      return group;
    });
}

/**
 * @param {string} name
 * @param {string} about
 * @param {string} [colour]
 */
function imageChip(name, about, colour) {
  const chip = element(
    "span",
    "chip",
    colour && element("i", colour),
    element("span", "name", shortName(name)),
    element("span", "quiet", about),
  );
  chip.title = `${shortName(name)}: ${about}`;
  return chip;
}

/** @param {Scene} scene */
function graphChapter(scene) {
  const { passes, dependencies } = scene.frame;
  if (!passes.length) return undefined;
  const graph = graphLines(dependencies);
  const colours = new Map(graph.lines.map(({ from, colour }) => [from, colour]));
  const [reads, written] = [
    groupBy(dependencies, (edge) => edge.to),
    groupBy(dependencies, (edge) => edge.from),
  ];
  const width = graph.lanes ? Math.min(GRAPH_WIDTH, 22 + 12 * graph.lanes) : 0;
  const drawing = shape("svg", { width, "aria-hidden": "true" });
  const list = element("ol", "");

  /** @param {number | undefined} pass */
  function highlight(pass) {
    for (const line of drawing.querySelectorAll("g")) {
      const touches = pass === undefined || line.dataset.passes?.split(" ").includes(`${pass}`);
      line.classList.toggle("faded", !touches);
    }
  }

  /** @type {(pass: Pass, index: number) => Child} */
  function passItem(pass, index) {
    const edges = reads.get(index) ?? [];
    const used = new Set(written.get(index)?.map((edge) => edge.name));
    const inputs = each(edges.slice(0, LISTED_READS), ({ name, use, from }) =>
      imageChip(name, `${use}, from ${from}`, colours.get(from)),
    );
    const attached = new Set(pass.attachments.map(({ name }) => name));
    const outputs = [
      ...pass.attachments.map(({ name, role, load, store }) =>
        imageChip(
          name,
          `${role}: ${load}, ${store}`,
          used.has(name) ? colours.get(index) : undefined,
        ),
      ),
      ...[...used]
        .filter((name) => !attached.has(name))
        .map((name) => imageChip(name, "written", colours.get(index))),
    ];
    const size = pass.kind === "compute" ? "compute" : `${pass.width}×${pass.height}`;
    const open = () => (choosePass(scene, index), goToChapter("passes"));
    const item = element(
      "li",
      "",
      element(
        "div",
        "",
        button("link name", open, passName(scene, index)),
        element("div", "quiet", `${timeText(pass.gpu_ms)}, ${size}`),
      ),
      element(
        "div",
        "reads",
        inputs,
        edges.length > LISTED_READS && `and ${amount(edges.length - LISTED_READS)} more`,
      ),
      element("div", "writes", ...outputs.slice(0, 2 * LISTED_READS)),
    );
    for (const name of ["pointerenter", "focusin"])
      item.addEventListener(name, () => highlight(index));
    for (const name of ["pointerleave", "focusout"])
      item.addEventListener(name, () => highlight(undefined));
    return item;
  }

  const more = inPortions(list, passes, 40, passItem);
  new ResizeObserver(() =>
    drawing.replaceChildren(...graphShapes(graph, [...list.querySelectorAll("li")], width)),
  ).observe(list);
  const heading = element(
    "div",
    "heading quiet",
    ...["pass", "reads", "attachments: load, store"].map((title) => element("div", "", title)),
  );
  const whole = element("div", "graph", drawing, heading, list);
  whole.style.paddingLeft = `${width}px`;
  return chapter(
    "Dependencies",
    dependencies.length ? "through images" : "no pass uses an image that another has written",
    whole,
    more,
  );
}
