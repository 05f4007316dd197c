// Atlases and flipbooks in the `json` format, as pictures for the stage.

import { counted } from "./dom.js";

/** @import { Bundle, Target } from "./api.js" */
/** @import { Picture } from "./stage.js" */

/**
 * @typedef {{ x: number, y: number, w: number, h: number }} Area
 * @typedef {object} Frame
 * @property {string} name
 * @property {string} page The page's path, without its ending.
 * @property {string | undefined} input
 * @property {string} variant `@` and the variant's name, or empty.
 * @property {Area} frame
 * @property {boolean} rotated
 * @property {Area} spriteSourceSize
 * @property {{ w: number, h: number }} sourceSize
 * @property {{ x: number, y: number }} anchor
 * @property {number} [duration]
 * @typedef {{ pages: Map<string, Frame[]>, animations: Map<string, Frame[]> }} Sheet
 */

const BOUNDS = "#4fd2ff";
const CHOSEN = "#ff9d3c";
const PIVOT = "#ff4fd8";

/** @type {WeakMap<Bundle, Promise<Sheet>>} */
const sheets = new WeakMap();

/**
 * The pages whose files start with `stem`: `stem.png`, `stem-1.png` and so on.
 * @param {Bundle} bundle
 * @param {Target} target
 * @param {string} stem
 */
export function sheetOf(bundle, target, stem) {
  const sheet = sheets.get(bundle) ?? read(bundle, target, stem);
  sheets.set(bundle, sheet);
  return sheet;
}

/**
 * @param {Bundle} bundle
 * @param {Target} target
 * @param {string} stem
 * @returns {Promise<Sheet>}
 */
async function read(bundle, target, stem) {
  const inputs = new Set(target.inputs.map((input) => input.name));
  /** @type {Sheet["pages"]} */
  const pages = new Map();
  /** @type {[string, string[]][]} */
  const runs = [];
  for (let page = stem; bundle.names.includes(`${page}.png`); page = `${stem}-${pages.size}`) {
    const hasData = bundle.names.includes(`${page}.json`);
    const data = hasData ? JSON.parse(await (await bundle.read(`${page}.json`)).text()) : {};
    const frames = Object.entries(data.frames ?? {});
    pages.set(
      page,
      frames.map(([name, frame]) => ({ ...frame, name, page, ...origin(name, inputs, target) })),
    );
    runs.push(...Object.entries({ ...data.animations, ...data.multipage_animations }));
  }
  const byName = new Map([...pages.values()].flat().map((frame) => [frame.name, frame]));
  const animations = new Map(runs.map(([name, run]) => [name, run.flatMap((frame) => byName.get(frame) ?? [])]));
  return { pages, animations };
}

/**
 * A frame belongs to the input with the longest name that leads its own.
 * @param {string} name
 * @param {Set<string>} inputs
 * @param {Target} target
 */
function origin(name, inputs, target) {
  const endings = inputs.has(name) ? [] : target.variants.map((variant) => `@${variant}`);
  const variant = endings.find((ending) => name.endsWith(ending)) ?? "";
  const parts = name.slice(0, name.length - variant.length).split("/");
  while (parts.length && !inputs.has(parts.join("/"))) parts.pop();
  return { input: parts.join("/") || undefined, variant };
}

/**
 * A frame on its untrimmed canvas.
 * @param {Frame} frame
 * @param {ImageBitmap} image
 * @returns {Picture}
 */
export function framePicture(frame, image) {
  const { w: width, h: height } = frame.sourceSize;
  const kept = frame.spriteSourceSize;
  const { x, y, w, h } = storedArea(frame);
  return {
    width,
    height,
    duration: frame.duration,
    caption: captionOf(frame),
    draw(context, look) {
      context.save();
      context.translate(kept.x, kept.y);
      if (frame.rotated) context.transform(0, -1, 1, 0, 0, kept.h);
      context.drawImage(image, x, y, w, h, 0, 0, w, h);
      context.restore();
      if (!look.bounds) return;
      outline(context, [{ x: 0, y: 0, w: width, h: height }], "#979dab", look.zoom);
      outline(context, [kept], BOUNDS, look.zoom);
      markPivots(context, [[frame.anchor.x * width, frame.anchor.y * height]], look.zoom);
    },
  };
}

/**
 * A whole picture, with the frames that lie on it. Those of the input `chosen` stand out.
 * @param {string} name
 * @param {ImageBitmap} image
 * @param {Frame[]} frames
 * @param {string} [chosen]
 * @returns {Picture}
 */
export function pagePicture(name, image, frames = [], chosen = undefined) {
  const { width, height } = image;
  const areas = frames.map(storedArea);
  const chosenAreas = areas.filter((_, index) => chosen && frames[index].input === chosen);
  const count = frames.length ? `   ${counted(frames.length, "frame")}` : "";
  return {
    width,
    height,
    caption: `${name}   ${width} × ${height}${count}`,
    draw(context, look) {
      context.drawImage(image, 0, 0);
      if (frames.length || look.bounds) outline(context, [{ x: 0, y: 0, w: width, h: height }], "#979dab", look.zoom);
      if (look.bounds) {
        outline(context, areas, BOUNDS, look.zoom);
        // Pivots would bury frames that are only a few pixels wide on the screen.
        const large = frames.filter(({ frame }) => Math.max(frame.w, frame.h) * look.zoom >= 20);
        markPivots(context, large.map(pivotOnPage), look.zoom);
      }
      outline(context, chosenAreas, CHOSEN, look.zoom / 2);
    },
    spotAt(x, y) {
      const frame = frames[areas.findIndex((at) => x >= at.x && y >= at.y && x < at.x + at.w && y < at.y + at.h)];
      return frame && { caption: captionOf(frame), input: frame.input };
    },
  };
}

/** @param {Frame} frame */
function captionOf({ name, sourceSize }) {
  return `${name}   ${sourceSize.w} × ${sourceSize.h}`;
}

/**
 * @param {Frame} frame
 * @returns {Area}
 */
function storedArea({ frame, rotated }) {
  return rotated ? { ...frame, w: frame.h, h: frame.w } : frame;
}

/** @param {Frame} frame */
function pivotOnPage({ frame, rotated, anchor, sourceSize, spriteSourceSize }) {
  const x = anchor.x * sourceSize.w - spriteSourceSize.x;
  const y = anchor.y * sourceSize.h - spriteSourceSize.y;
  return rotated ? [frame.x + frame.h - y, frame.y + x] : [frame.x + x, frame.y + y];
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Area[]} areas
 * @param {string} color
 * @param {number} zoom
 */
function outline(context, areas, color, zoom) {
  const line = 1 / zoom;
  Object.assign(context, { strokeStyle: color, lineWidth: line });
  for (const { x, y, w, h } of areas) context.strokeRect(x - line / 2, y - line / 2, w + line, h + line);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number[][]} points
 * @param {number} zoom
 */
function markPivots(context, points, zoom) {
  const pixel = devicePixelRatio / zoom;
  context.fillStyle = PIVOT;
  for (const [x, y] of points) {
    context.fillRect(x - 5 * pixel, y - pixel, 10 * pixel, 2 * pixel);
    context.fillRect(x - pixel, y - 5 * pixel, 2 * pixel, 10 * pixel);
  }
}
