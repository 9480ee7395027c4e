// A table of any length, of which only the rows in view exist. It sorts by any column, and its
// rows may have children. The keyboard's place is one row, and the table itself has the focus.

const ROW_HEIGHT = 25;
const SPARE_ROWS = 6; // above and below those in view

/**
 * @template Row
 * @typedef {object} LongTableOptions
 * @property {string} name
 * @property {LongColumn<Row>[]} columns
 * @property {number} sortedBy the column at the start
 * @property {number} rowsInView
 * @property {(row: Row) => Row[] | undefined} [children] of a row that is open
 * @property {(row: Row) => boolean | undefined} [isOpen] undefined if it cannot be
 * @property {(row: Row, open: boolean) => void} [setOpen]
 * @property {(row: Row) => boolean} [isMarked]
 * @property {(row: Row) => void} [pick] by a click or Space
 * @property {(row: Row) => void} [follow] by Enter
 */

/** @template Row */
class LongTable {
  /** @type {Row[]} */ roots = [];
  /** @type {{row: Row, depth: number}[]} */ lines = [];
  /** @type {Map<number, HTMLElement>} by line */ shown = new Map();
  /** @type {LongColumn<Row> | undefined} */ sortedBy;
  rising = false;
  cursor = 0;

  /** @param {LongTableOptions<Row>} options */
  constructor(options) {
    this.options = options;
    this.body = element("tbody", "");
    /** @type {HTMLTableSectionElement} */
    this.head = this.makeHead();
    this.table = element("table", "", this.makeWidths(), this.head, this.body);
    this.table.role = options.children ? "treegrid" : "grid";
    this.table.ariaLabel = options.name;
    this.table.tabIndex = 0;
    this.table.addEventListener("keydown", (event) => this.onKey(event));
    this.sheet = element("div", "sheet", this.table);
    this.sheet.style.minWidth = `${options.columns.reduce((sum, { width }) => sum + (width ?? 13), 0)}rem`;
    this.element = element("div", "long", this.sheet);
    this.element.addEventListener("scroll", () => this.render());
    this.sortBy(at(options.columns, options.sortedBy));
  }

  makeWidths() {
    const widths = each(this.options.columns, ({ width }) => {
      const column = element("col", "");
      column.style.width = width ? `${width}rem` : "";
      return column;
    });
    return element("colgroup", "", widths);
  }

  /** The headings are one stop for the Tab key, and the arrows move among them. */
  makeHead() {
    const { columns } = this.options;
    const headings = columns.map((column, index) => {
      const sorter = button("", () => this.sortBy(column), column.title);
      sorter.addEventListener("keydown", (event) => {
        const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        if (step) this.head.querySelectorAll("button")[index + step]?.focus();
      });
      const heading = element("th", column.isText ? "text" : "", sorter);
      heading.scope = "col";
      heading.title = column.hint ?? "";
      return heading;
    });
    const groups = each(columns, ({ group }, index) => {
      if (group && group === columns[index - 1]?.group) return false;
      const heading = element("th", group ? "group" : "", group);
      heading.colSpan = group ? columns.filter((other) => other.group === group).length : 1;
      return heading;
    });
    const above = columns.some(({ group }) => group) && element("tr", "groups", groups);
    return element("thead", "", above, element("tr", "", ...headings));
  }

  /** @param {LongColumn<Row>} column */
  sortBy(column) {
    this.rising = column === this.sortedBy ? !this.rising : !!column.isText;
    this.sortedBy = column;
    this.head.querySelectorAll("button").forEach((sorter, index) => {
      const isIt = this.options.columns[index] === column;
      const heading = /** @type {HTMLElement} */ (sorter.parentElement);
      heading.ariaSort = !isIt ? null : this.rising ? "ascending" : "descending";
      sorter.tabIndex = isIt ? 0 : -1;
    });
    this.show(this.roots);
  }

  /**
   * What is not known comes last, either way.
   * @param {Row[]} rows
   */
  sorted(rows) {
    const collator = new Intl.Collator("en", { numeric: true });
    const sign = this.rising ? 1 : -1;
    const keyed = rows.map((row) => ({ row, key: this.sortedBy?.value(row) ?? 0 }));
    keyed.sort(({ key: a }, { key: b }) => {
      if (typeof a === "string") return sign * collator.compare(a, `${b}`);
      return +Number.isNaN(a) - +Number.isNaN(b) || sign * (a - +b) || 0;
    });
    return keyed.map(({ row }) => row);
  }

  /**
   * From the top.
   * @param {Row[]} roots
   */
  show(roots) {
    this.roots = roots;
    this.cursor = this.element.scrollTop = 0;
    this.unfold();
  }

  unfold() {
    this.lines = [];
    /** @type {(rows: Row[], depth: number) => void} */
    const add = (rows, depth) => {
      for (const row of rows.length > 1 ? this.sorted(rows) : rows) {
        this.lines.push({ row, depth });
        if (this.options.isOpen?.(row)) add(this.options.children?.(row) ?? [], depth + 1);
      }
    };
    add(this.roots, 0);
    const headRows = this.head.rows.length;
    this.sheet.style.height = `${(headRows + this.lines.length) * ROW_HEIGHT}px`;
    this.element.style.maxHeight = `${(headRows + this.options.rowsInView + 0.5) * ROW_HEIGHT}px`;
    this.table.ariaRowCount = `${headRows + this.lines.length}`;
    this.shown.clear();
    this.render();
  }

  /** @param {number} index */
  makeRow(index) {
    const { row, depth } = at(this.lines, index);
    const { columns, children, isOpen, pick } = this.options;
    const cells = columns.map((column) =>
      element(
        "td",
        column.isText ? "text" : "",
        column.show ? column.show(row) : `${column.value(row)}`,
      ),
    );
    const made = element("tr", "", ...cells);
    made.id = `${this.options.name.replace(/\W+/g, "-")}-${index}`;
    made.ariaRowIndex = `${this.head.rows.length + index + 1}`;
    if (children) {
      const open = isOpen?.(row);
      const twisty = element("span", "twisty", open !== undefined && (open ? "▾" : "▸"));
      twisty.ariaHidden = "true";
      twisty.style.width = `${1.1 * (depth + 1)}rem`;
      at(cells, 0).prepend(twisty);
      made.ariaLevel = `${depth + 1}`;
      made.ariaExpanded = open === undefined ? null : `${open}`;
    }
    made.addEventListener("click", ({ target }) => {
      this.moveTo(index);
      if (target instanceof HTMLAnchorElement) return;
      if (made.ariaExpanded) this.toggle(made.ariaExpanded === "false");
      else pick?.(row);
    });
    return made;
  }

  render() {
    const top = Math.floor(this.element.scrollTop / ROW_HEIGHT);
    const end = Math.min(this.lines.length, top + this.options.rowsInView + SPARE_ROWS);
    const first = Math.max(0, Math.min(top, end - this.options.rowsInView) - SPARE_ROWS);
    const before = this.shown;
    this.shown = new Map();
    for (let index = first; index < end; index++) {
      const made = before.get(index) ?? this.makeRow(index);
      made.classList.toggle("cursor", index === this.cursor);
      made.ariaSelected = `${!!this.options.isMarked?.(at(this.lines, index).row)}`;
      for (const link of made.querySelectorAll("a")) link.tabIndex = index === this.cursor ? 0 : -1;
      this.shown.set(index, made);
    }
    const gap = element("tr", "gap");
    gap.ariaHidden = "true";
    gap.style.height = `${first * ROW_HEIGHT}px`;
    // Rows that stay are not moved, which would lose a click or the focus on them.
    const kept = new Set(this.shown.values());
    if (
      this.body.contains(document.activeElement) &&
      !kept.has(/** @type {HTMLElement} */ (document.activeElement?.closest("tr")))
    ) {
      this.table.focus({ preventScroll: true });
    }
    for (const old of [...this.body.rows]) if (!kept.has(old)) old.remove();
    this.body.prepend(gap);
    /** @type {Element} */
    let previous = gap;
    for (const made of kept) {
      if (previous.nextElementSibling !== made) previous.after(made);
      previous = made;
    }
    this.table.setAttribute("aria-activedescendant", this.shown.get(this.cursor)?.id ?? "");
  }

  /**
   * @param {number} index
   * @param {number} margin the rows to keep in view below it
   */
  moveTo(index, margin = 0) {
    this.cursor = clamp(index, 0, this.lines.length - 1);
    const lowest = (this.cursor + 1 + margin - this.options.rowsInView) * ROW_HEIGHT;
    this.element.scrollTop = clamp(this.element.scrollTop, lowest, this.cursor * ROW_HEIGHT);
    this.render();
  }

  /** @param {boolean} open */
  toggle(open) {
    this.options.setOpen?.(at(this.lines, this.cursor).row, open);
    this.unfold();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const line = this.lines[this.cursor];
    if (!line || event.target !== this.table || event.altKey) return;
    const { isOpen, pick, follow, rowsInView } = this.options;
    const open = isOpen?.(line.row);
    const toParent = () => {
      let index = this.cursor;
      while (line.depth && at(this.lines, index).depth >= line.depth) index--;
      this.moveTo(index);
    };
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowDown: () => this.moveTo(this.cursor + 1),
      ArrowUp: () => this.moveTo(this.cursor - 1),
      PageDown: () => this.moveTo(this.cursor + rowsInView),
      PageUp: () => this.moveTo(this.cursor - rowsInView),
      Home: () => this.moveTo(0),
      End: () => this.moveTo(Infinity),
      ArrowRight: open === false ? () => this.toggle(true) : undefined,
      ArrowLeft: open ? () => this.toggle(false) : isOpen && toParent,
      " ": () => pick?.(line.row),
      Enter: () => follow?.(line.row),
    };
    const action = actions[event.key];
    if (action) event.preventDefault();
    action?.();
  }
}

/**
 * A field whose words must all occur in a text, in either case.
 * @param {string} hint
 * @param {(matches: ((text: string) => boolean) | undefined) => void} apply
 */
function filterField(hint, apply) {
  const field = element("input", "");
  field.type = "search";
  field.placeholder = field.ariaLabel = hint;
  field.addEventListener("input", () => {
    const words = field.value.toLowerCase().split(/\s+/).filter(Boolean);
    /** @param {string} text */
    const matches = (text) => words.every((word) => text.toLowerCase().includes(word));
    apply(words.length ? matches : undefined);
  });
  return field;
}
