// The panel: the picked input's steps and settings.

import { chooseEffect, chooseVariant } from "./dialogs.js";
import { arrange, find, isSame, make } from "./dom.js";
import { Group, itemsOf, listChange } from "./group.js";

/** @import { Change, Job, Panel, Recipe, Refusal, Slot, StepPlace } from "./protocol.js" */

/**
 * @typedef {object} Editor
 * @property {(variant: string) => void} reveal Called when a variant's control is used.
 * @property {(change: Change) => void} tryOut Called while a control is dragged.
 * @property {(change: Change) => void} write
 * @property {(step: StepPlace | null) => void} showSelected Shows where a step acts, or the result again.
 * @property {(take: (color: string) => void) => void} pickColor
 */

export class Inspector {
  #box = find("steps", HTMLElement);
  /** @type {Group[]} */
  #groups = [];
  /** @type {Map<string, HTMLElement>} */
  #adders = new Map();
  /** @type {Panel | null} */
  panel = null;
  /** @type {HTMLElement | undefined} What had the focus when the controls were greyed out. */
  #focused;
  /** @type {Group | undefined} The step whose selection is on show. */
  #selecting;
  /** @type {string | undefined} A variant that was just added, to scroll to. */
  #added;
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  get isDragging() {
    return this.#groups.some((group) => group.rows.some((row) => row.isDragging));
  }

  /**
   * The row in which a setting for the picked input belongs. Numbered files share theirs, unless one has its own.
   * @param {string} name
   */
  own(name) {
    const rows = ["series", "input", "entry"].flatMap((role) =>
      this.#groups
        .filter((group) => group.section.role === role)
        .flatMap((group) => group.rows.filter((row) => row.name === name)),
    );
    return rows.find((row) => !row.field.overridden_by) ?? rows[0];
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
    this.#select(undefined);
  }

  /**
   * Each step keeps its controls wherever it has moved, so that the one in use stays in use.
   * @param {Panel} panel
   */
  show(panel) {
    const unused = new Set(this.#groups);
    this.#groups = panel.sections.map((section) => {
      const group =
        [...unused].find((group) => group.continuesAs(section)) ??
        new Group(section, this.#editor, (group) => this.#select(group));
      unused.delete(group);
      group.update(section, panel.seen);
      return group;
    });
    [this.panel, this.#box.inert] = [panel, false];
    const elements = (/** @type {(group: Group) => unknown} */ isWanted) =>
      this.#groups.filter(isWanted).map((group) => group.element);
    const recipes = panel.recipes.flatMap((recipe) => [
      ...elements(
        ({ section: { variant, step } }) =>
          variant === recipe.variant && (variant || step?.is_runtime === recipe.is_runtime),
      ),
      this.#stepAdder(recipe),
    ]);
    const variants = panel.variants.length ? [this.#variantAdder(panel.variants)] : [];
    arrange(this.#box, [
      ...recipes,
      ...variants,
      ...elements(({ section }) => !section.variant && !section.step && section.fields.length),
    ]);
    if (document.activeElement === document.body) this.#focused?.focus({ preventScroll: true });
    this.#focused = undefined;
    const added = this.#groups.find(({ section }) => section.variant === this.#added);
    if (added) [added.element.open, this.#added] = [true, undefined];
    added?.element.scrollIntoView();
    this.#select(this.#groups.find((group) => group === this.#selecting));
  }

  /**
   * Marks the rows whose edits wait, or were refused.
   * @param {Job[]} waiting
   * @param {Refusal[]} refusals
   */
  mark(waiting, refusals) {
    for (const { section, rows } of this.#groups) {
      for (const row of rows) {
        const isOwn = (/** @type {Job} */ { at, file, key }) =>
          isSame([at, file, key], [section.at, section.file, row.field.key]);
        row.mark(waiting.some(isOwn), refusals.findLast(({ job }) => isOwn(job))?.reason ?? "");
      }
    }
  }

  /** @param {Group | undefined} selecting */
  #select(selecting) {
    this.#selecting = selecting;
    for (const group of this.#groups) group.isSelecting = group === selecting;
    const { variant, step } = selecting?.section ?? {};
    this.#editor.showSelected(step ? { variant, step: step.index } : null);
  }

  /**
   * A button for each of `slots`. They are kept while their labels stand, so that they keep the focus.
   * @param {string} action
   * @param {string[]} reaches
   * @param {(index: number, title: string) => void} choose
   */
  #adder(action, reaches, choose) {
    const key = JSON.stringify([action, reaches]);
    const buttons = reaches.map((reach, index) => {
      const title = `${action} to ${reach}`;
      return make("button", { title, ariaLabel: title, onclick: () => choose(index, title) }, reach);
    });
    const label = make("span", { className: "dim" }, `${action} to`);
    const adder = this.#adders.get(key) ?? make("div", { className: "adder" }, label, ...buttons);
    this.#adders.set(key, adder);
    return adder;
  }

  /** @param {Recipe} recipe */
  #stepAdder({ variant, is_runtime, lists }) {
    const reaches = lists.map((list) => (variant ? `@${variant}` : list.reach));
    const effects = () => this.panel?.effects.filter((effect) => effect.is_runtime || !is_runtime) ?? [];
    return this.#adder(is_runtime ? "Add a runtime step" : "Add a step", reaches, (index, title) =>
      chooseEffect(title, effects(), !is_runtime, (step) => {
        const isSameRecipe = (/** @type {Recipe} */ other) => other.variant === variant && other.is_runtime === is_runtime;
        const list = this.panel?.recipes.find(isSameRecipe)?.lists[index];
        if (variant) this.#editor.reveal(variant);
        if (list) this.#editor.write(listChange(list, [...itemsOf(list), step], this.panel?.seen));
      }),
    );
  }

  /** @param {Slot[]} tables */
  #variantAdder(tables) {
    const reaches = tables.map((table) => table.reach);
    const adder = this.#adder("Add a variant", reaches, (index, title) => {
      const taken = this.panel?.recipes.flatMap((recipe) => recipe.variant ?? []) ?? [];
      chooseVariant(title, taken, (name, value) => {
        const { at, file, key } = this.panel?.variants[index] ?? tables[index];
        this.#added = name.normalize();
        this.#editor.reveal(name);
        this.#editor.write({ at, file, key: [...key, name], was: null, value, seen: this.panel?.seen });
      });
    });
    adder.classList.add("apart");
    return adder;
  }
}
