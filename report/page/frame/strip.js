// A canvas that zooms and pans along one axis, with a tooltip. The timeline and the state chart
// are two. It paints what is in view, at most once for each frame of the screen.

const CANVAS_FONT = "12px system-ui, sans-serif";

/** @type {Record<string, number | undefined>} */
const STEPS_ALONG = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };
/** @type {Record<string, number | undefined>} */
const STEPS_ACROSS = { ArrowUp: -1, ArrowDown: 1 };

class Strip {
  /** @type {Spot | undefined} the keyboard's */ spot;
  pending = 0;

  /** @param {StripPicture} picture */
  constructor(picture) {
    this.picture = picture;
    this.view = { start: picture.start, size: picture.size, width: 0 };
    this.height = picture.labels.reduce((sum, { height }) => sum + height, 0);
    this.canvas = element("canvas", "");
    this.canvas.style.height = `${this.height}px`;
    this.canvas.tabIndex = 0;
    this.canvas.role = "application";
    this.canvas.ariaLabel = `${picture.name}. Arrow keys move, plus and minus zoom, Enter selects.`;
    this.tip = element("div", "tip");
    this.tip.role = "status";
    this.labels = picture.labels.map(({ name, height }) => {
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
      made.ariaLabel = made.title = `${name}: ${this.picture.name}`;
      return made;
    };
    return element(
      "span",
      "controls",
      control("−", "Zoom out", () => this.zoom(2)),
      control("+", "Zoom in", () => this.zoom(0.5)),
      control("Fit", "Show all", () => this.showRange(this.picture.start, this.picture.size)),
    );
  }

  /** @type {(start: number, size: number) => void} */
  showRange(start, size) {
    const whole = this.picture;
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
    const scaled = Math.min(Math.max(size * factor, this.picture.least), this.picture.size);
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
    this.picture.paint(pen, this.view, (name) => style.getPropertyValue(`--${name}`));
  }

  /** @type {(place: number, y: number) => void} */
  showTip(place, y) {
    const [title, ...lines] = this.picture.describe(place, y) ?? [];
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
        this.picture.pick(placeOf(event), event.offsetY);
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
      Enter: () => this.spot && this.picture.pick(this.spot.place, this.spot.y),
    };
    const action = actions[event.key];
    const stepped = action ? undefined : this.picture.step(event.key);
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
