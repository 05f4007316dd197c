// One control for each kind of value.

import { color, ramp } from "./colors.js";
import { line, make } from "./dom.js";
import { choice, numberField, numberGroup, slider, squashed, stack, text, textField, toggle } from "./fields.js";
import { nameMenu } from "./names.js";
import { namedTables, pictures, tableList } from "./tables.js";

/** @import { Report } from "./fields.js" */
/** @import { Bounds, Control, NameKind } from "./protocol.js" */

const MOST_STOPS = 16;
const MOST_COLORS = 256;
const ANY_NUMBER = [-1e9, 1e9];

/**
 * @param {Control} control
 * @param {any} value As the manifest has it, or null when fxbake decides.
 * @param {Report} report
 * @returns {HTMLElement}
 */
export function controlFor(control, value, report) {
  switch (control.type) {
    case "number":
      return slider(control.bounds, control.is_whole, value, report);
    case "toggle":
      return toggle(value, report);
    case "choice":
      return choice(control.words, value, report);
    case "words":
      return words(control.words, [value ?? []].flat(), report);
    case "color":
      return color(value, report);
    case "vector":
      return vector(control.labels, value, control.bounds, control.is_whole, report);
    case "direction":
      return vector(["x", "y", "z"], value && [...value, 0].slice(0, 3), null, false, report);
    case "pivot":
      return pivot(control.words, value, report);
    case "pictures":
      return pictures(value ?? {}, report);
    case "sides":
      return sides(control.labels, control.range, value, report);
    case "frame":
      return frame(control.range, value, report);
    case "ramp":
      return ramp(value, report, MOST_STOPS);
    case "palette":
      return ramp(value, report, MOST_COLORS);
    case "text":
      return line(text(value, report), ...nameMenu(control.names, (name) => report(name, "reshaped")));
    case "globs":
      return globs([value ?? []].flat(), control.names, report);
    case "numbers":
      return commaList([value ?? []].flat(), true, report);
    case "toggle_or_globs": {
      const list = typeof value === "boolean" ? [] : [value ?? []].flat();
      return line(toggle(list.length > 0 || value, report), globs(list, control.names, report));
    }
    case "list":
      return tableList(control, value, report, controlFor);
    case "named":
      return namedTables(control.fields, value ?? {}, report, controlFor);
  }
}

/**
 * One number stands for all.
 * @param {number | number[] | null} value
 * @param {number} length
 * @returns {(number | null)[]}
 */
export function spread(value, length) {
  return Array.isArray(value) ? [...value] : Array(length).fill(value);
}

/**
 * One that is unset has no number to keep for its other axes, so it is typed whole.
 * @param {string[]} labels
 * @param {number | number[] | null} value
 * @param {Bounds | null} bounds
 * @param {boolean} isWhole
 * @param {Report} report
 */
function vector(labels, value, bounds, isWhole, report) {
  const numbers = spread(value, labels.length);
  const reach = Math.max(isWhole ? 16 : 1, ...numbers.map((number) => Math.ceil(Math.abs(number ?? 0))));
  const { range, slider: offered } = bounds ?? { range: ANY_NUMBER, slider: [-reach, reach] };
  if (value === null) return numberGroup(labels, numbers, { range, isWhole, fill: () => null }, report);
  const axis = (/** @type {number | null} */ number, /** @type {Report} */ report, /** @type {number} */ index) =>
    line(
      make("span", { className: "dim" }, labels[index]),
      slider({ range, slider: offered }, isWhole, number, report),
    );
  return stack(numbers, axis, report);
}

/**
 * A point, or for a model a word.
 * @param {string[]} words
 * @param {string | number | number[] | null} value
 * @param {Report} report
 */
function pivot(words, value, report) {
  const word = typeof value === "string" ? value : null;
  const bounds = { range: ANY_NUMBER, slider: [0, 1] };
  const point = vector(["x", "y"], typeof value === "string" ? null : value, bounds, false, report);
  if (!words.length) return point;
  const menu = choice(words, word ?? (value === null ? null : "this point"), (word) => report(word, "reshaped"));
  return make("div", { className: "stack" }, menu, point);
}

/**
 * Whole lengths. A size that lacks a side is square, and a border that is left out is 0.
 * @param {string[]} labels
 * @param {number[]} range
 * @param {number | number[] | null} value
 * @param {Report} report
 */
function sides(labels, range, value, report) {
  const fill = (/** @type {number} */ given) => (range[0] > 0 ? given : 0);
  return numberGroup(labels, spread(value, labels.length), { range, isWhole: true, fill }, (lengths, phase) =>
    report(Array.isArray(lengths) && new Set(lengths).size === 1 ? lengths[0] : lengths, phase),
  );
}

/**
 * @param {string[]} list
 * @param {NameKind | null} names
 * @param {Report} report
 */
function globs(list, names, report) {
  const add = (/** @type {string} */ name) => report([...new Set([...list, name])], "reshaped");
  return line(commaList(list, false, report), ...nameMenu(names, add));
}

/**
 * Off, or a frame's number. True stands for the first frame.
 * @param {number[]} range
 * @param {boolean | number | null} value
 * @param {Report} report
 */
function frame(range, value, report) {
  const number = value === true ? 0 : value === false ? null : value;
  const control = toggle(number !== null, (isOn, phase) => report(isOn || null, phase));
  if (number !== null) control.append(numberField(range, true, number, report));
  return control;
}

/**
 * @param {string[]} all
 * @param {string[]} chosen
 * @param {Report} report
 */
function words(all, chosen, report) {
  const boxes = all.map((word) => {
    const isIt = (/** @type {string} */ other) => squashed(other) === squashed(word);
    const box = make("input", { type: "checkbox", checked: chosen.some(isIt), ariaLabel: word });
    box.onchange = () => {
      chosen = box.checked ? [...chosen, word] : chosen.filter((other) => !isIt(other));
      report(chosen, "final");
    };
    return make("label", {}, box, ` ${word}`);
  });
  return make("div", { className: "words" }, ...boxes);
}

/**
 * @param {(string | number)[]} items
 * @param {boolean} hasNumbers
 * @param {Report} report
 */
function commaList(items, hasNumbers, report) {
  const take = (/** @type {string} */ typed) => {
    // A comma inside braces belongs to a glob.
    const parts = typed.split(/,(?![^{]*})/).flatMap((part) => part.trim() || []);
    const list = parts.map((part) => (hasNumbers && Number.isFinite(Number(part)) ? Number(part) : part));
    report(list.length ? list : null, "reshaped");
  };
  return line(Object.assign(textField(items.join(", "), take, report), { title: "With commas between them" }));
}
