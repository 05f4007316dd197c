// One control for each kind of parameter.

import { clamp, make } from "./dom.js";

/** @import { Kind } from "./api.js" */

/**
 * Takes a control's new value. It is `final` on release, and `reshaped` when the control must be made again.
 * @callback Report
 * @param {unknown} value
 * @param {"dragging" | "final" | "reshaped"} phase
 * @returns {void}
 */

const MOST_STOPS = 16;
const MOST_COLORS = 256;

/**
 * @param {Kind} kind
 * @param {any} value As the manifest has it, or null when the effect decides.
 * @param {Report} report
 * @returns {HTMLElement}
 */
export function controlFor(kind, value, report) {
  switch (kind.type) {
    case "number":
    case "integer":
      return slider(kind, value, report);
    case "toggle":
      return toggle(value, report);
    case "choice":
      return choice(kind.words, value, report);
    case "color":
      return color(value, report);
    case "vector":
      return vector(value ?? Array(kind.length).fill(null), report);
    case "direction":
      return vector(value ? [...value, 0].slice(0, 3) : [null, null, null], report);
    case "ramp":
      return ramp(value, report, MOST_STOPS);
    case "palette":
      return ramp(value, report, MOST_COLORS);
    case "picture":
      return line(path(value, report));
  }
}

/** @param {(Node | string)[]} children */
export function line(...children) {
  return make("div", { className: "line" }, ...children);
}

/**
 * @param {string} symbol
 * @param {string} title
 * @param {() => void} onclick
 */
export function smallButton(symbol, title, onclick) {
  return make("button", { className: "small", title, ariaLabel: title, onclick }, symbol);
}

/**
 * Reports while `input` is dragged, and again when it is let go.
 * @param {HTMLInputElement} input
 * @param {() => unknown} read
 * @param {Report} report
 */
function track(input, read, report) {
  let isDragged = false;
  const release = () => {
    if (isDragged) report(read(), "final");
    isDragged = false;
  };
  input.oninput = () => {
    isDragged = true;
    report(read(), "dragging");
  };
  // A drag that ends where it began has no `change` event.
  input.onchange = input.onpointerup = input.onblur = release;
}

/**
 * @param {{ type: string, range: (number | null)[], slider: number[] }} kind
 * @param {number | null} value
 * @param {Report} report
 */
function slider(kind, value, report) {
  const [least, greatest] = kind.slider;
  const step = kind.type === "integer" ? 1 : Number(`1e${Math.floor(Math.log10((greatest - least) / 50 || 1))}`);
  const start = value ?? (least + greatest) / 2;
  const [min, max] = [Math.min(least, start), Math.max(greatest, start)].map(String);
  const range = make("input", { type: "range", min, max, step: String(step), value: String(start) });
  const field = make("input", { type: "number", step: "any", placeholder: "auto", value: String(value ?? "") });
  track(range, () => Number((field.value = range.value)), report);
  field.onchange = () => {
    if (field.value === "") return report(null, "reshaped");
    const typed = kind.type === "integer" ? Math.round(field.valueAsNumber) : field.valueAsNumber;
    const number = clamp(typed, kind.range[0] ?? -Infinity, kind.range[1] ?? Infinity);
    range.value = field.value = String(number);
    report(number, "final");
  };
  return line(range, field);
}

/**
 * @param {boolean | null} value
 * @param {Report} report
 */
function toggle(value, report) {
  const box = make("input", { type: "checkbox", checked: value === true, indeterminate: value === null });
  box.onchange = () => report(box.checked, "reshaped");
  return line(box, make("span", { className: "dim" }, value === null ? "auto" : ""));
}

/**
 * @param {string[]} words
 * @param {string | null} value
 * @param {Report} report
 */
export function choice(words, value, report) {
  const squashed = (/** @type {string} */ word) => word.toLowerCase().replace(/[-_ ]/g, "");
  const chosen = words.find((word) => squashed(word) === squashed(value ?? ""));
  const options = words.map((word) => make("option", { selected: word === chosen }, word));
  if (!chosen) options.unshift(make("option", { selected: true, disabled: true }, value ?? "auto"));
  const select = make("select", { onchange: () => report(select.value, "final") }, ...options);
  return line(select);
}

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

/** @param {number} byte */
function hex(byte) {
  return byte.toString(16).padStart(2, "0");
}

/**
 * @param {string | null} value
 * @param {Report} report
 */
function color(value, report) {
  const [digits, opacity] = channelsOf(value ?? "white");
  const picker = make("input", { type: "color", value: digits });
  const alpha = make("input", {
    type: "range",
    className: "alpha",
    title: "Opacity",
    max: "255",
    value: String(opacity),
  });
  const field = make("input", { type: "text", value: value ?? "", placeholder: "auto", spellcheck: false });
  const read = () => (field.value = picker.value + (alpha.value === "255" ? "" : hex(alpha.valueAsNumber)));
  track(picker, read, report);
  track(alpha, read, report);
  field.onchange = () => report(field.value.trim() || null, "reshaped");
  return line(picker, field, alpha);
}

/**
 * Controls for the items of a list, each of which reports the whole list.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item, report: Report, index: number) => HTMLElement} control
 * @param {Report} report
 */
function stack(items, control, report) {
  const controls = items.map((item, index) => {
    /** @type {Report} */
    const reportItem = (value, phase) => {
      items = items.with(index, /** @type {Item} */ (value ?? item));
      report(items, phase);
    };
    return control(item, reportItem, index);
  });
  return make("div", { className: "stack" }, ...controls);
}

/**
 * @param {(number | null)[]} numbers
 * @param {Report} report
 */
function vector(numbers, report) {
  const reach = Math.max(1, ...numbers.map((number) => Math.ceil(Math.abs(number ?? 0))));
  const kind = { type: "number", range: [null, null], slider: [-reach, reach] };
  return stack(
    numbers,
    (number, report, axis) => line(make("span", { className: "dim" }, "xyzw"[axis]), slider(kind, number, report)),
    (list, phase) => {
      const filled = /** @type {typeof numbers} */ (list).map((number) => number ?? 0);
      report(filled, phase === "final" && numbers.includes(null) ? "reshaped" : phase);
    },
  );
}

/**
 * @param {string | null} value
 * @param {Report} report
 */
function path(value, report) {
  const field = make("input", { type: "text", value: value ?? "", placeholder: "a picture's path", spellcheck: false });
  field.onchange = () => report(field.value.trim() || null, "reshaped");
  return field;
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
function ramp(value, report, most) {
  if (typeof value === "string" && isPath(value)) return line(path(value, report));
  let stops = [value ?? "white"].flat();
  const strip = make("div", {
    className: "ramp",
    title: "For a ramp from a picture, type its path in place of a colour",
  });
  const paint = () => (strip.style.background = stops.length > 1 ? `linear-gradient(90deg, ${stops})` : stops[0]);
  /** @type {Report} */
  const reportStops = (list, phase) => {
    stops = /** @type {string[]} */ (list);
    if (stops.some(isPath)) return report(stops.find(isPath), phase);
    paint();
    report(stops.length === 1 && !Array.isArray(value) ? stops[0] : stops, phase);
  };
  const add = smallButton("+", "Add a stop", () => reportStops([...stops, stops.at(-1)], "reshaped"));
  add.disabled = stops.length >= most;
  const stop = (/** @type {string} */ css, /** @type {Report} */ report, /** @type {number} */ index) => {
    const remove = smallButton("×", "Remove this stop", () => reportStops(stops.toSpliced(index, 1), "reshaped"));
    remove.disabled = stops.length < 2;
    return line(color(css, report), remove);
  };
  paint();
  const list = stack(stops, stop, reportStops);
  list.prepend(line(strip, add));
  return list;
}
