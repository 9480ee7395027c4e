// A canvas that zooms and pans along one axis, with a tooltip. The timeline and the state chart
// are two. It paints what is in view, at most once for each frame of the screen.

const CANVAS_FONT = "12px system-ui, sans-serif";

/**
 * @typedef {object} StripOptions
 * @property {string} name
 * @property {[string, number][]} rows the label and height of each
 * @property {number} start of the whole picture
 * @property {number} size
 * @property {number} least the smallest stretch that fills the width
 * @property {(pen: CanvasRenderingContext2D, view: Viewport, colour: (name: string) => string) => void} paint
 * @property {(place: number, y: number) => string[] | undefined} describe a title, then lines
 * @property {(place: number, y: number) => void} pick
 * @property {(key: string) => {place: number, y: number} | undefined} step moves the keyboard's place
 */

class Strip {
  /** @type {{place: number, y: number} | undefined} the keyboard's */ spot;
  pending = 0;

  /** @param {StripOptions} options */
  constructor(options) {
    this.options = options;
    this.view = { start: options.start, size: options.size, width: 0 };
    this.height = options.rows.reduce((sum, [, height]) => sum + height, 0);
    this.canvas = element("canvas", "");
    this.canvas.style.height = `${this.height}px`;
    this.canvas.tabIndex = 0;
    this.canvas.role = "application";
    this.canvas.ariaLabel = `${options.name}. Arrow keys move, plus and minus zoom, Enter selects.`;
    this.tip = element("div", "tip");
    this.tip.role = "status";
    this.labels = options.rows.map(([name, height]) => {
      const label = element("div", "", name);
      label.title = name;
      label.style.height = label.style.lineHeight = `${height}px`;
      return label;
    });
    const names = element(
      "div",
      "labels",
      each(this.labels, (label) => label),
    );
    this.element = element("div", "strip", names, element("div", "", this.canvas, this.tip));
    this.listenToPointer();
    this.canvas.addEventListener("keydown", (event) => this.onKey(event));
    this.canvas.addEventListener("blur", () => this.hideTip());
    new ResizeObserver(() => this.paint()).observe(this.canvas);
    new MutationObserver(() => this.paint()).observe(document.documentElement, {
      attributes: true,
    });
  }

  controls() {
    /** @type {(text: string, name: string, act: () => void) => HTMLElement} */
    const control = (text, name, act) => {
      const made = button("control", act, text);
      made.ariaLabel = made.title = `${name}: ${this.options.name}`;
      return made;
    };
    return element(
      "span",
      "controls",
      control("−", "Zoom out", () => this.zoom(2)),
      control("+", "Zoom in", () => this.zoom(0.5)),
      control("Fit", "Show all", () => this.showRange(this.options.start, this.options.size)),
    );
  }

  /** @type {(start: number, size: number) => void} */
  showRange(start, size) {
    const whole = this.options;
    const allowed = Math.min(Math.max(size, whole.least), whole.size);
    const centred = start + (size - allowed) / 2;
    this.view.size = allowed;
    this.view.start = Math.max(whole.start, Math.min(centred, whole.start + whole.size - allowed));
    this.canvas.dataset.range = `${this.view.start} ${this.view.start + allowed}`;
    this.repaint();
  }

  /** @type {(factor: number, around?: number) => void} */
  zoom(factor, around = this.view.start + this.view.size / 2) {
    const { start, size } = this.view;
    const scaled = Math.min(Math.max(size * factor, this.options.least), this.options.size);
    this.showRange(around - ((around - start) * scaled) / size, scaled);
  }

  /** @param {number} place */
  reveal(place) {
    const { start, size } = this.view;
    if (place < start || place > start + size) this.showRange(place - size / 2, size);
  }

  repaint() {
    this.pending ||= requestAnimationFrame(() => this.paint());
  }

  paint() {
    cancelAnimationFrame(this.pending);
    this.pending = 0;
    const pen = this.canvas.getContext("2d");
    const width = this.canvas.clientWidth;
    if (!pen || !width) return;
    this.view.width = width;
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(this.height * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = CANVAS_FONT;
    pen.textBaseline = "middle";
    const style = getComputedStyle(this.canvas);
    this.options.paint(pen, this.view, (name) => style.getPropertyValue(`--${name}`));
  }

  /** @type {(place: number, y: number) => void} */
  showTip(place, y) {
    const [title, ...lines] = this.options.describe(place, y) ?? [];
    if (!title) return this.hideTip();
    this.tip.replaceChildren(
      element("b", "", title),
      each(lines, (line) => line && element("div", "", line)),
    );
    const left = Math.min(toPixel(this.view, place) + 12, this.view.width - this.tip.offsetWidth);
    this.tip.style.translate = `${left}px ${y + 18}px`;
  }

  hideTip() {
    this.tip.replaceChildren();
  }

  listenToPointer() {
    const { canvas, view } = this;
    /** @param {MouseEvent} event */
    const placeOf = (event) => view.start + (event.offsetX * view.size) / view.width;
    /** @type {{x: number, start: number, moved: boolean} | undefined} */
    let drag;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      drag = { x: event.clientX, start: view.start, moved: false };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!drag) return this.showTip(placeOf(event), event.offsetY);
      drag.moved ||= Math.abs(event.clientX - drag.x) > 3;
      if (!drag.moved) return;
      this.hideTip();
      this.showRange(drag.start - ((event.clientX - drag.x) * view.size) / view.width, view.size);
    });
    canvas.addEventListener("pointerup", (event) => {
      if (drag?.moved === false) {
        this.options.pick(placeOf(event), event.offsetY);
        this.showTip(placeOf(event), event.offsetY);
      }
      drag = undefined;
    });
    canvas.addEventListener("pointercancel", () => (drag = undefined));
    canvas.addEventListener(
      "pointerleave",
      (event) => event.pointerType === "touch" || this.hideTip(),
    );
    canvas.addEventListener("dblclick", (event) => this.zoom(0.25, placeOf(event)));
    canvas.addEventListener("wheel", (event) => this.onWheel(event, placeOf(event)), {
      passive: false,
    });
  }

  /**
   * The plain wheel is left to the page. A pinch on a touchpad comes as one with Ctrl.
   * @type {(event: WheelEvent, place: number) => void}
   */
  onWheel(event, place) {
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const { start, size, width } = this.view;
    if (event.ctrlKey || event.metaKey) {
      this.zoom(Math.exp(Math.max(-0.5, Math.min((event.deltaY * pixels) / 100, 0.5))), place);
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.showRange(start + ((event.deltaX || event.deltaY) * pixels * size) / width, size);
    } else {
      return;
    }
    event.preventDefault();
    this.hideTip();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { start, size } = this.view;
    const around = this.spot && Math.max(start, Math.min(this.spot.place, start + size));
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      "+": () => this.zoom(0.5, around),
      "=": () => this.zoom(0.5, around),
      "-": () => this.zoom(2, around),
      0: () => this.zoom(Infinity),
      Enter: () => this.spot && this.options.pick(this.spot.place, this.spot.y),
    };
    const action = actions[event.key];
    const stepped = action ? undefined : this.options.step(event.key);
    if (!action && !stepped) return this.hideTip();
    event.preventDefault();
    action?.();
    this.spot = stepped ?? this.spot;
    if (!this.spot) return;
    this.reveal(this.spot.place);
    this.showTip(this.spot.place, this.spot.y);
    this.repaint();
  }
}

/** @type {(view: Viewport, place: number) => number} */
function toPixel(view, place) {
  return ((place - view.start) * view.width) / view.size;
}

/**
 * As much of the text as fits between two pixels, kept in view.
 * @type {(pen: CanvasRenderingContext2D, text: string, left: number, right: number, y: number) => void}
 */
function paintLabel(pen, text, left, right, y) {
  const [from, to] = [Math.max(left, 0) + 4, Math.min(right, pen.canvas.clientWidth) - 3];
  if (to - from < 10) return;
  const width = pen.measureText(text).width;
  let kept = Math.floor((text.length * (to - from)) / width);
  while (kept > 0 && kept < text.length && pen.measureText(shortName(text, kept)).width > to - from)
    kept--;
  if (kept >= Math.min(text.length, 2)) pen.fillText(shortName(text, kept), from, y);
}

/**
 * Round numbers along the top.
 * @param {CanvasRenderingContext2D} pen
 * @param {Viewport} view
 * @param {number} finest
 * @param {(place: number) => string} label
 */
function paintRuler(pen, view, finest, label) {
  const rough = Math.max((view.size * 90) / view.width, finest);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((multiple) => multiple * power >= rough) ?? 10);
  for (let tick = Math.ceil(view.start / step); tick * step < view.start + view.size; tick++) {
    const x = Math.round(toPixel(view, tick * step));
    const text = label(tick * step);
    pen.fillRect(x, 2, 1, 14);
    if (x + 4 + pen.measureText(text).width < view.width) pen.fillText(text, x + 4, 9);
  }
}

/**
 * The colour of a value. Light and dark ones alternate with the hash too, so that near hues differ.
 * @param {number} hash
 */
function hashColour(hash) {
  const mixed = Math.imul(hash ^ (hash >>> 16), 0x9e3779b1) >>> 8;
  return at(HASH_COLOURS, mixed % HASH_COLOURS.length);
}

const HASH_COLOURS = [56, 67, 78].flatMap((lightness) =>
  Array.from({ length: 40 }, (_, hue) => `oklch(${lightness}% 0.14 ${hue * 9})`),
);
