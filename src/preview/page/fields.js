// The plain controls: text, numbers, sliders, choices and lists of them.

import { line, make } from "./dom.js";

/** @import { Bounds } from "./protocol.js" */

/**
 * Takes a control's new value. It is `final` on release, and `reshaped` when the control must be made again.
 * When it is `invalid`, the value is a message.
 * @callback Report
 * @param {any} value
 * @param {"dragging" | "final" | "reshaped" | "invalid"} phase
 * @param {(list: any[]) => any[]} [resize] What was done to a list, if it changed length.
 * @returns {void}
 */

/** A slider over more than this is too coarse to use. */
const WIDEST_SLIDER = 1000;

/**
 * Whether it holds text that has been typed and not yet taken.
 * @param {Element | null} element
 * @returns {element is HTMLInputElement}
 */
export function isHalfTyped(element) {
  return element instanceof HTMLInputElement && element.type === "text" && element.value !== element.defaultValue;
}

/**
 * @param {HTMLInputElement} field
 * @param {string} text
 */
export function setText(field, text) {
  Object.assign(field, { value: text, defaultValue: text, ariaInvalid: null });
}

/**
 * A field that is read on Enter, or when the focus moves on. `take` throws to refuse the text.
 * @param {string} text
 * @param {(text: string, field: HTMLInputElement) => void} take
 * @param {Report} report
 */
export function textField(text, take, report) {
  const field = make("input", { type: "text", defaultValue: text, placeholder: "auto", spellcheck: false });
  const finish = () => {
    // A switch to another window is no reason to write what is half typed.
    if (!isHalfTyped(field) || (document.activeElement === field && !document.hasFocus())) return;
    const before = field.defaultValue;
    try {
      setText(field, field.value.trim());
      take(field.value, field);
    } catch (error) {
      Object.assign(field, { defaultValue: before, ariaInvalid: "true" });
      report(/** @type {Error} */ (error).message, "invalid");
    }
  };
  field.onchange = field.onblur = finish;
  field.onkeydown = (event) => {
    if (event.key === "Enter") finish();
    if (event.key !== "Escape") return;
    setText(field, field.defaultValue);
    report("", "invalid");
  };
  return field;
}

/**
 * A comma may stand for the decimal point.
 * @param {string} text
 * @param {number[]} range
 * @param {boolean} isWhole
 */
function numberOf(text, [least, greatest], isWhole) {
  if (/^-?[1-9]\d{0,2},\d{3}$/.test(text))
    throw new Error(`Is that ${text.replace(",", "")} or ${text.replace(",", ".")}?`);
  const plain = text.replace(",", ".").replace("−", "-");
  if (!/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain)) throw new Error(`“${text}” is not a number.`);
  const number = Number(plain);
  if (isWhole && !Number.isInteger(number)) throw new Error("It must be a whole number.");
  if (!(number >= least && number <= greatest)) throw new Error(`It must be from ${least} to ${greatest}.`);
  return number;
}

/**
 * Reports while `input` is dragged, and again when it is let go.
 * @param {HTMLInputElement} input
 * @param {() => unknown} read
 * @param {Report} report
 */
export function track(input, read, report) {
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
 * @param {number[]} range
 * @param {boolean} isWhole
 * @param {number | null} value
 * @param {Report} report
 */
export function numberField(range, isWhole, value, report) {
  /** @type {Parameters<typeof textField>[1]} */
  const take = (text, field) => {
    if (!text) return report(null, "reshaped");
    const number = numberOf(text, range, isWhole);
    setText(field, String(number));
    report(number, "final");
  };
  return Object.assign(textField(String(value ?? ""), take, report), { className: "number", inputMode: "decimal" });
}

/**
 * Numbers that make sense only together. They are reported on Enter or when the focus leaves them all, never one by one.
 * @param {string[]} labels
 * @param {(number | null)[]} start
 * @param {{ range: number[], isWhole: boolean, fill: (given: number) => number | null }} rules
 *   `fill` gives what an empty field stands for, from the first number that was typed.
 * @param {Report} report
 */
export function numberGroup(labels, start, { range, isWhole, fill }, report) {
  let numbers = [...start];
  const filled = () => {
    const given = numbers.find((number) => number !== null);
    return given === undefined ? null : numbers.map((number) => number ?? fill(given));
  };
  const show = (/** @type {boolean} */ isDraft) => {
    box.classList.toggle("draft", isDraft);
    fields.forEach((field, index) => (field.placeholder = String(filled()?.[index] ?? "auto")));
  };
  const fields = labels.map((label, index) => {
    const field = numberField(range, isWhole, numbers[index], (number, phase) => {
      report(phase === "invalid" ? number : "", "invalid");
      if (phase === "invalid") return;
      numbers[index] = number;
      show(true);
    });
    return Object.assign(field, { ariaLabel: label });
  });
  const finish = () => {
    if (!box.matches(".draft") || fields.some((field) => field.ariaInvalid)) return;
    if (filled()?.includes(null)) return report(`It is written once it has ${labels.join(" and ")}.`, "invalid");
    show(false);
    report(filled(), "reshaped");
  };
  const lines = fields.map((field, index) => line(make("span", { className: "dim" }, labels[index]), field));
  const box = make("div", { className: "stack sides" }, ...lines);
  box.addEventListener("focusout", ({ relatedTarget }) => {
    if (!fields.some((field) => field === relatedTarget) && document.hasFocus()) finish();
  });
  box.onkeydown = ({ key, target }) => {
    const index = fields.findIndex((field) => field === target);
    const next = fields[index].value && !fields[index].ariaInvalid && fields.slice(index).find((field) => !field.value);
    if (key === "Enter" && next) next.focus();
    else if (key === "Enter") finish();
    if (key !== "Escape") return;
    numbers = [...start];
    fields.forEach((field, index) => setText(field, String(numbers[index] ?? "")));
    show(false);
  };
  return box;
}

/**
 * @param {Bounds} bounds
 * @param {boolean} isWhole
 * @param {number | null} value
 * @param {Report} report
 */
export function slider(bounds, isWhole, value, report) {
  const [least, greatest] = bounds.slider;
  const step = isWhole ? 1 : Number(`1e${Math.floor(Math.log10((greatest - least) / 50 || 1))}`);
  const start = value ?? (least + greatest) / 2;
  // A slider counts its steps from its start, so that must be a round number.
  const first = Number((Math.ceil(Math.min(least, start) / step - 1e-9) * step).toPrecision(9));
  const [min, max] = [first, Math.max(greatest, start)].map(String);
  const range = make("input", { type: "range", min, max, step: String(step), value: String(start) });
  const field = numberField(bounds.range, isWhole, value, (number, phase) => {
    if (phase === "final") range.value = number;
    report(number, phase);
  });
  const read = () => {
    setText(field, range.value);
    return range.valueAsNumber;
  };
  track(range, read, report);
  return greatest - least > WIDEST_SLIDER ? line(field) : line(range, field);
}

/**
 * @param {boolean | null} value
 * @param {Report} report
 */
export function toggle(value, report) {
  const box = make("input", { type: "checkbox", checked: value === true, indeterminate: value === null });
  box.onchange = () => report(box.checked, "reshaped");
  return line(box, make("span", { className: "dim" }, value === null ? "auto" : ""));
}

/**
 * The manifest takes a word in any letter case, with or without its hyphens.
 * @param {string} word
 */
export function squashed(word) {
  return word.toLowerCase().replace(/[-_ ]/g, "");
}

/**
 * @param {string[]} words
 * @param {string | null} value
 * @param {Report} report
 */
export function choice(words, value, report) {
  const chosen = words.find((word) => squashed(word) === squashed(value ?? ""));
  const options = words.map((word) => make("option", { selected: word === chosen }, word));
  if (!chosen) options.unshift(make("option", { selected: true, disabled: true }, value ?? "auto"));
  const select = make("select", { onchange: () => report(select.value, "final") }, ...options);
  return line(select);
}

/**
 * @param {string | null} value
 * @param {Report} report
 */
export function text(value, report) {
  return line(textField(String(value ?? ""), (text) => report(text || null, "reshaped"), report));
}

/**
 * Controls for the items of a list, each of which reports the whole list.
 * @template Item
 * @param {Item[]} items It is kept up to date.
 * @param {(item: Item, report: Report, index: number) => HTMLElement} control
 * @param {Report} report
 */
export function stack(items, control, report) {
  const controls = items.map((item, index) => {
    /** @type {Report} */
    const reportItem = (value, phase) => {
      if (phase === "invalid") return report(value, phase);
      items[index] = value ?? items[index];
      report([...items], phase);
    };
    return control(item, reportItem, index);
  });
  return make("div", { className: "stack" }, ...controls);
}
