// One section of the panel: a step, a variant or a table of settings.

import { isSame, line, make, smallButton } from "./dom.js";
import { Row } from "./row.js";

/** @import { Editor } from "./inspector.js" */
/** @import { Change, Section, Slot } from "./protocol.js" */
/** @import { Edit } from "./row.js" */

/** @type {Set<string>} The settings that the artist has opened. */
const opened = new Set();

/** @param {Slot} list */
export function itemsOf({ written, inherited }) {
  return [written ?? inherited ?? []].flat();
}

/**
 * A list that comes to what it inherits is removed.
 * @param {Slot} list
 * @param {unknown[]} items
 * @param {unknown} seen
 * @returns {Change}
 */
export function listChange({ at, file, key, written, inherited }, items, seen) {
  const isInherited = inherited !== null && isSame(items, [inherited].flat());
  return { at, file, key, was: written, value: isInherited ? null : items, seen };
}

export class Group {
  #reach = make("span", { className: "reach" });
  #place = make("span", { className: "dim" });
  #moves = [-1, 1].map((way) =>
    smallButton(way < 0 ? "↑" : "↓", way < 0 ? "Move up" : "Move down", () => this.#move(way)),
  );
  /** @type {Map<string, HTMLElement>} For a step's `where` and `except`, where each says how much it sets. */
  #counts = new Map();
  /** @type {HTMLElement[]} */
  #showButtons = [];
  /** @type {unknown} The manifest in which the section has its address. */
  #seen = null;
  #editor;
  #select;

  /**
   * @param {Section} section
   * @param {Editor} editor
   * @param {(group: Group | undefined) => void} select Shows where its step acts.
   */
  constructor(section, editor, select) {
    this.section = section;
    this.#editor = editor;
    this.#select = select;
    const change = (/** @type {Edit} */ edit) => {
      const { at, file, variant } = this.section;
      if (variant) editor.reveal(variant);
      return { ...edit, at, file, seen: this.#seen };
    };
    this.rows = section.fields.map(
      (field) =>
        new Row(field, { tryOut: (edit) => editor.tryOut(change(edit)), write: (edit) => editor.write(change(edit)) }),
    );
    const { role, title, description, step } = section;
    const summary = make("summary", { title: description }, make("h3", {}, title), this.#reach, this.#place);
    if (step)
      summary.append(
        ...this.#moves,
        smallButton("×", "Remove this step", () => this.#remove()),
      );
    if (role === "variant") summary.append(smallButton("×", "Remove this variant", () => this.#removeWhole()));

    const name = `${title} ${role === "table" ? section.reach : ""}`;
    const open = !!step || opened.has(name);
    const className = step ? "step" : `settings ${role}`;
    this.element = make("details", { className, open }, summary, ...this.#body());
    this.element.ontoggle = () => (this.element.open ? opened.add(name) : opened.delete(name));
    if (section.variant) this.element.dataset.variant = section.variant;
    if (step?.is_broken)
      this.element.append(make("p", { className: "dim" }, "Its controls come back when the shader compiles."));
    if (role === "target")
      this.element.append(make("button", { onclick: () => this.#removeWhole() }, "Remove this target and its outputs"));
  }

  /** A step's selectors are folded away, under the names of their tables. */
  #body() {
    const tableOf = (/** @type {Row} */ { field }) => (this.section.step && field.key.length > 1 ? field.key[0] : "");
    const rowsOf = (/** @type {string} */ table) => this.rows.filter((row) => tableOf(row) === table);
    const tables = [...new Set(this.rows.map(tableOf))].filter(Boolean).map((table) => {
      const [rows, count] = [rowsOf(table), make("span", { className: "dim" })];
      this.#counts.set(table, count);
      const show = make("button", {}, "Show the selection");
      show.onclick = () => this.#select(show.ariaPressed === "true" ? undefined : this);
      this.#showButtons.push(show);
      const pick = make("button", { onclick: () => this.#pick(rows) }, "Pick a colour");
      const open = rows.some((row) => row.field.written !== null);
      const body = [make("summary", {}, table, count), line(pick, show), ...rows.map((row) => row.element)];
      return make("details", { className: `selectors ${table}`, open }, ...body);
    });
    return [...rowsOf("").map((row) => row.element), ...tables];
  }

  /** @param {Row[]} rows */
  #pick(rows) {
    const row = rows.find((row) => row.name === "colors");
    this.#editor.pickColor((color) => {
      const colors = [row?.field.written ?? []].flat().filter((other) => other !== color && !other.includes("."));
      row?.report([...colors, color], "reshaped");
      this.#select(this);
    });
  }

  /** @param {boolean} isSelecting */
  set isSelecting(isSelecting) {
    for (const button of this.#showButtons) button.ariaPressed = String(isSelecting);
  }

  /** @param {Section} next */
  continuesAs(next) {
    const shape = (/** @type {Section} */ { role, title, variant, file, fields }) => [
      [role, title, variant, file],
      fields.map(({ declared: { name, description, control }, is_movable }) => [
        name,
        description,
        control,
        is_movable,
      ]),
    ];
    return (!next.step || isSame(next.former, this.section.at)) && isSame(shape(next), shape(this.section));
  }

  /**
   * @param {Section} section
   * @param {unknown} seen
   */
  update(section, seen) {
    [this.section, this.#seen] = [section, seen];
    section.fields.forEach((field, index) => this.rows[index].update(field));
    const { role, reach, step, fields } = section;
    const countOf = (/** @type {Section["fields"]} */ fields) => {
      const count = fields.filter((field) => field.written !== null).length;
      return count ? `${count} set` : "";
    };
    Object.assign(this.#reach, { textContent: role === "input" ? "" : reach, title: `A change here reaches ${reach}` });
    this.#place.textContent = step ? `line ${step.line}` : countOf(fields);
    for (const [table, count] of this.#counts)
      count.textContent = countOf(fields.filter(({ key }) => key[0] === table));
    // Disabling it outright would take the focus from it.
    this.#moves.forEach((button, index) => (button.ariaDisabled = String(!this.#room(2 * index - 1))));
  }

  /**
   * The innermost list in which the step, or the named recipe that it lies in, can move that way.
   * @param {number} way
   */
  #room(way) {
    return this.section.step?.lists.find(({ list, index }) => itemsOf(list)[index + way] !== undefined);
  }

  /** @param {number} way */
  #move(way) {
    const { list, index = 0 } = this.#room(way) ?? {};
    if (!list) return;
    const items = itemsOf(list);
    this.#editor.write(
      listChange(list, items.with(index, items[index + way]).with(index + way, items[index]), this.#seen),
    );
  }

  #remove() {
    const [{ list, index }] = this.section.step?.lists ?? [];
    /** @type {HTMLElement | null | undefined} */ (
      this.element.nextElementSibling?.querySelector("summary, button")
    )?.focus();
    this.#editor.write(listChange(list, itemsOf(list).toSpliced(index, 1), this.#seen));
  }

  #removeWhole() {
    if (!this.section.whole) return;
    const { at, file, key, written } = this.section.whole;
    this.#editor.write({ at, file, key, was: written, value: null, seen: this.#seen });
  }
}
