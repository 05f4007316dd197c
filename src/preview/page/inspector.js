// The panel: the picked input's steps and settings.

import { arrange, find, isSame, make, smallButton } from "./dom.js";
import { chooseEffect } from "./effects.js";
import { Row } from "./row.js";

/** @import { Change, List, Panel, Section } from "./api.js" */
/** @import { Edit } from "./row.js" */

/**
 * @typedef {object} Editor
 * @property {(variant: string) => void} reveal Called when a variant's control is used.
 * @property {(change: Change) => void} tryOut Called while a control is dragged.
 * @property {(change: Change) => Promise<string | null>} write Gives the reason for a refusal.
 * @property {(text: string) => void} notify
 */

/** @type {Set<string>} The titles of the settings that the artist has opened. */
const opened = new Set();

export class Inspector {
  #box = find("steps", HTMLElement);
  /** @type {Group[]} */
  #groups = [];
  /** @type {Map<string | null, HTMLElement>} */
  #adders = new Map();
  /** @type {Panel | null} */
  panel = null;
  /** @type {HTMLElement | undefined} What had the focus when the controls were greyed out. */
  #focused;
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  get isDragging() {
    return this.#groups.some((group) => group.rows.some((row) => row.isDragging));
  }

  /**
   * One of the picked input's own settings.
   * @param {string} name
   */
  own(name) {
    return this.#groups.find((group) => group.section.own)?.rows.find((row) => row.field.name === name);
  }

  /** Greys the controls out while the manifest cannot be read. */
  freeze() {
    // An editor's save can be read half written, which must not cost the artist their place.
    if (this.#box.contains(document.activeElement)) this.#focused = /** @type {HTMLElement} */ (document.activeElement);
    this.#box.inert = true;
  }

  /** @param {string} text Shown in place of any controls. */
  say(text) {
    [this.#groups, this.panel, this.#box.inert] = [[], null, false];
    this.#box.replaceChildren(make("p", { className: "dim" }, text));
  }

  /**
   * Each step keeps its controls wherever it has moved, so that the one in use stays in use.
   * @param {Panel} panel
   */
  show(panel) {
    const unused = new Set(this.#groups);
    this.#groups = panel.sections.map((section) => {
      const group = [...unused].find((group) => group.continuesAs(section)) ?? new Group(section, this.#editor);
      unused.delete(group);
      group.update(section, panel.seen);
      return group;
    });
    [this.panel, this.#box.inert] = [panel, false];
    const of = (/** @type {string | null | undefined} */ variant) =>
      this.#groups.filter((group) => group.section.variant === variant).map((group) => group.element);
    const recipes = panel.recipes.flatMap(({ variant }) => [...of(variant), this.#adder(variant)]);
    arrange(this.#box, [...recipes, ...of(undefined)]);
    if (document.activeElement === document.body) this.#focused?.focus({ preventScroll: true });
    this.#focused = undefined;
  }

  /** @param {string | null} variant */
  #adder(variant) {
    const add = (/** @type {object} */ step) => {
      const list = this.panel?.recipes.find((recipe) => recipe.variant === variant);
      if (list) writeList(this.#editor, list, [...itemsOf(list), step], this.panel?.seen);
    };
    const onclick = () => chooseEffect(this.panel?.effects ?? [], add);
    const button = make("button", { className: "add", onclick }, variant ? `Add a step to @${variant}` : "Add a step");
    const adder = this.#adders.get(variant) ?? make("div", { className: "adder" }, button);
    this.#adders.set(variant, adder);
    return adder;
  }
}

/** @param {List} list */
function itemsOf({ written }) {
  return [written ?? []].flat();
}

/**
 * @param {Editor} editor
 * @param {List} list
 * @param {unknown[]} value
 * @param {unknown} seen
 */
async function writeList(editor, { at, key, written }, value, seen) {
  const refusal = await editor.write({ at, key, was: written, value, seen });
  if (refusal) editor.notify(refusal);
}

/** A section on the page. */
class Group {
  #place = make("span", { className: "dim" });
  #moves = [-1, 1].map((way) =>
    smallButton(way < 0 ? "↑" : "↓", way < 0 ? "Move up" : "Move down", () => this.#move(way)),
  );
  /** @type {unknown} The manifest in which the section has its address. */
  #seen = null;
  #editor;

  /**
   * @param {Section} section
   * @param {Editor} editor
   */
  constructor(section, editor) {
    this.section = section;
    this.#editor = editor;
    const change = (/** @type {Edit} */ edit) => {
      const { at, file, variant } = this.section;
      if (variant) editor.reveal(variant);
      return { ...edit, at, file, seen: this.#seen };
    };
    this.rows = section.fields.map(
      (field) =>
        new Row(field, { tryOut: (edit) => editor.tryOut(change(edit)), write: (edit) => editor.write(change(edit)) }),
    );
    const { title, description = "", variant, lists, broken } = section;
    const summary = make("summary", { title: description }, make("h3", {}, title));
    if (variant) summary.append(make("span", { className: "variant" }, `@${variant}`));
    summary.append(this.#place);
    if (lists)
      summary.append(
        ...this.#moves,
        smallButton("×", "Remove this step", () => this.#remove()),
      );
    const className = lists ? "step" : "settings";
    const open = !!lists || opened.has(title);
    this.element = make("details", { className, open }, summary, ...this.rows.map((row) => row.element));
    this.element.ontoggle = () => (this.element.open ? opened.add(title) : opened.delete(title));
    if (broken)
      this.element.append(make("p", { className: "dim" }, "Its controls come back when the shader compiles."));
  }

  /** @param {Section} next */
  continuesAs(next) {
    const shape = (/** @type {Section} */ { title, variant, fields }) => [
      [title, variant],
      fields.map(({ name, description, kind, movable }) => [name, description, kind, movable]),
    ];
    return (!next.lists || isSame(next.former, this.section.at)) && isSame(shape(next), shape(this.section));
  }

  /**
   * @param {Section} section
   * @param {unknown} seen
   */
  update(section, seen) {
    [this.section, this.#seen] = [section, seen];
    section.fields.forEach((field, index) => this.rows[index].update(field));
    const { at, line, lists, fields } = section;
    const count = fields.filter((field) => field.written !== null).length;
    const recipe = at[0] === "recipes" ? `recipe ${at[1]} · ` : "";
    this.#place.textContent = lists ? `${recipe}line ${line}` : count ? `${count} set` : "";
    // Disabling it outright would take the focus from it.
    this.#moves.forEach((button, index) => (button.ariaDisabled = String(!this.#room(2 * index - 1))));
  }

  /**
   * The innermost list in which the step, or the named recipe that it lies in, can move that way.
   * @param {number} way
   */
  #room(way) {
    return this.section.lists?.find((list) => itemsOf(list)[list.index + way] !== undefined);
  }

  /** @param {number} way */
  #move(way) {
    const list = this.#room(way);
    if (!list) return;
    const [items, { index }] = [itemsOf(list), list];
    writeList(this.#editor, list, items.with(index, items[index + way]).with(index + way, items[index]), this.#seen);
  }

  #remove() {
    const [list] = this.section.lists ?? [];
    /** @type {HTMLElement | null | undefined} */ (
      this.element.nextElementSibling?.querySelector("summary, button")
    )?.focus();
    writeList(this.#editor, list, itemsOf(list).toSpliced(list.index, 1), this.#seen);
  }
}
