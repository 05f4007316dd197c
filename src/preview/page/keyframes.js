// The controls for a value that changes over time.

import { controlFor } from "./controls.js";
import { isSame, line, make, smallButton } from "./dom.js";
import { choice, numberField, slider } from "./fields.js";

/** @import { Field, Kind } from "./api.js" */
/** @import { Report } from "./fields.js" */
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
 * What ◇ makes of a field's value, or undefined if there is nothing to start from.
 * @param {Field} field
 * @param {any} written
 */
export function toggled({ kind, default: usual }, written) {
  const moving = (/** @type {unknown} */ value) =>
    value === null && "slider" in kind ? { from: kind.slider[0], to: kind.slider[1] } : { from: value, to: value };
  const keyframe = keyframeOf(written ?? usual);
  if (!keyframe) return moving(written ?? usual).from === null ? undefined : moving(written ?? usual);
  return isSame(keyframe, moving(usual)) ? null : keysOf(keyframe)[0][1];
}

/**
 * @param {Kind} kind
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
  const add = make("button", { className: "add", onclick: setKeys(withAnotherKey) }, "Add a key");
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
 * It goes in the middle of the longest gap.
 * @param {[number, any][]} keys
 * @returns {[number, any][]}
 */
function withAnotherKey(keys) {
  const gaps = keys.slice(1).map(([time], index) => time - keys[index][0]);
  const index = gaps.indexOf(Math.max(...gaps));
  return keys.toSpliced(index + 1, 0, [Number((keys[index][0] + gaps[index] / 2).toFixed(3)), keys[index][1]]);
}
