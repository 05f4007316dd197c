// The list of targets and inputs. Only the rows in sight exist, so thousands cost no more than ten.

import { clamp, find, make } from "./dom.js";

/** @import { Selection } from "./api.js" */
/** @import { Input, Target } from "./protocol.js" */

const ROW_HEIGHT = 26;
/** Names that are too long lose letters before this many at their end, which is where most differ. */
const TAIL_LETTERS = 16;

export class Sidebar {
  #list = find("list", HTMLElement);
  #box = find("rows", HTMLElement);
  #filter = find("filter", HTMLInputElement);
  /** @type {Set<string>} */
  #folded = new Set();
  /** @type {Target[]} */
  #targets = [];
  /** @type {Selection[]} */
  #rows = [];
  /** @type {Selection | null} */
  #selection = null;
  #select;

  /** @param {(selection: Selection) => void} select */
  constructor(select) {
    this.#select = select;
    this.#filter.oninput = () => this.#arrange();
    this.#list.onscroll = () => this.#draw();
    this.#list.onkeydown = this.#filter.onkeydown = (event) => this.#step(event);
    new ResizeObserver(() => this.#draw()).observe(this.#list);
  }

  /**
   * @param {Target[]} targets
   * @param {Selection | null} selection
   */
  show(targets, selection) {
    this.#targets = targets;
    this.#selection = selection;
    this.#arrange();
  }

  /** Scrolls the selected row into sight. */
  reveal() {
    const index = this.#rows.findIndex((row) => this.#isSelected(row));
    if (index < 0) return;
    const top = index * ROW_HEIGHT;
    this.#list.scrollTop = clamp(this.#list.scrollTop, top + ROW_HEIGHT - this.#list.clientHeight, top);
  }

  #arrange() {
    const words = plain(this.#filter.value)
      .split(/[\s_-]+/)
      .filter(Boolean);
    this.#rows = this.#targets.flatMap((target) => {
      const inputs = target.inputs.filter((input) => {
        const text = words.length ? plain(`${target.name}/${input.name} ${input.path}`) : "";
        return words.every((word) => text.includes(word));
      });
      if (words.length && !inputs.length) return [];
      const shown = this.#folded.has(target.name) && !words.length ? [] : inputs;
      return [null, ...shown].map((input) => ({ target, input }));
    });
    const isFruitless = words.length && !this.#rows.length;
    find("nothing", HTMLElement).textContent = isFruitless ? `No input matches “${this.#filter.value.trim()}”.` : "";
    this.#box.style.height = `${this.#rows.length * ROW_HEIGHT}px`;
    this.#draw();
  }

  #draw() {
    const first = Math.max(0, Math.floor(this.#list.scrollTop / ROW_HEIGHT) - 10);
    const rows = this.#rows.slice(first, first + this.#list.clientHeight / ROW_HEIGHT + 20);
    const elements = rows.map((row, offset) => {
      const element = row.input ? inputRow(row.input) : this.#targetRow(row.target);
      element.role = "treeitem";
      element.ariaSelected = String(this.#isSelected(row));
      element.onclick = () => this.#select(row);
      Object.assign(element.style, { top: `${(first + offset) * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` });
      return element;
    });
    this.#box.replaceChildren(...elements);
  }

  /** @param {Target} target */
  #targetRow(target) {
    const failed = target.inputs.filter((input) => input.error).length;
    const fold = make("span", { className: "fold" });
    fold.onclick = (event) => {
      event.stopPropagation();
      if (!this.#folded.delete(target.name)) this.#folded.add(target.name);
      this.#arrange();
    };
    return make(
      "div",
      { className: `row target ${failed ? "failed" : ""}`, ariaExpanded: String(!this.#folded.has(target.name)) },
      fold,
      make("span", { className: "name" }, target.name),
      make("span", { className: "dim" }, failed ? `${failed} failed` : `${target.kind} · ${target.inputs.length}`),
    );
  }

  /** @param {Selection} row */
  #isSelected(row) {
    return row.target === this.#selection?.target && row.input === this.#selection.input;
  }

  /** @param {KeyboardEvent} event */
  #step(event) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = this.#rows.filter((row) => row.input || row.target.kind === "atlas");
    const next = stops[stops.findIndex((row) => this.#isSelected(row)) + step];
    if (next) this.#select(next);
  }
}

/**
 * Without capitals or accents.
 * @param {string} text
 */
function plain(text) {
  return text
    .normalize("NFD")
    .replace(/\p{Mn}/gu, "")
    .toLowerCase()
    .replaceAll("\\", "/");
}

/** @param {Input} input */
function inputRow(input) {
  const state = input.error ? "failed" : input.is_baked ? "baked" : "cached";
  const cut = [...input.name].slice(0, -TAIL_LETTERS).join("").length;
  return make(
    "div",
    { className: `row ${state}`, title: `${input.path}: ${state === "cached" ? "unchanged" : state}` },
    make("span", { className: "dot" }),
    make(
      "span",
      { className: "name" },
      ...[input.name.slice(0, cut), input.name.slice(cut)].map((part) => make("span", {}, part)),
    ),
  );
}
