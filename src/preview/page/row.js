// One key of a step or a table: its control, and what the manifest is believed to say.

import { controlFor } from "./controls.js";
import { isSame, make, refill, smallButton } from "./dom.js";
import { isHalfTyped } from "./fields.js";
import { keyframeControls, keyframeOf, toggled } from "./keyframes.js";

/** @import { Field } from "./api.js" */
/** @import { Report } from "./fields.js" */
/** @typedef {{ key: string[], was: unknown, value: unknown }} Edit */

/**
 * @typedef {object} Table
 * @property {(edit: Edit) => void} tryOut Called while a control is dragged.
 * @property {(edit: Edit) => Promise<string | null>} write Called when it is let go. Gives the reason for a refusal.
 */

export class Row {
  element = make("div", { className: "param" });
  isDragging = false;
  #message = make("p", { className: "message", role: "alert" });
  #table;
  /** The latest word on the manifest. */
  #field;
  /** @type {{ written: any, default: any }} What the controls show, which lags while one is in use. */
  #shown;

  /**
   * @param {Field} field
   * @param {Table} table
   */
  constructor(field, table) {
    this.#table = table;
    this.#shown = this.#field = field;
    this.element.dataset.name = field.name;
    this.element.addEventListener("focusout", () => setTimeout(() => this.update(this.#field)));
    this.#draw();
  }

  get field() {
    return this.#field;
  }

  /** @returns {any} */
  get value() {
    return this.#shown.written ?? this.#shown.default;
  }

  /**
   * A control that is in use keeps the value that it started from, so that the server sees the clash.
   * @param {Field} field
   */
  update(field) {
    this.#field = field;
    const isTyping = this.element.contains(document.activeElement) && isHalfTyped(document.activeElement);
    const isShown = isSame(field.written, this.#shown.written) && isSame(field.default, this.#shown.default);
    if (this.isDragging || isTyping || isShown) return;
    this.#shown = field;
    this.#draw();
  }

  /** @type {Report} */
  report = (value, phase) => {
    this.#message.textContent = phase === "invalid" ? value : "";
    if (phase === "invalid") return;
    const edit = { key: this.#field.key, was: this.#shown.written, value };
    this.isDragging = phase === "dragging";
    if (this.isDragging) return this.#table.tryOut(edit);
    const before = this.#field;
    const hoped = (this.#shown = this.#field = { ...before, written: value });
    this.element.classList.toggle("written", value !== null);
    this.#table.write(edit).then((refusal) => {
      if (!refusal) return;
      this.#message.textContent = refusal;
      if (this.#field === hoped) this.update(before);
    });
    // By then a Tab has reached the control that is to keep the focus.
    if (phase === "reshaped") setTimeout(() => this.#draw());
  };

  #draw() {
    const { name, description, kind, movable } = this.#field;
    const keyframe = movable ? keyframeOf(this.value) : null;
    const reset = smallButton("↺", "Back to the default", () => this.report(null, "reshaped"));
    reset.classList.add("reset");
    const tools = make("div", { className: "tools" }, ...(movable ? [this.#keyframeButton(!!keyframe)] : []), reset);
    const control = keyframe ? make("span") : controlFor(kind, this.value, this.report);
    const isWhole = control.classList.contains("whole");
    const rest = keyframe ? keyframeControls(kind, keyframe, this.report) : isWhole ? [control] : [];
    const label = make("span", { className: "label", title: `${name}: ${description}` }, name);
    this.element.classList.toggle("written", this.#shown.written !== null);
    refill(this.element, label, isWhole ? make("span") : control, tools, ...rest, this.#message);
    for (const input of this.element.querySelectorAll("input, select")) input.ariaLabel ??= name;
  }

  /** @param {boolean} isKeyframe */
  #keyframeButton(isKeyframe) {
    const next = () => toggled(this.#field, this.#shown.written);
    const toggle = () => next() === undefined || this.report(next(), "reshaped");
    const button = smallButton(isKeyframe ? "◆" : "◇", "Change over time", toggle);
    button.classList.add("keyframe");
    return Object.assign(button, { ariaPressed: String(isKeyframe) });
  }
}
