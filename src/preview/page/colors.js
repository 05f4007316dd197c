// The controls for a colour, a ramp and a palette.

import { line, make, smallButton } from "./dom.js";
import { setText, stack, text, textField, track } from "./fields.js";

/** @import { Report } from "./fields.js" */

const palette = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
);

/**
 * Any CSS colour as the six digits that a picker takes, and an alpha out of 255.
 * @param {string} css
 * @returns {[string, number]}
 */
function channelsOf(css) {
  const paint = (/** @type {string} */ style) => {
    palette.reset();
    palette.fillStyle = style;
    palette.fillRect(0, 0, 1, 1);
    return palette.getImageData(0, 0, 1, 1).data;
  };
  const valid = CSS.supports("color", css) ? css : `#${css}`;
  return [`#${[...paint(`rgb(from ${valid} r g b / 1)`).slice(0, 3)].map(hex).join("")}`, paint(valid)[3]];
}

/**
 * The colour halfway from one to the other.
 * @param {string} one
 * @param {string} other
 */
export function between(one, other) {
  const [first, second] = [one, other]
    .map(channelsOf)
    .map(([digits, alpha]) => [...[1, 3, 5].map((at) => parseInt(digits.slice(at, at + 2), 16)), alpha]);
  const mixed = first.map((byte, channel) => Math.round((byte + second[channel]) / 2));
  return `#${mixed
    .slice(0, mixed[3] === 255 ? 3 : 4)
    .map(hex)
    .join("")}`;
}

/** @param {number} byte */
export function hex(byte) {
  return byte.toString(16).padStart(2, "0");
}

/**
 * @param {string | null} value
 * @param {Report} report
 */
export function color(value, report) {
  const picker = make("input", { type: "color" });
  const alpha = make("input", { type: "range", className: "alpha", title: "Opacity", max: "255" });
  const show = (/** @type {string} */ css) => ([picker.value, alpha.valueAsNumber] = channelsOf(css));
  const take = (/** @type {string} */ typed) => {
    if (!typed || isPath(typed)) return report(typed || null, "reshaped");
    show(typed);
    report(typed, "final");
  };
  const field = textField(value ?? "", take, report);
  const read = () => {
    setText(field, picker.value + (alpha.value === "255" ? "" : hex(alpha.valueAsNumber)));
    return field.value;
  };
  show(value ?? "white");
  track(picker, read, report);
  track(alpha, read, report);
  return line(picker, field, alpha);
}

/** @param {string} text */
function isPath(text) {
  return /\.[a-z]{3,}$/i.test(text);
}

/**
 * @param {string | string[] | null} value
 * @param {Report} report
 * @param {number} most
 */
export function ramp(value, report, most) {
  if (typeof value === "string" && isPath(value)) return text(value, report);
  if (value === null) return color(null, (css, phase) => report(css, phase === "final" ? "reshaped" : phase));
  const stops = [value].flat();
  const strip = make("div", { className: "ramp", title: "To use a file, type its path in place of a colour" });
  const paint = () => (strip.style.background = stops.length > 1 ? `linear-gradient(90deg, ${stops})` : stops[0]);
  /** @type {Report} */
  const reportStops = (list, phase) => {
    if (phase === "invalid") return report(list, phase);
    paint();
    report(stops.find(isPath) ?? (stops.length === 1 && !Array.isArray(value) ? stops[0] : list), phase);
  };
  const resize = (/** @type {(list: any[]) => any[]} */ change) => report(change(stops), "reshaped", change);
  const add = smallButton("+", "Add a stop", () => resize((list) => [...list, list.at(-1)]));
  add.disabled = stops.length >= most;
  const stop = (/** @type {string} */ css, /** @type {Report} */ report, /** @type {number} */ index) => {
    const remove = smallButton("×", "Remove this stop", () => resize((list) => list.toSpliced(index, 1)));
    remove.disabled = stops.length < 2;
    return line(color(css, report), remove);
  };
  paint();
  const list = stack(stops, stop, reportStops);
  list.prepend(line(strip, add));
  return list;
}
