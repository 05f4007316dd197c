// One control for each kind of value.

import { color, ramp } from "./colors.js";
import { line, make } from "./dom.js";
import { choice, numberField, slider, squashed, stack, text, textField, toggle } from "./fields.js";
import { namedTables, tableList } from "./tables.js";

/** @import { Bounds, Kind } from "./api.js" */
/** @import { Report } from "./fields.js" */

const MOST_STOPS = 16;
const MOST_COLORS = 256;
const ANY_NUMBER = [-1e9, 1e9];

/**
 * @param {Kind} kind
 * @param {any} value As the manifest has it, or null when fxbake decides.
 * @param {Report} report
 * @returns {HTMLElement}
 */
export function controlFor(kind, value, report) {
  switch (kind.type) {
    case "number":
    case "integer":
      return slider(kind, kind.type === "integer", value, report);
    case "toggle":
      return toggle(value, report);
    case "choice":
      return choice(kind.words, value, report);
    case "words":
      return words(kind.words, [value ?? []].flat(), report);
    case "color":
      return color(value, report);
    case "vector":
      return vector(spread(value, kind.length), kind.bounds, kind.is_whole, report);
    case "direction":
      return vector(value ? [...value, 0].slice(0, 3) : spread(null, 3), null, false, report);
    case "sides":
      return sides(kind.labels, kind.range, value, report);
    case "frame":
      return frame(kind.range, value, report);
    case "ramp":
      return ramp(value, report, MOST_STOPS);
    case "palette":
      return ramp(value, report, MOST_COLORS);
    case "picture":
    case "text":
      return text(value, report);
    case "globs":
    case "materials":
    case "numbers":
      return commaList([value ?? []].flat(), kind.type === "numbers", report);
    case "toggle_or_globs": {
      const globs = typeof value === "boolean" ? [] : [value ?? []].flat();
      return line(toggle(globs.length > 0 || value, report), commaList(globs, false, report));
    }
    case "list":
      return tableList(kind, value, report, controlFor);
    case "named":
      return namedTables(kind.fields, value ?? {}, report, controlFor);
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
 * @param {(number | null)[]} numbers
 * @param {Bounds | null} bounds
 * @param {boolean} isWhole
 * @param {Report} report
 */
function vector(numbers, bounds, isWhole, report) {
  const reach = Math.max(isWhole ? 16 : 1, ...numbers.map((number) => Math.ceil(Math.abs(number ?? 0))));
  const { range, slider: offered } = bounds ?? { range: ANY_NUMBER, slider: [-reach, reach] };
  const unset = Math.min(Math.max(0, range[0]), range[1]);
  return stack(
    numbers,
    (number, report, axis) =>
      line(
        make("span", { className: "dim" }, "xyzw"[axis]),
        slider({ range, slider: offered }, isWhole, number, report),
      ),
    (list, phase) => {
      if (phase === "invalid") return report(list, phase);
      const filled = numbers.map((number) => number ?? unset);
      report(filled, phase === "final" && numbers.includes(null) ? "reshaped" : phase);
    },
  );
}

/**
 * Whole lengths. The first that is typed stands for all.
 * @param {string[]} labels
 * @param {number[]} range
 * @param {number | number[] | null} value
 * @param {Report} report
 */
function sides(labels, range, value, report) {
  const lengths = spread(value, labels.length);
  const fields = stack(
    lengths,
    (length, report, side) =>
      line(make("span", { className: "dim" }, labels[side]), numberField(range, true, length, report)),
    (list, phase) => {
      if (phase === "invalid" || !lengths.includes(null)) return report(list, phase);
      report(lengths.find((length) => length !== null) ?? null, "reshaped");
    },
  );
  fields.classList.add("sides");
  return fields;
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
