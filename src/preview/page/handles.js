// Settings that are made on the picture itself: the pivot, a nine-slice's borders, an animation's cells and a colour.

import { hex } from "./colors.js";
import { spread } from "./controls.js";
import { clamp, find } from "./dom.js";
import { pixelsOf } from "./lighting.js";
import { BOUNDS, CHOSEN, markPivots, outline } from "./pictures.js";
import { without } from "./tables.js";

/** @import { Row } from "./row.js" */
/** @import { Picture } from "./stage.js" */
/** @typedef {(name: string) => Row | undefined} Own Finds one of the picked input's own settings. */

/** How near the pointer must be to a handle, in the screen's pixels. */
const REACH = 9;

/**
 * @param {Picture} frame At the size of its file, with no recipe.
 * @param {number[] | undefined} borders As they were baked.
 * @param {boolean} hasBorders Whether it can be a nine-slice.
 * @param {Own} own
 * @param {string} reach Which inputs they are for, if not only the picked one.
 * @returns {Picture}
 */
export function withHandles(frame, borders, hasBorders, own, reach) {
  const size = [frame.width, frame.height];
  let pivot = frame.pivot ?? [0, 0];
  let sides = borders ?? [0, 0, 0, 0];
  const lines = () => sides.map((side, index) => (index < 2 ? side : size[index % 2] - side));
  return {
    ...frame,
    // It stays in the middle while its pivot moves.
    pivot: undefined,
    caption: `Drag the pivot${hasBorders ? ", or a border in from the edge" : ""}${reach}`,
    draw(context, look) {
      frame.draw(context, { ...look, bounds: false });
      const [left, top, right, bottom] = lines();
      const columns = { x: left, y: 0, w: right - left, h: size[1] };
      outline(context, [columns, { x: 0, y: top, w: size[0], h: bottom - top }], BOUNDS, look.zoom);
      markPivots(context, [pivot], look.zoom / 1.5);
    },
    handleAt(point, zoom) {
      const reach = (REACH * devicePixelRatio) / zoom;
      if (Math.hypot(point[0] - pivot[0], point[1] - pivot[1]) < 1.5 * reach) {
        return {
          cursor: "move",
          move: (point) => (pivot = point.map((length) => Math.round(2 * length) / 2)),
          release() {
            const shares = pivot.map((length, axis) => Number((length / size[axis]).toFixed(4)));
            own("pivot")?.report(shares, "reshaped");
          },
        };
      }
      const distances = lines().map((line, index) => Math.abs(line - point[index % 2]));
      const side = distances.indexOf(Math.min(...distances));
      const axis = side % 2;
      const isBeside = point[1 - axis] > -reach && point[1 - axis] < size[1 - axis] + reach;
      if (!hasBorders || distances[side] > reach || !isBeside) return undefined;
      return {
        cursor: axis ? "ns-resize" : "ew-resize",
        move(point) {
          const length = Math.round(side < 2 ? point[axis] : size[axis] - point[axis]);
          sides = sides.with(side, clamp(length, 0, size[axis] - sides[(side + 2) % 4] - 1));
        },
        release: () => own("borders")?.report(sides.some(Boolean) ? sides : null, "reshaped"),
      };
    },
  };
}

/**
 * @param {Picture} sheet The whole file.
 * @param {Own} own
 * @returns {Picture}
 */
export function withCells(sheet, own) {
  const name = find("animation", HTMLInputElement);
  const cells = () => cellsOf(sheet, own);
  const all = () => ({ ...own("animations")?.field.declared.default, ...own("animations")?.value });
  const picked = () => pickedCells(all()[name.value.trim()], cells());
  return {
    ...sheet,
    caption: "Click cells in the order that they play. Shift adds one again.",
    draw(context, look) {
      sheet.draw(context, look);
      const [areas, order] = [cells(), picked()];
      const options = Object.keys(all()).map((value) => new Option(value));
      if (name.list?.textContent !== Object.keys(all()).join("")) name.list?.replaceChildren(...options);
      outline(context, areas, BOUNDS, look.zoom);
      context.font = `bold ${(12 * devicePixelRatio) / look.zoom}px sans-serif`;
      context.textBaseline = "top";
      areas.forEach((area, index) => {
        const turns = order.flatMap((cell, turn) => (cell === index ? turn + 1 : []));
        if (!turns.length) return;
        outline(context, [area], CHOSEN, look.zoom / 3);
        context.fillStyle = CHOSEN;
        context.fillText(turns.join(" "), area.x + 4 / look.zoom, area.y + 4 / look.zoom);
      });
    },
    click([x, y], event) {
      const cell = cells().findIndex((at) => x >= at.x && y >= at.y && x < at.x + at.w && y < at.y + at.h);
      const [row, key, order] = [own("animations"), name.value.trim(), picked()];
      if (cell < 0 || !row || !key) return;
      const next = order.includes(cell) && !event.shiftKey ? order.filter((other) => other !== cell) : [...order, cell];
      const { fps, loop } = all()[key] ?? {};
      const written = row.field.written ?? {};
      row.report(next.length ? { ...written, [key]: { cells: next, fps, loop } } : without(written, key), "reshaped");
    },
  };
}

/**
 * @param {Picture} art As it was drawn.
 * @param {(color: string) => void} take
 * @returns {Picture}
 */
export function withDropper(art, take) {
  return {
    ...art,
    caption: "Click a colour. Escape goes back.",
    click(point) {
      const [x, y] = point.map(Math.floor);
      const [red, green, blue, alpha] = pixelsOf(art).context.getImageData(x, y, 1, 1).data;
      if (alpha) take(`#${[red, green, blue].map(hex).join("")}`);
    },
  };
}

/**
 * Row by row.
 * @param {Picture} sheet
 * @param {Own} own
 */
function cellsOf({ width, height }, own) {
  const [w, h] = spread(own("cell")?.value ?? null, 2);
  const [margin, spacing] = ["margin", "spacing"].map((name) => own(name)?.value ?? 0);
  const cells = [];
  for (let y = margin, row = 0; w && h && y + h <= height - margin; y += h + spacing, row++) {
    for (let x = margin, column = 0; x + w <= width - margin; x += w + spacing, column++) {
      cells.push({ x, y, w, h, row, column });
    }
  }
  return cells;
}

/**
 * An animation's cells, counted over the whole sheet.
 * @param {{ cells?: any, row?: number, column?: number } | undefined} animation
 * @param {{ row: number, column: number }[]} sheet
 * @returns {number[]}
 */
function pickedCells(animation, sheet) {
  if (!animation) return [];
  const isAlong = (/** @type {{ row: number, column: number }} */ { row, column }) =>
    row === (animation.row ?? row) && column === (animation.column ?? column);
  const along = sheet.flatMap((cell, index) => (isAlong(cell) ? index : []));
  if (animation.cells === undefined) return along;
  return [animation.cells].flat().flatMap((item) => {
    const [from, to = from] = String(item).split("-").map(Number);
    return Array.from({ length: Math.abs(to - from) + 1 }, (_, step) => along[from + step * Math.sign(to - from)]);
  });
}
