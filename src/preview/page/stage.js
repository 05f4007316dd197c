// The canvas: zoom, pan, and source against result.

import { clamp, find } from "./dom.js";

/**
 * How the stage is being looked at. Lengths are in the screen's own pixels.
 * @typedef {{ zoom: number, x: number, y: number, yaw: number, pitch: number, bounds: boolean }} Look
 * @typedef {{ left: number, width: number, height: number }} Pane
 *
 * A picture, drawn from its top left in its own pixels.
 * @typedef {object} Picture
 * @property {number} width
 * @property {number} height
 * @property {number} [duration] In milliseconds.
 * @property {string} caption
 * @property {(context: CanvasRenderingContext2D, look: Look) => void} draw
 * @property {(x: number, y: number) => Spot | undefined} [spotAt]
 *
 * @typedef {{ caption: string, input: string | undefined }} Spot A frame on a page.
 *
 * A model, which fills a pane.
 * @typedef {object} Solid
 * @property {undefined} [duration]
 * @property {string} caption
 * @property {(look: Look, pane: Pane) => CanvasImageSource} render
 *
 * @typedef {Picture | Solid} Layer
 */

export const MODES = ["Result", "Side by side", "Wipe"];

/** A press that moves less than this is a click. */
const CLICK_SLACK = 4;

export class Stage {
  #canvas = find("stage", HTMLCanvasElement);
  #context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
  /** @type {Look} */
  #look = { zoom: 1, x: 0, y: 0, yaw: 0.6, pitch: 0.45, bounds: false };
  /** @type {Layer | undefined} */
  #result;
  /** @type {Layer | undefined} */
  #source;
  #mode = MODES[0];
  #wipe = 0.5;
  /** True until the artist zooms or pans. */
  #fitting = true;
  #queued = false;

  /** @param {(input: string) => void} pick Told of a click on a page's frame. */
  constructor(pick) {
    new ResizeObserver(() => this.#redraw()).observe(this.#canvas);
    this.#canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.#canvas.onpointerdown = (event) => this.#press(event, pick);
    this.#canvas.addEventListener("pointermove", (event) => event.buttons || this.#hover(event));
    this.#canvas.ondblclick = () => this.fit();
    this.#canvas.oncontextmenu = (event) => event.preventDefault();
  }

  /**
   * @param {Layer | undefined} result
   * @param {Layer | undefined} source
   */
  show(result, source) {
    [this.#result, this.#source] = [result, source];
    this.#redraw();
    find("caption", HTMLElement).textContent = result?.caption ?? "";
  }

  /** @param {string} mode */
  compare(mode) {
    this.#mode = mode;
    this.#redraw();
  }

  /** @param {boolean} bounds */
  showBounds(bounds) {
    this.#look.bounds = bounds;
    this.#redraw();
  }

  fit() {
    this.#fitting = true;
    this.#redraw();
  }

  actualSize() {
    this.#fitting = false;
    Object.assign(this.#look, { zoom: 1, x: 0, y: 0 });
    this.#redraw();
  }

  #redraw() {
    if (this.#queued) return;
    this.#queued = true;
    requestAnimationFrame(() => {
      this.#queued = false;
      this.#draw();
    });
  }

  get #shownMode() {
    return this.#source ? this.#mode : "Result";
  }

  /** @returns {[Pane, Pane]} Where the source and the result are centred. */
  #panes() {
    const { width, height } = this.#canvas;
    const whole = { left: 0, width, height };
    if (this.#shownMode !== "Side by side") return [whole, whole];
    const half = { ...whole, width: Math.floor(width / 2) };
    return [half, { ...half, left: width - half.width }];
  }

  #draw() {
    const canvas = this.#canvas;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (!this.#result || !canvas.width || !canvas.height) return;
    const [sourcePane, resultPane] = this.#panes();
    if (this.#fitting) Object.assign(this.#look, { zoom: fittingZoom(this.#result, resultPane), x: 0, y: 0 });
    find("zoom", HTMLElement).textContent = `${Math.round(this.#look.zoom * 100)}%`;

    const split = this.#shownMode === "Wipe" ? Math.round(this.#wipe * canvas.width) : resultPane.left;
    this.#drawLayer(this.#result, resultPane, split, canvas.width);
    if (this.#source && this.#shownMode !== "Result") {
      this.#drawLayer(this.#source, sourcePane, 0, split);
      drawDivider(this.#context, split, this.#shownMode === "Wipe");
    }
  }

  /**
   * @param {Layer} layer
   * @param {Pane} pane
   * @param {number} from
   * @param {number} to
   */
  #drawLayer(layer, pane, from, to) {
    const context = this.#context;
    context.save();
    context.rect(from, 0, to - from, pane.height);
    context.clip();
    context.beginPath();
    if ("render" in layer) {
      context.drawImage(layer.render(this.#look, pane), pane.left, 0);
    } else {
      context.translate(...this.#corner(layer, pane));
      context.scale(this.#look.zoom, this.#look.zoom);
      context.imageSmoothingEnabled = this.#look.zoom < 1;
      context.imageSmoothingQuality = "high";
      layer.draw(context, this.#look);
    }
    context.restore();
    context.beginPath();
  }

  /**
   * Effects grow a canvas equally on every side, so centring lines a source up with its result.
   * @param {Picture} picture
   * @param {Pane} pane
   * @returns {[number, number]}
   */
  #corner(picture, pane) {
    const { zoom, x, y } = this.#look;
    return [
      Math.round(pane.left + (pane.width - picture.width * zoom) / 2 + x),
      Math.round((pane.height - picture.height * zoom) / 2 + y),
    ];
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const [x, y] = pointOf(event);
    const [left, right] = this.#panes();
    const pane = x < right.left ? left : right;
    const look = this.#look;
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * 33;
    const zoom = clamp(look.zoom * Math.exp(-pixels * 0.002), 0.02, 128);
    // The point under the pointer stays there.
    look.x += (x - pane.left - pane.width / 2 - look.x) * (1 - zoom / look.zoom);
    look.y += (y - pane.height / 2 - look.y) * (1 - zoom / look.zoom);
    look.zoom = zoom;
    this.#fitting = false;
    this.#redraw();
  }

  /**
   * @param {PointerEvent} press
   * @param {(input: string) => void} pick
   */
  #press(press, pick) {
    const canvas = this.#canvas;
    const look = this.#look;
    const wipes = this.#isOnWipe(press);
    const turns = this.#result && "render" in this.#result && press.button === 0 && !press.shiftKey;
    let last = pointOf(press);
    let travel = 0;
    canvas.setPointerCapture(press.pointerId);
    canvas.onpointermove = (event) => {
      const point = pointOf(event);
      const [x, y] = [point[0] - last[0], point[1] - last[1]];
      last = point;
      travel += Math.hypot(x, y);
      if (wipes) {
        this.#wipe = clamp(point[0] / canvas.width, 0.02, 0.98);
      } else if (turns) {
        look.yaw -= (x / devicePixelRatio) * 0.01;
        look.pitch = clamp(look.pitch + (y / devicePixelRatio) * 0.01, -1.55, 1.55);
      } else {
        Object.assign(look, { x: look.x + x, y: look.y + y });
        this.#fitting &&= travel < CLICK_SLACK;
      }
      this.#redraw();
    };
    canvas.onlostpointercapture = () => {
      canvas.onpointermove = null;
      const input = travel < CLICK_SLACK && this.#spotAt(press)?.input;
      if (input) pick(input);
    };
  }

  /** @param {PointerEvent} event */
  #hover(event) {
    const spot = this.#spotAt(event);
    this.#canvas.style.cursor = this.#isOnWipe(event) ? "ew-resize" : spot ? "pointer" : "";
    find("caption", HTMLElement).textContent = (spot ?? this.#result)?.caption ?? "";
  }

  /** @param {PointerEvent} event */
  #isOnWipe(event) {
    return this.#shownMode === "Wipe" && Math.abs(event.offsetX - this.#wipe * this.#canvas.clientWidth) < 14;
  }

  /** @param {PointerEvent} event */
  #spotAt(event) {
    if (!this.#result || "render" in this.#result) return undefined;
    const [x, y] = pointOf(event);
    const [left, top] = this.#corner(this.#result, this.#panes()[1]);
    return this.#result.spotAt?.((x - left) / this.#look.zoom, (y - top) / this.#look.zoom);
  }
}

/** @param {MouseEvent} event */
function pointOf(event) {
  return [event.offsetX * devicePixelRatio, event.offsetY * devicePixelRatio];
}

/**
 * A whole number where it can be, so that every pixel has one size.
 * @param {Layer} layer
 * @param {Pane} pane
 */
function fittingZoom(layer, pane) {
  if ("render" in layer) return 1;
  const zoom = 0.94 * Math.min(pane.width / layer.width, pane.height / layer.height);
  return zoom >= 1 ? Math.min(Math.floor(zoom), 32) : zoom;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} split
 * @param {boolean} hasHandle
 */
function drawDivider(context, split, hasHandle) {
  context.scale(devicePixelRatio, devicePixelRatio);
  const [x, height] = [split / devicePixelRatio, context.canvas.clientHeight];
  context.fillStyle = hasHandle ? "#ff9d3c" : "#16171b";
  context.fillRect(x - 1, 0, 2, height);
  if (hasHandle) context.roundRect(x - 5, height / 2 - 18, 10, 36, 5);
  context.fill();
  Object.assign(context, { font: `12px ${getComputedStyle(context.canvas).fontFamily}`, textAlign: "center" });
  for (const [label, centre] of Object.entries({ Source: x - 38, Result: x + 38 })) {
    context.beginPath();
    context.roundRect(centre - 28, 10, 56, 22, 5);
    context.fillStyle = "#16171bd9";
    context.fill();
    context.fillStyle = "#e4e6eb";
    context.fillText(label, centre, 25);
  }
}
