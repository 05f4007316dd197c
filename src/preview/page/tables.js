// Controls for values that hold tables: picture formats, attachments and animations.

import { line, make, smallButton } from "./dom.js";
import { squashed, text, textField } from "./fields.js";
import { nameMenu } from "./names.js";

/** @import { Report } from "./fields.js" */
/** @import { Control, Declared } from "./protocol.js" */
/** @typedef {(control: Control, value: any, report: Report) => HTMLElement} ControlFor */

/**
 * @param {Declared[]} fields
 * @param {Record<string, unknown>} values
 * @param {Report} report
 * @param {ControlFor} controlFor
 */
function table(fields, values, report, controlFor) {
  const rows = fields.map(({ name, description, control: kind, default: usual }) => {
    const control = controlFor(kind, values[name] ?? usual, (value, phase) => {
      if (phase === "invalid") return report(value, phase);
      values = { ...values, [name]: value };
      if (value === null) delete values[name];
      report(values, phase);
    });
    for (const input of control.querySelectorAll("input, select")) input.ariaLabel ??= name;
    return line(make("span", { className: "dim key", title: description }, name), control);
  });
  return make("div", { className: "stack table" }, ...rows);
}

/**
 * A new table is written once it has its first `required` keys. One with only its first key is written as that word.
 * With `options`, that word decides which other keys it has.
 * @param {Control & { type: "list" }} kind
 * @param {any} value
 * @param {Report} report
 * @param {ControlFor} controlFor
 */
export function tableList({ fields, required, options }, value, report, controlFor) {
  const items = [value ?? []].flat();
  const first = fields[0].name;
  const fieldsFor = (/** @type {string | undefined} */ word) => {
    const own = options?.[squashed(word ?? "").replace("jpg", "jpeg")];
    return fields.filter(({ name }) => !options || name === first || own?.includes(name));
  };
  const control = (/** @type {any} */ item, /** @type {number} */ index) => {
    const start = typeof item === "object" ? item : { [first]: item };
    /** @type {Report} */
    const reportTable = (values, phase) => {
      if (phase === "invalid") return report(values, phase);
      if (fields.slice(0, required).some(({ name }) => !(name in values))) return;
      const isNew = index >= items.length || values[first] !== start[first];
      const names = fieldsFor(values[first]).map(({ name }) => name);
      const kept = Object.entries(values).filter(([name]) => names.includes(name));
      items[Math.min(index, items.length)] = kept.length === 1 ? values[first] : Object.fromEntries(kept);
      report([...items], isNew && phase === "final" ? "reshaped" : phase);
    };
    const remove = smallButton("×", "Remove", () => report(items.toSpliced(index, 1), "reshaped"));
    return line(table(fieldsFor(start[first]), start, reportTable, controlFor), remove);
  };
  const add = smallButton("+", "Add", () => {
    const draft = control({}, items.length);
    add.replaceWith(draft);
    /** @type {HTMLElement | null} */ (draft.querySelector("input, select"))?.focus();
  });
  return make("div", { className: "stack whole" }, ...items.map(control), add);
}

/**
 * @param {Declared[]} fields
 * @param {Record<string, any>} tables
 * @param {Report} report
 * @param {ControlFor} controlFor
 */
export function namedTables(fields, tables, report, controlFor) {
  const controls = Object.entries(tables).map(([name, values]) => {
    /** @type {Report} */
    const reportTable = (value, phase) =>
      report(phase === "invalid" ? value : (tables = { ...tables, [name]: value }), phase);
    const remove = smallButton("×", `Remove ${name}`, () => report(without(tables, name), "reshaped"));
    const body = table(fields, values, reportTable, controlFor);
    return line(make("details", {}, make("summary", {}, name), body), remove);
  });
  const take = (/** @type {string} */ name) => {
    if (Object.hasOwn(tables, name)) throw new Error(`There is already one called ${name}.`);
    if (name) report({ ...tables, [name]: { [fields[0].name]: [0] } }, "reshaped");
  };
  const add = Object.assign(textField("", take, report), { placeholder: "a new one's name" });
  return make("div", { className: "stack whole" }, ...controls, line(add));
}

/**
 * Paths by globs of materials. A new one is written once it has both.
 * @param {Record<string, string>} paths
 * @param {Report} report
 */
export function pictures(paths, report) {
  const row = (/** @type {string} */ glob) => {
    /** @type {Report} */
    const reportPath = (path, phase) =>
      report(phase === "invalid" ? path : path ? { ...paths, [glob]: path } : without(paths, glob), phase);
    const field = text(paths[glob] ?? null, reportPath);
    field.querySelector("input")?.setAttribute("placeholder", "a picture's path");
    const remove = smallButton("×", `Remove ${glob}`, () => report(without(paths, glob), "reshaped"));
    return line(make("span", { className: "dim" }, glob), field, remove);
  };
  const start = (/** @type {string} */ glob) => {
    if (!glob) return;
    const draft = row(glob);
    adder.before(draft);
    draft.querySelector("input")?.focus();
    adder.hidden = true;
  };
  const field = Object.assign(textField("", start, report), { placeholder: "a material, or a glob" });
  const adder = line(field, ...nameMenu("materials", start));
  return make("div", { className: "stack whole" }, ...Object.keys(paths).map(row), adder);
}

/**
 * Null if nothing is left.
 * @param {Record<string, unknown>} tables
 * @param {string} name
 */
export function without(tables, name) {
  const others = Object.entries(tables).filter(([other]) => other !== name);
  return others.length ? Object.fromEntries(others) : null;
}
