// One key of a step or a table: its control, and what the manifest is believed to say.

import { controlFor } from "./controls.js";
import { isSame, make, refill, smallButton } from "./dom.js";
import { isHalfTyped } from "./fields.js";
import { keyframeControls, keyframeOf, toggled } from "./keyframes.js";

/** @import { Report } from "./fields.js" */
/** @import { Field } from "./protocol.js" */
/** @typedef {{ key: string[], was: unknown, value: unknown }} Edit */

/**
 * @typedef {object} Table
 * @property {(edit: Edit) => void} tryOut Called while a control is dragged.
 * @property {(edit: Edit) => void} write Called when it is let go.
 */

export class Row {
  element = make("div", { className: "param" });
  isDragging = false;
  #message = make("p", { className: "message", role: "alert" });
  #note = make("p", { className: "note" });
  /** What is wrong with the typed text, and why the last edit was refused. */
  #faults = { typed: "", refused: "" };
  #table;
  /** The latest word on the manifest. */
  #field;
  /** @type {Field} What the controls show, which lags while one is in use. */
  #shown;

  /**
   * @param {Field} field
   * @param {Table} table
   */
  constructor(field, table) {
    this.#table = table;
    this.#shown = this.#field = field;
    this.element.dataset.name = this.name = field.declared.name;
    this.element.addEventListener("focusout", () => setTimeout(() => this.update(this.#field)));
    this.#draw();
  }

  get field() {
    return this.#field;
  }

  /** @returns {any} */
  get value() {
    return this.#shown.written ?? this.#shown.declared.default;
  }

  /**
   * A control that is in use keeps the value that it started from, so that the server sees the clash.
   * @param {Field} field
   */
  update(field) {
    this.#field = field;
    this.#note.textContent = field.overridden_by ? `Overridden under “${field.overridden_by}”.` : "";
    const focus = document.activeElement;
    const isTyping = this.element.contains(focus) && (isHalfTyped(focus) || focus?.closest(".draft"));
    const valuesOf = (/** @type {Field} */ { written, declared }) => [written, declared.default];
    if (this.isDragging || isTyping || isSame(valuesOf(field), valuesOf(this.#shown))) return;
    this.#shown = field;
    this.#say({ typed: "" });
    this.#draw();
  }

  /**
   * @param {boolean} isWaiting
   * @param {string} refused
   */
  mark(isWaiting, refused) {
    this.element.classList.toggle("waiting", isWaiting);
    this.#say({ refused });
  }

  /** @type {Report} */
  report = (value, phase) => {
    this.#say({ typed: phase === "invalid" ? value : "" });
    if (phase === "invalid") return;
    const edit = { key: this.#field.key, was: this.#shown.written, value };
    this.isDragging = phase === "dragging";
    if (this.isDragging) return this.#table.tryOut(edit);
    this.#shown = this.#field = { ...this.#field, written: value };
    this.element.classList.toggle("written", value !== null);
    this.#table.write(edit);
    // By then a Tab has reached the control that is to keep the focus.
    if (phase === "reshaped") setTimeout(() => this.#draw());
  };

  /** @param {{ typed?: string, refused?: string }} faults */
  #say(faults) {
    const { typed, refused } = Object.assign(this.#faults, faults);
    if (this.#message.textContent !== (typed || refused)) this.#message.textContent = typed || refused;
  }

  #draw() {
    const { declared, is_movable: isMovable } = this.#field;
    const { name, description } = declared;
    const keyframe = isMovable ? keyframeOf(this.value) : null;
    const reset = smallButton("↺", "Back to the default", () => this.report(null, "reshaped"));
    reset.classList.add("reset");
    const tools = make("div", { className: "tools" }, ...(isMovable ? [this.#keyframeButton(!!keyframe)] : []), reset);
    const control = keyframe ? make("span") : controlFor(declared.control, this.value, this.report);
    const isWhole = control.classList.contains("whole");
    const rest = keyframe ? keyframeControls(declared.control, keyframe, this.report) : isWhole ? [control] : [];
    const label = make("span", { className: "label", title: `${name}: ${description}` }, name);
    this.element.classList.toggle("written", this.#shown.written !== null);
    const parts = [label, isWhole ? make("span") : control, tools, ...rest];
    for (const input of parts.flatMap((part) => [...part.querySelectorAll("input, select")])) input.ariaLabel ??= name;
    refill(this.element, ...parts, this.#note, this.#message);
  }

  /** @param {boolean} isKeyframe */
  #keyframeButton(isKeyframe) {
    const toggle = () => this.report(toggled(this.#field.declared, this.#shown.written), "reshaped");
    const button = smallButton(isKeyframe ? "◆" : "◇", "Change over time", toggle);
    button.classList.add("keyframe");
    return Object.assign(button, { ariaPressed: String(isKeyframe) });
  }
}
