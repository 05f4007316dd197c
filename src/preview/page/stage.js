// The canvas: zoom, pan, and source against result.

import { clamp, find } from "./dom.js";

/**
 * How the stage is being looked at. Lengths are in the screen's own pixels.
 * @typedef {{ zoom: number, x: number, y: number, yaw: number, pitch: number, bounds: boolean,
 *   pointer?: number[] }} Look
 * @typedef {{ left: number, width: number, height: number }} Pane
 *
 * A picture, drawn from its top left in its own pixels.
 * @typedef {object} Picture
 * @property {number} width
 * @property {number} height
 * @property {number[]} [pivot] The point that stays still from frame to frame. Unless set, its centre.
 * @property {number} [duration] In milliseconds.
 * @property {string} caption
 * @property {(context: CanvasRenderingContext2D, look: Look) => void} draw
 * @property {(x: number, y: number) => Spot | undefined} [spotAt]
 * @property {(point: number[], zoom: number) => Handle | undefined} [handleAt]
 * @property {(point: number[], event: PointerEvent) => void} [click]
 * @property {boolean} [followsPointer] Whether it is drawn again as the pointer moves.
 *
 * @typedef {{ cursor: string, move: (point: number[]) => unknown, release: () => void }} Handle
 * @typedef {{ center: number[], size: number[] }} Extent A box, measured from the pivot.
 * @typedef {{ caption: string, input: string | undefined }} Spot A frame on a page.
 *
 * A model, which fills a pane.
 * @typedef {object} Solid
 * @property {number} duration
 * @property {string} caption
 * @property {(look: Look, pane: Pane) => CanvasImageSource} render
 *
 * @typedef {Picture | Solid} Layer
 */

export const MODES = ["Result", "Side by side", "Wipe"];

/** A press that moves less than this is a click. */
const CLICK_SLACK = 4;
/** How long a click on a frame waits for a second one, which fits the page and picks nothing. */
const DOUBLE_CLICK_MILLISECONDS = 350;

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
  #labels = ["", ""];
  #pickTimer = 0;
  /** @type {Handle | undefined} */
  #held;
  /** @type {Extent} What holds every frame of the clip, so that they share a scale and a pivot. */
  extent = extentOf([]);

  /** @param {(input: string) => void} pick Told of a click on a page's frame. */
  constructor(pick) {
    new ResizeObserver(() => this.redraw()).observe(this.#canvas);
    this.#canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.#canvas.onpointerdown = (event) => this.#press(event, pick);
    this.#canvas.addEventListener("pointermove", (event) => event.buttons || this.#hover(event));
    this.#canvas.ondblclick = () => {
      clearTimeout(this.#pickTimer);
      this.fit();
    };
    this.#canvas.oncontextmenu = (event) => event.preventDefault();
  }

  /**
   * @param {Layer | undefined} result
   * @param {Layer | undefined} source
   */
  show(result, source) {
    if (this.#held) return;
    [this.#result, this.#source] = [result, source];
    this.redraw();
    find("caption", HTMLElement).textContent = result?.caption ?? "";
  }

  /**
   * @param {string} mode
   * @param {string[]} labels Of the left and the right.
   */
  compare(mode, labels) {
    [this.#mode, this.#labels] = [mode, labels];
    this.redraw();
  }

  /** @param {boolean} bounds */
  showBounds(bounds) {
    this.#look.bounds = bounds;
    this.redraw();
  }

  fit() {
    this.#fitting = true;
    this.redraw();
  }

  actualSize() {
    this.#fitting = false;
    Object.assign(this.#look, { zoom: 1, x: 0, y: 0 });
    this.redraw();
  }

  redraw() {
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
    const zoom = "render" in this.#result ? 1 : fittingZoom(this.extent, resultPane);
    if (this.#fitting) Object.assign(this.#look, { zoom, x: 0, y: 0 });
    find("zoom", HTMLElement).textContent = `${Math.round(this.#look.zoom * 100)}%`;

    const split = this.#shownMode === "Wipe" ? Math.round(this.#wipe * canvas.width) : resultPane.left;
    this.#drawLayer(this.#result, resultPane, split, canvas.width);
    if (this.#source && this.#shownMode !== "Result") {
      this.#drawLayer(this.#source, sourcePane, 0, split);
      drawDivider(this.#context, split, this.#shownMode === "Wipe", this.#labels);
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
   * @param {Picture} picture
   * @param {Pane} pane
   * @returns {[number, number]}
   */
  #corner(picture, pane) {
    const { zoom, x, y } = this.#look;
    const [left, top] = pivotOf(picture).map((length, axis) => (length + this.extent.center[axis]) * zoom);
    return [Math.round(pane.left + pane.width / 2 - left + x), Math.round(pane.height / 2 - top + y)];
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
    this.redraw();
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
    const picture = this.#picture;
    const handle = (this.#held =
      press.button === 0 ? picture?.handleAt?.(this.#onPicture(press), look.zoom) : undefined);
    clearTimeout(this.#pickTimer);
    let last = pointOf(press);
    let travel = 0;
    canvas.setPointerCapture(press.pointerId);
    canvas.onpointermove = (event) => {
      const point = pointOf(event);
      const [x, y] = [point[0] - last[0], point[1] - last[1]];
      last = point;
      travel += Math.hypot(x, y);
      if (handle) {
        handle.move(this.#onPicture(event));
      } else if (wipes) {
        this.#wipe = clamp(point[0] / canvas.width, 0.02, 0.98);
      } else if (turns) {
        look.yaw -= (x / devicePixelRatio) * 0.01;
        look.pitch = clamp(look.pitch + (y / devicePixelRatio) * 0.01, -1.55, 1.55);
      } else {
        Object.assign(look, { x: look.x + x, y: look.y + y });
        this.#fitting &&= travel < CLICK_SLACK;
      }
      this.redraw();
    };
    canvas.onlostpointercapture = () => {
      canvas.onpointermove = null;
      this.#held = undefined;
      if (handle && travel) handle.release();
      if (travel >= CLICK_SLACK || press.button !== 0) return;
      picture?.click?.(this.#onPicture(press), press);
      this.redraw();
      const input = this.#spotAt(press)?.input;
      if (input) this.#pickTimer = window.setTimeout(() => pick(input), DOUBLE_CLICK_MILLISECONDS);
    };
  }

  /** @param {PointerEvent} event */
  #hover(event) {
    const spot = this.#spotAt(event);
    this.#look.pointer = this.#onPicture(event);
    if (this.#picture?.followsPointer) this.redraw();
    const cursor = this.#picture?.handleAt?.(this.#look.pointer, this.#look.zoom)?.cursor;
    const isClickable = spot || this.#picture?.click;
    this.#canvas.style.cursor = cursor ?? (this.#isOnWipe(event) ? "ew-resize" : isClickable ? "pointer" : "");
    find("caption", HTMLElement).textContent = (spot ?? this.#result)?.caption ?? "";
  }

  /** @param {PointerEvent} event */
  #isOnWipe(event) {
    return this.#shownMode === "Wipe" && Math.abs(event.offsetX - this.#wipe * this.#canvas.clientWidth) < 14;
  }

  /** @param {PointerEvent} event */
  #spotAt(event) {
    const [x, y] = this.#onPicture(event);
    return this.#picture?.spotAt?.(x, y);
  }

  get #picture() {
    return this.#result && "draw" in this.#result ? this.#result : undefined;
  }

  /**
   * Where the pointer is, in the result's own pixels.
   * @param {PointerEvent} event
   */
  #onPicture(event) {
    const corner = this.#picture ? this.#corner(this.#picture, this.#panes()[1]) : [0, 0];
    return pointOf(event).map((length, axis) => (length - corner[axis]) / this.#look.zoom);
  }
}

/** @param {MouseEvent} event */
function pointOf(event) {
  return [event.offsetX * devicePixelRatio, event.offsetY * devicePixelRatio];
}

/** @param {Picture} picture */
function pivotOf({ pivot, width, height }) {
  return pivot ?? [width / 2, height / 2];
}

/**
 * @param {Layer[]} layers
 * @returns {Extent}
 */
export function extentOf(layers) {
  const pictures = layers.filter((layer) => "draw" in layer);
  const [across, down] = [0, 1].map((axis) => {
    const starts = pictures.map((picture) => -pivotOf(picture)[axis]);
    const ends = pictures.map(({ width, height }, index) => starts[index] + (axis ? height : width));
    return pictures.length ? [Math.min(...starts), Math.max(...ends)] : [0, 1];
  });
  return {
    center: [across, down].map(([start, end]) => (start + end) / 2),
    size: [across, down].map(([start, end]) => end - start),
  };
}

/**
 * A whole number where it can be, so that every pixel has one size.
 * @param {Extent} extent
 * @param {Pane} pane
 */
function fittingZoom({ size }, pane) {
  const zoom = 0.94 * Math.min(pane.width / size[0], pane.height / size[1]);
  return zoom >= 1 ? Math.min(Math.floor(zoom), 32) : zoom;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} split
 * @param {boolean} hasHandle
 * @param {string[]} labels
 */
function drawDivider(context, split, hasHandle, labels) {
  context.scale(devicePixelRatio, devicePixelRatio);
  const [x, height] = [split / devicePixelRatio, context.canvas.clientHeight];
  context.fillStyle = hasHandle ? "#ff9d3c" : "#16171b";
  context.fillRect(x - 1, 0, 2, height);
  if (hasHandle) context.roundRect(x - 5, height / 2 - 18, 10, 36, 5);
  context.fill();
  Object.assign(context, { font: `12px ${getComputedStyle(context.canvas).fontFamily}`, textAlign: "center" });
  for (const [side, label] of labels.entries()) {
    const half = context.measureText(label).width / 2 + 9;
    const centre = x + (half + 10) * (2 * side - 1);
    context.beginPath();
    context.roundRect(centre - half, 10, 2 * half, 22, 5);
    context.fillStyle = "#16171bd9";
    context.fill();
    context.fillStyle = "#e4e6eb";
    context.fillText(label, centre, 25);
  }
}
