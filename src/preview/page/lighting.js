// A sprite under a light that follows the pointer, as a game would light it with its normal map.

/** @import { Picture } from "./stage.js" */

const AMBIENT = 0.3;
/** The light's height over the sprite, as a share of its longer side. */
const HEIGHT = 0.35;

/** @param {Picture} picture */
export function pixelsOf(picture) {
  const { width, height } = picture;
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  picture.draw(context, { zoom: 1, x: 0, y: 0, yaw: 0, pitch: 0, bounds: false });
  return { context, pixels: context.getImageData(0, 0, width, height) };
}

/**
 * @param {Picture} color
 * @param {Picture} normal
 * @param {boolean} isGreenDown
 * @returns {Picture}
 */
export function litPicture(color, normal, isGreenDown) {
  const { width, height } = color;
  return {
    ...color,
    followsPointer: true,
    draw(context, look) {
      const [lit, normals] = [pixelsOf(color), pixelsOf(normal).pixels.data];
      const bytes = lit.pixels.data;
      const [lightX, lightY] = look.pointer ?? [0, 0];
      const z = HEIGHT * Math.max(width, height);
      for (let at = 0; at < bytes.length; at += 4) {
        const x = lightX - ((at / 4) % width) - 0.5;
        const y = (lightY - Math.floor(at / 4 / width) - 0.5) * (isGreenDown ? 1 : -1);
        const along = (normals[at] - 127.5) * x + (normals[at + 1] - 127.5) * y + (normals[at + 2] - 127.5) * z;
        const gain = AMBIENT + Math.max(along / 127.5 / Math.hypot(x, y, z), 0);
        for (let channel = 0; channel < 3; channel++) bytes[at + channel] *= gain;
      }
      lit.context.putImageData(lit.pixels, 0, 0);
      context.drawImage(lit.context.canvas, 0, 0);
    },
  };
}
