// The selected input's recipe, with a control for each parameter.

import { choice, controlFor, smallButton } from "./controls.js";
import { find, make } from "./dom.js";

/** @import { Change, Param, Step } from "./api.js" */
/** @import { Report } from "./controls.js" */

/**
 * @typedef {object} Editor
 * @property {(variant: string) => void} reveal Called when a variant's control is used.
 * @property {(change: Change) => void} tryOut Called while a control is dragged.
 * @property {(change: Change) => void} write Called when it is let go.
 */

const EASES = ["linear", "ease_in", "ease_out", "ease_in_out"];

export class Inspector {
  #box = find("steps", HTMLElement);
  /** @type {Row[]} */
  #rows = [];
  #shape = "";
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  get isDragging() {
    return this.#rows.some((row) => row.isDragging);
  }

  /** Greys the controls out while the manifest cannot be read. */
  freeze() {
    this.#box.inert = true;
  }

  /** @param {string} text Shown in place of a recipe. */
  say(text) {
    this.#shape = "";
    this.#rows = [];
    this.#box.inert = false;
    this.#box.replaceChildren(make("p", { className: "dim" }, text));
  }

  /**
   * Makes only the controls whose values have changed, so that the one in use keeps its focus.
   * @param {Step[]} steps
   */
  show(steps) {
    if (!steps.length) return this.say("This input has no recipe, so its pixels pass through unchanged.");
    this.#box.inert = false;
    const shape = JSON.stringify(steps, (key, value) => (key === "written" || key === "line" ? undefined : value));
    if (shape !== this.#shape) {
      const rows = steps.map((step) => step.params.map((param) => new Row(step, param, this.#editor)));
      this.#box.replaceChildren(...steps.map((step, index) => section(step, rows[index])));
      [this.#shape, this.#rows] = [shape, rows.flat()];
    }
    steps.flatMap((step) => step.params).forEach((param, index) => this.#rows[index].update(param.written));
    this.#box.querySelectorAll("summary .dim").forEach((label, index) => (label.textContent = placeOf(steps[index])));
  }
}

/**
 * @param {Step} step
 * @param {Row[]} rows
 */
function section(step, rows) {
  const summary = make("summary", { title: step.description }, make("h3", {}, step.effect));
  if (step.variant) summary.append(make("span", { className: "variant" }, `@${step.variant}`));
  summary.append(make("span", { className: "dim" }));
  const details = make("details", { className: "step", open: true }, summary, ...rows.map((row) => row.element));
  if (step.broken) details.append(make("p", { className: "dim" }, "Its controls come back when the shader compiles."));
  return details;
}

/** @param {Step} step */
function placeOf({ address, line }) {
  return address[0] === "recipes" ? `recipe ${address[1]} · line ${line}` : `line ${line}`;
}

/**
 * A list whose items are keyframes as one keyframe of lists, which is the form that has controls.
 * @param {any} value
 */
function movingWhole(value) {
  if (!Array.isArray(value)) return value;
  const first = value.find((item) => typeof item === "object");
  if (!first) return value;
  const [from, to] = ["from", "to"].map((end) => value.map((item) => item[end] ?? item));
  return { ...first, from, to };
}

/** One parameter of one step. */
class Row {
  element = make("div", { className: "param" });
  isDragging = false;
  #step;
  #param;
  #editor;
  /** @type {any} What the manifest is believed to say, or null. */
  #written;

  /**
   * @param {Step} step
   * @param {Param} param
   * @param {Editor} editor
   */
  constructor(step, param, editor) {
    this.#step = step;
    this.#param = param;
    this.#editor = editor;
    this.#written = param.written;
    this.element.dataset.name = param.name;
    this.#draw();
  }

  /** @param {unknown} written */
  update(written) {
    if (this.isDragging || JSON.stringify(written) === JSON.stringify(this.#written)) return;
    this.#written = written;
    this.#draw();
  }

  /** @type {Report} */
  #report = (value, phase) => {
    const { address, effect, variant } = this.#step;
    if (variant && !this.isDragging) this.#editor.reveal(variant);
    const change = { step: address, effect, key: this.#param.name, was: this.#written, value };
    this.isDragging = phase === "dragging";
    if (this.isDragging) return this.#editor.tryOut(change);
    this.#written = value;
    this.element.classList.toggle("written", value !== null);
    this.#editor.write(change);
    if (phase === "reshaped") this.#draw();
  };

  #draw() {
    const { name, description, kind, movable } = this.#param;
    const value = movingWhole(this.#written ?? this.#param.default);
    const isKeyframe = value !== null && typeof value === "object" && !Array.isArray(value);
    const reset = smallButton("↺", "Back to the default", () => this.#report(null, "reshaped"));
    reset.classList.add("reset");
    const tools = make("div", { className: "tools" }, reset);
    if (movable) tools.prepend(this.#keyframeButton(value, isKeyframe));
    tools.classList.toggle(
      "wide",
      this.#step.params.some((param) => param.movable),
    );
    this.element.classList.toggle("written", this.#written !== null);
    this.element.replaceChildren(
      make("span", { className: "label", title: `${name}: ${description}` }, name),
      isKeyframe ? make("span") : controlFor(kind, value, this.#report),
      tools,
      ...(isKeyframe ? this.#keyframeControls(value) : []),
    );
    for (const input of this.element.querySelectorAll("input, select")) input.ariaLabel = name;
  }

  /**
   * @param {any} value
   * @param {boolean} isKeyframe
   */
  #keyframeButton(value, isKeyframe) {
    const { kind } = this.#param;
    const [from, to] = value === null && "slider" in kind ? kind.slider : [value, value];
    const toggle = () => this.#report(isKeyframe ? value.from : { from, to }, "reshaped");
    const button = smallButton(isKeyframe ? "◆" : "◇", "Change over the flipbook's time", toggle);
    button.classList.add("keyframe");
    return Object.assign(button, { ariaPressed: String(isKeyframe), disabled: from === null });
  }

  /** @param {Record<string, any>} keyframe */
  #keyframeControls(keyframe) {
    return ["from", "to", "ease"].map((key) => {
      /** @type {Report} */
      const report = (value, phase) => {
        keyframe = { ...keyframe, [key]: value ?? keyframe[key] };
        this.#report(keyframe, phase);
      };
      const control =
        key === "ease"
          ? choice(EASES, keyframe.ease ?? "linear", report)
          : controlFor(this.#param.kind, keyframe[key], report);
      return make("div", { className: "end" }, make("span", { className: "dim" }, key), control);
    });
  }
}
