// The passes in their order, with what each reads and writes. Beside them, as in a graph of commits,
// a line runs down from each pass to those that use its images.

const GRAPH_COLOURS = 6; // part0 and so on
const GRAPH_WIDTH = 170; // pixels, at most
const LISTED_CHIPS = 20;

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
  const heightOf = (pass, lowered) => (rows[pass]?.offsetTop ?? 1e7) + 15 + lowered;
  return lines
    .filter(({ from }) => from < rows.length)
    .map(({ from, readers, lane, colour }) => {
      const x = width - 20 - lane * spacing;
      const [start, end] = [heightOf(from, 20), width - 2];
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
    element("span", "quiet", shortName(about, 36)),
  );
  chip.title = `${shortName(name)}: ${shortName(about)}`;
  return chip;
}

/**
 * @template Item
 * @param {string} className
 * @param {Item[]} items
 * @param {(item: Item) => Child} show
 */
function chipList(className, items, show) {
  const rest = items.length > LISTED_CHIPS && `and ${amount(items.length - LISTED_CHIPS)} more`;
  return element("div", className, each(items.slice(0, LISTED_CHIPS), show), rest);
}

class PassGraph {
  /** @param {Scene} scene */
  constructor(scene) {
    const { dependencies } = scene.frame;
    const graph = graphLines(dependencies);
    this.scene = scene;
    this.colours = new Map(graph.lines.map(({ from, colour }) => [from, colour]));
    this.reads = groupBy(dependencies, (edge) => edge.to);
    this.gives = groupBy(dependencies, (edge) => edge.from);
    this.width = graph.lanes ? Math.min(GRAPH_WIDTH, 22 + 12 * graph.lanes) : 0;
    this.drawing = shape("svg", { width: this.width, "aria-hidden": "true" });
    this.list = element("ol", "");
    new ResizeObserver(() => {
      const rows = [...this.list.querySelectorAll("li")];
      this.drawing.replaceChildren(...graphShapes(graph, rows, this.width));
    }).observe(this.list);
  }

  /** @param {number | undefined} pass */
  highlight(pass) {
    for (const line of this.drawing.querySelectorAll("g")) {
      const touches = pass === undefined || line.dataset.passes?.split(" ").includes(`${pass}`);
      line.classList.toggle("faded", !touches);
    }
  }

  /** @param {number} pass */
  inputs(pass) {
    return chipList("reads", this.reads.get(pass) ?? [], ({ name, use, from }) =>
      imageChip(name, `${use}, from ${from}`, this.colours.get(from)),
    );
  }

  /**
   * Its attachments, and whatever else a later pass takes from it.
   * @param {number} pass
   */
  outputs(pass) {
    const { attachments } = at(this.scene.frame.passes, pass);
    const given = new Set(this.gives.get(pass)?.map((edge) => edge.name));
    const attached = new Set(attachments.map(({ name }) => name));
    const all = [
      ...attachments.map(({ name, role, load, store }) => ({
        name,
        about: `${role}: ${load}, ${store}`,
      })),
      ...[...given]
        .filter((name) => !attached.has(name))
        .map((name) => ({ name, about: "written" })),
    ];
    return chipList("writes", all, ({ name, about }) =>
      imageChip(name, about, given.has(name) ? this.colours.get(pass) : undefined),
    );
  }

  /** @type {(pass: Pass, index: number) => Child} */
  item(pass, index) {
    const size = pass.kind === "compute" ? "compute" : `${pass.width}×${pass.height}`;
    const name = button("link name", () => {
      choosePass(this.scene, index);
      goToChapter("passes");
    });
    name.textContent = name.title = passName(this.scene, index);
    const about = element("div", "quiet", `${timeText(pass.gpu_ms)}, ${size}`);
    const item = element(
      "li",
      "",
      element("div", "", name, about),
      this.inputs(index),
      this.outputs(index),
    );
    item.addEventListener("pointerenter", () => this.highlight(index));
    item.addEventListener("focusin", () => this.highlight(index));
    item.addEventListener("pointerleave", () => this.highlight(undefined));
    item.addEventListener("focusout", () => this.highlight(undefined));
    return item;
  }
}

/** @param {Scene} scene */
function graphChapter(scene) {
  const { passes, dependencies } = scene.frame;
  if (!passes.length) return undefined;
  const graph = new PassGraph(scene);
  const more = inPortions(graph.list, passes, 40, (pass, index) => graph.item(pass, index));
  const titles = ["pass", "reads", "writes (role: load, store)"];
  const heading = element(
    "div",
    "heading quiet",
    ...titles.map((title) => element("div", "", title)),
  );
  const whole = element("div", "graph", graph.drawing, heading, graph.list);
  whole.style.paddingLeft = `${graph.width}px`;
  const remark = dependencies.length
    ? "A line runs from a pass to those that use what it wrote."
    : "No pass uses what another wrote.";
  return chapter("Dependencies", remark, whole, more);
}
