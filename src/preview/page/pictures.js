// Frames and pages as pictures for the stage.

import { counted } from "./dom.js";

/** @import { Area, Frame } from "./sheet.js" */
/** @import { Layer, Picture } from "./stage.js" */

export const BOUNDS = "#4fd2ff";
export const CHOSEN = "#ff9d3c";
const PIVOT = "#ff4fd8";

/**
 * A frame on its untrimmed canvas.
 * @param {Frame} frame
 * @param {CanvasImageSource} image
 * @returns {Picture}
 */
export function framePicture(frame, image) {
  const { w: width, h: height } = frame.sourceSize;
  const kept = frame.spriteSourceSize;
  const { x, y, w, h } = storedArea(frame);
  return {
    width,
    height,
    pivot: [frame.anchor.x * width, frame.anchor.y * height],
    duration: frame.duration,
    caption: captionOf(frame),
    draw(context, look) {
      context.save();
      context.translate(kept.x, kept.y);
      if (frame.rotated && frame.anticlockwise) context.transform(0, 1, -1, 0, kept.w, 0);
      else if (frame.rotated) context.transform(0, -1, 1, 0, 0, kept.h);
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
      if (chosenAreas.length) spotlight(context, image, chosenAreas, look.zoom);
    },
    spotAt(x, y) {
      const frame = frames[areas.findIndex((at) => x >= at.x && y >= at.y && x < at.x + at.w && y < at.y + at.h)];
      return frame && { caption: captionOf(frame), input: frame.input };
    },
  };
}

/**
 * Dims the page but for `areas`, and draws lines from its edges to the first, which may be only a few pixels wide.
 * @param {CanvasRenderingContext2D} context
 * @param {ImageBitmap} image
 * @param {Area[]} areas
 * @param {number} zoom
 */
function spotlight(context, image, areas, zoom) {
  context.fillStyle = "#16171bc0";
  context.fillRect(0, 0, image.width, image.height);
  const [{ x, y, w, h }] = areas;
  context.fillStyle = CHOSEN;
  context.fillRect(0, y + h / 2, image.width, 1 / zoom);
  context.fillRect(x + w / 2, 0, 1 / zoom, image.height);
  for (const { x, y, w, h } of areas) {
    context.clearRect(x, y, w, h);
    context.drawImage(image, x, y, w, h, x, y, w, h);
  }
  outline(context, areas, CHOSEN, zoom / 2);
}

/** @param {Frame} frame */
function captionOf({ name, sourceSize }) {
  return `${name}   ${sourceSize.w} × ${sourceSize.h}`;
}

/**
 * @param {Frame} frame
 * @returns {Area}
 */
export function storedArea({ frame, rotated }) {
  return rotated ? { ...frame, w: frame.h, h: frame.w } : frame;
}

/** @param {Frame} frame */
function pivotOnPage({ frame, rotated, anticlockwise, anchor, sourceSize, spriteSourceSize }) {
  const x = anchor.x * sourceSize.w - spriteSourceSize.x;
  const y = anchor.y * sourceSize.h - spriteSourceSize.y;
  if (rotated && anticlockwise) return [frame.x + y, frame.y + frame.w - x];
  return rotated ? [frame.x + frame.h - y, frame.y + x] : [frame.x + x, frame.y + y];
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Area[]} areas
 * @param {string} color
 * @param {number} zoom
 */
export function outline(context, areas, color, zoom) {
  const line = 1 / zoom;
  Object.assign(context, { strokeStyle: color, lineWidth: line });
  for (const { x, y, w, h } of areas) context.strokeRect(x - line / 2, y - line / 2, w + line, h + line);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number[][]} points
 * @param {number} zoom
 */
export function markPivots(context, points, zoom) {
  const pixel = devicePixelRatio / zoom;
  context.fillStyle = PIVOT;
  for (const [x, y] of points) {
    context.fillRect(x - 5 * pixel, y - pixel, 10 * pixel, 2 * pixel);
    context.fillRect(x - pixel, y - 5 * pixel, 2 * pixel, 10 * pixel);
  }
}

/**
 * A picture of another resolution, at the size of the full one.
 * @param {Layer} layer
 * @param {number} factor
 * @returns {Layer}
 */
export function scaled(layer, factor) {
  if ("render" in layer || factor === 1) return layer;
  return {
    ...layer,
    width: layer.width * factor,
    height: layer.height * factor,
    pivot: layer.pivot?.map((length) => length * factor),
    spotAt: (x, y) => layer.spotAt?.(x / factor, y / factor),
    draw(context, look) {
      context.scale(factor, factor);
      layer.draw(context, { ...look, zoom: look.zoom * factor });
    },
  };
}

/**
 * Each frame of a PNG, which has several if it is animated.
 * @param {string} name
 * @param {Blob} file
 * @param {ImageBitmap} first
 */
export async function pngFrames(name, file, first) {
  const still = [pagePicture(name, first)];
  if (!("ImageDecoder" in window)) return still;
  const decoder = new ImageDecoder({ data: await file.arrayBuffer(), type: "image/png", colorSpaceConversion: "none" });
  await Promise.all([decoder.tracks.ready, decoder.completed]);
  const count = decoder.tracks.selectedTrack?.frameCount ?? 1;
  const frames = [];
  for (let frameIndex = 0; count > 1 && frameIndex < count; frameIndex++) {
    const { image } = await decoder.decode({ frameIndex });
    frames.push({ ...pagePicture(name, await createImageBitmap(image)), duration: (image.duration ?? 1e5) / 1000 });
    image.close();
  }
  decoder.close();
  return frames.length ? frames : still;
}
