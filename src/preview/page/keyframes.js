// The controls for a value that changes over time.

import { between } from "./colors.js";
import { controlFor } from "./controls.js";
import { isSame, line, make, smallButton } from "./dom.js";
import { choice, numberField, slider } from "./fields.js";

/** @import { Report } from "./fields.js" */
/** @import { Control, Declared } from "./protocol.js" */
/** @typedef {{ from?: any, to?: any, keys?: [number, any][], start?: number, end?: number, ease?: string }} Keyframe */

const EASES = ["linear", "ease_in", "ease_out", "ease_in_out"];
const TIME = { range: [0, 1], slider: [0, 1] };

/**
 * The keyframe that `value` is, if it is one. A list whose items are keyframes counts as one keyframe of lists.
 * @param {any} value
 * @returns {Keyframe | null}
 */
export function keyframeOf(value) {
  if (!Array.isArray(value)) return typeof value === "object" ? value : null;
  const first = value.find((item) => typeof item === "object");
  if (!first) return null;
  const at = (/** @type {(item: Keyframe) => unknown} */ read) =>
    value.map((item) => (typeof item === "object" ? read(item) : item));
  if (!first.keys) return { ...first, from: at((item) => item.from), to: at((item) => item.to) };
  const keys = keysOf(first).map(([time], index) => [time, at((item) => item.keys?.[index][1])]);
  return { ...first, keys };
}

/**
 * @param {Keyframe} keyframe
 * @returns {[number, any][]}
 */
function keysOf({ keys, from, to }) {
  return (
    keys ?? [
      [0, from],
      [1, to],
    ]
  );
}

/**
 * @param {Keyframe} keyframe
 * @param {[number, any][]} keys
 * @returns {Keyframe}
 */
function withKeys(keyframe, keys) {
  const { start, end, ease } = keyframe;
  if (keys.length > 2 || keys[0][0] !== 0 || keys[1][0] !== 1) return { keys, start, end, ease };
  return { from: keys[0][1], to: keys[1][1], start, end, ease };
}

/**
 * The ends for a value that has none to start from.
 * @param {Control} control
 */
function firstEnds(control) {
  if (control.type === "number") return control.bounds.slider;
  if (control.type === "direction") return Array(2).fill([0, 1, 0]);
  if (control.type === "vector") return (control.bounds?.slider ?? [0, 1]).map((end) => control.labels.map(() => end));
  return ["#ffffff", "#ffffff"];
}

/**
 * What ◇ makes of a field's value.
 * @param {Declared} declared
 * @param {any} written
 */
export function toggled({ control, default: usual }, written) {
  const moving = (/** @type {unknown} */ value) => {
    const [from, to] = value === null ? firstEnds(control) : [value, value];
    return { from, to };
  };
  const keyframe = keyframeOf(written ?? usual);
  if (!keyframe) return moving(written ?? usual);
  return isSame(keyframe, moving(usual)) ? null : keysOf(keyframe)[0][1];
}

/**
 * @param {Control} kind
 * @param {Keyframe} keyframe
 * @param {Report} report
 */
export function keyframeControls(kind, keyframe, report) {
  /** @type {(make: (value: any, resize?: (list: any[]) => any[]) => Keyframe) => Report} */
  const reporting = (make) => (value, phase, resize) =>
    report(phase === "invalid" ? value : (keyframe = JSON.parse(JSON.stringify(make(value, resize)))), phase);
  const setKeys = (/** @type {(keys: [number, any][]) => [number, any][]} */ change) => () =>
    reporting(() => withKeys(keyframe, change(keysOf(keyframe))))(null, "reshaped");
  const row = (/** @type {Node | string} */ label, /** @type {Node[]} */ ...rest) =>
    make("div", { className: "end" }, make("span", { className: "dim" }, label), ...rest);

  const keys = keysOf(keyframe).map(([time, value], index, all) => {
    const setValue = reporting((next, resize) => {
      // Every key of a ramp must have as many stops.
      const change = (/** @type {any} */ old, /** @type {number} */ at) =>
        at === index ? (next ?? old) : (resize?.([old].flat()) ?? old);
      return withKeys(
        keyframe,
        keysOf(keyframe).map(([time, old], at) => [time, change(old, at)]),
      );
    });
    const control = controlFor(kind, value, setValue);
    if (!keyframe.keys) return row(["from", "to"][index], control);
    const setTime = reporting((next) => {
      const keys = keysOf(keyframe);
      return withKeys(keyframe, keys.with(index, [next ?? time, keys[index][1]]));
    });
    const range = [all[index - 1]?.[0] ?? 0, all[index + 1]?.[0] ?? 1];
    const field = numberField(range, false, time, (time, phase) =>
      setTime(time, phase === "final" ? "reshaped" : phase),
    );
    const remove = smallButton(
      "×",
      "Remove this key",
      setKeys((keys) => keys.toSpliced(index, 1)),
    );
    remove.disabled = all.length < 3;
    return row(line("at", Object.assign(field, { ariaLabel: "time" })), control, remove);
  });
  const add = make("button", { className: "add", onclick: setKeys((keys) => withAnotherKey(keys, kind)) }, "Add a key");
  const set = (/** @type {string} */ key) => reporting((value) => ({ ...keyframe, [key]: value ?? undefined }));
  return [
    ...keys,
    row("", line(add)),
    row("start", slider(TIME, false, keyframe.start ?? 0, set("start"))),
    row("end", slider(TIME, false, keyframe.end ?? 1, set("end"))),
    row("ease", choice(EASES, keyframe.ease ?? "linear", set("ease"))),
  ];
}

/**
 * It goes in the middle of the longest gap, with the value that was there.
 * @param {[number, any][]} keys
 * @param {Control} control
 * @returns {[number, any][]}
 */
function withAnotherKey(keys, control) {
  const gaps = keys.slice(1).map(([time], index) => time - keys[index][0]);
  const index = gaps.indexOf(Math.max(...gaps));
  const value = halfway(keys[index][1], keys[index + 1][1], "is_whole" in control && control.is_whole);
  return keys.toSpliced(index + 1, 0, [Number((keys[index][0] + gaps[index] / 2).toFixed(3)), value]);
}

/**
 * A number or a colour stands for each item of a list that it is mixed with.
 * @param {any} one
 * @param {any} other
 * @param {boolean} isWhole
 * @returns {unknown}
 */
function halfway(one, other, isWhole) {
  const lists = [one, other].filter(Array.isArray);
  const at = (/** @type {any} */ end, /** @type {number} */ index) => (Array.isArray(end) ? (end[index] ?? 0) : end);
  const length = Math.max(...lists.map((list) => list.length));
  if (lists.length) return Array.from({ length }, (_, index) => halfway(at(one, index), at(other, index), isWhole));
  if (one === other) return one;
  if (typeof one === "string") return between(one, other);
  return isWhole ? Math.round((one + other) / 2) : Number(((one + other) / 2).toPrecision(6));
}
