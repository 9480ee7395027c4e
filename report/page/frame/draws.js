// Passes, pipelines and draws in one table, which follows the user's choice.

const MOST_OPEN_PASSES = 8; // at the start; of more, only the dearest is open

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

class DrawTable {
  grouping = "Passes";
  /** @type {((text: string) => boolean) | undefined} */ matches;
  /** @type {Choice | undefined} an insight's, to whose draws it is narrowed */ narrowedTo;
  status = element("span", "quiet");

  /** @param {Scene} scene */
  constructor(scene) {
    const { passes } = scene.frame;
    const dearest = heaviest(passes, (pass) => shareOfFrame(scene, pass.gpu_ms, pass.cost));
    const isFew = passes.length <= MOST_OPEN_PASSES;
    this.scene = scene;
    this.open = new Set(
      passes.flatMap((pass, index) => (isFew || pass === dearest ? `${index}` : [])),
    );
    this.openInWhole = this.open;
    /** @type {LongTable<DrawRow>} */
    this.table = new LongTable({
      name: "Passes, pipelines and draws",
      columns: drawColumns(scene),
      sortedBy: 1,
      rowsInView: 18,
      children: (row) => row.children?.(),
      isOpen: (row) => row.children && this.open.has(row.key),
      setOpen: (row, opens) => (opens ? this.open.add(row.key) : this.open.delete(row.key)),
      isMarked: (row) => this.isMarked(row),
      pick: (row) => this.pick(row),
      follow: (row) => followRow(scene, row),
    });
    this.groupings = switcher(["Passes", "Pipelines", "Draws"], (name) => {
      this.grouping = name;
      this.fill();
    });
    this.filter = filterField("Filter by label, pipeline or shader", (matches) => {
      this.matches = matches;
      this.fill();
    });
    this.status.role = "status";
    scene.watchers.push(() => this.followChoice());
    this.fill();
  }

  /** @param {DrawRow} row */
  isMarked(row) {
    if (this.scene.choice === this.narrowedTo) return false; // or all would be
    const pass = this.scene.choice?.pass;
    if (pass !== undefined) return row.pass === pass;
    return !row.children && row.pass === undefined && isChosen(this.scene, at(row.draws, 0).index);
  }

  /** @param {DrawRow} row */
  pick({ pass, children, draws, name }) {
    const source = this.table.element;
    if (pass !== undefined) return choosePass(this.scene, pass, source);
    if (!children) return chooseDraw(this.scene, at(draws, 0), source);
    choose(this.scene, {
      kind: "pipeline",
      title: name(),
      draws: draws.map((draw) => draw.index),
      source,
    });
  }

  fill() {
    const { scene, matches, narrowedTo, table } = this;
    const chosen = narrowedTo?.draws.map((index) => at(scene.draws, index)) ?? scene.draws;
    const draws = matches ? filterDraws(scene, chosen, matches) : chosen;
    const named = narrowedTo && new Set(narrowedTo.insight?.passes);
    /** @param {number} pass */
    const keepsEmpty = (pass) =>
      (named?.has(pass) ?? true) && (matches?.(passName(scene, pass)) ?? true);
    if (this.grouping === "Draws") table.show(draws.map((draw) => drawRow(scene, draw, true)));
    else if (this.grouping === "Pipelines") table.show(pipelineRows(scene, draws, ""));
    else table.show(passRows(scene, draws, keepsEmpty));
    const part = `${amount(draws.length)} of ${counted(scene.draws.length, "draw")}`;
    this.status.textContent = narrowedTo ? `${part}, for ${narrowedTo.title}` : matches ? part : "";
  }

  followChoice() {
    const { choice } = this.scene;
    if (choice?.source === this.table.element || (!choice && !this.narrowedTo))
      return this.table.render();
    this.narrowedTo = choice?.insight ? choice : undefined;
    this.open = this.narrowedTo ? new Set() : this.openInWhole;
    if (choice?.pass !== undefined) this.open.add(`${choice.pass}`);
    for (const index of choice?.pass === undefined ? (choice?.draws ?? []) : []) {
      const { pass, pipeline } = at(this.scene.draws, index);
      this.open.add(`${pass}`).add(`${pass}/${pipeline}`).add(`/${pipeline}`);
    }
    this.fill();
    if (choice && !this.narrowedTo) this.goToChoice();
  }

  /** The filter or the grouping may hide it. */
  goToChoice() {
    const find = () => this.table.lines.findIndex(({ row }) => this.isMarked(row));
    if (find() < 0) {
      this.filter.value = "";
      this.matches = undefined;
      this.groupings.querySelector("button")?.click();
    }
    this.table.moveTo(find(), 8);
  }
}

/** @param {Scene} scene */
function drawsChapter(scene) {
  if (!scene.frame.passes.length) return undefined;
  const view = new DrawTable(scene);
  return chapter(
    "Passes",
    "A pass's time is divided among its pipelines and draws by modelled cost.",
    element("div", "toolbar", view.groupings, view.filter, view.status),
    view.table.element,
  );
}
