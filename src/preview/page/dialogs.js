// The dialogs from which a step, a variant or a target is added.

import { starters } from "./api.js";
import { find, make } from "./dom.js";

/** @import { Effect } from "./protocol.js" */

const SHADES = ["#1a1423", "#5d5a80", "#d08159", "#ffecd6"];
/** @type {Record<string, object>} What a step needs before it can be baked. */
const NEEDS = { palette: { colors: SHADES } };

/**
 * @param {string} title
 * @param {Node[]} children
 */
function open(title, ...children) {
  const dialog = find("dialog", HTMLDialogElement);
  dialog.replaceChildren(make("div", {}, make("h2", {}, title), ...children));
  dialog.ariaLabel = title;
  dialog.onpointerdown = (event) => void (event.target === dialog && dialog.close());
  dialog.showModal();
  return dialog;
}

/**
 * @param {string} name
 * @param {string | undefined} effect Whose picture it shows.
 * @param {string} description
 * @param {() => void} onclick
 */
function card(name, effect, description, onclick) {
  return make(
    "button",
    { value: name, title: description, onclick },
    effect ? make("img", { src: `effects/${effect}`, alt: "" }) : make("span", { className: "blank" }),
    make("h3", {}, name),
    make("span", { className: "dim" }, description),
  );
}

/**
 * @param {string} title
 * @param {Effect[]} effects
 * @param {boolean} takesShaders
 * @param {(step: object) => void} add
 */
export function chooseEffect(title, effects, takesShaders, add) {
  const choose = (/** @type {string} */ effect) => {
    dialog.close();
    add({ effect, ...NEEDS[effect] });
  };
  const cards = effects.map(({ name, description }) => card(name, name, description, () => choose(name)));
  const shader = make("input", { id: "shader", type: "text", placeholder: "input/shaders/mine.wgsl" });
  shader.onkeydown = (event) => {
    if (event.key !== "Enter" || !shader.value.trim()) return;
    event.preventDefault();
    choose(shader.value.trim());
  };
  const dialog = open(
    title,
    make("div", { id: "cards" }, ...cards),
    make("label", { hidden: !takesShaders }, "Or a shader of your own", shader),
  );
}

/**
 * `name`, with a number after it if it is taken.
 * @param {string} name
 * @param {string[]} taken
 */
function unique(name, taken) {
  for (let count = 1; ; count++) {
    const spelled = count > 1 ? `${name}${count}` : name;
    if (!taken.includes(spelled)) return spelled;
  }
}

/**
 * Whether the field is in order. If it is not, the browser says why.
 * @param {HTMLInputElement} field
 * @param {string[]} taken
 */
function isFree(field, taken) {
  const name = field.value.trim().normalize();
  field.setCustomValidity(taken.includes(name) ? `There is already one called ${name}.` : "");
  field.oninput = () => field.setCustomValidity("");
  return field.reportValidity();
}

/**
 * @param {string} title
 * @param {string[]} taken
 * @param {(name: string, variant: unknown) => void} add
 */
export async function chooseVariant(title, taken, add) {
  const { gallery } = await starters();
  const name = make("input", { id: "name", type: "text", placeholder: "as on the card", spellcheck: false });
  const choose = (/** @type {string} */ usual, /** @type {unknown} */ variant) => () => {
    if (!isFree(name, taken)) return;
    dialog.close();
    add(name.value.trim() || unique(usual, taken), variant);
  };
  const cards = gallery.map(({ name, variant }, index) => {
    const effects = [...new Set([variant.recipe].flat().map((step) => step.effect))];
    const description = `${effects.join(", ")}${variant.frames ? `, over ${variant.frames} frames` : ""}`;
    const element = card(name, undefined, description, choose(name, variant));
    element.classList.add("played");
    element.style.setProperty("--column", String(index));
    return element;
  });
  const empty = card("empty", undefined, "A copy of every frame, to add your own steps to", choose("variant", []));
  const dialog = open(title, make("label", {}, "Name", name), make("div", { id: "cards" }, ...cards, empty));
}

/** @type {Record<string, string>} */
const KINDS = {
  atlas: "many frames, packed into pages",
  texture: "one picture or model for each input",
  flipbook: "one grid of frames over time for each input",
  copy: "the files as they are",
};

/**
 * @param {string[]} taken
 * @param {(kind: string, name: string, target: object) => void} add
 */
export async function chooseTarget(taken, add) {
  const { kinds, gallery, folders } = await starters();
  const kind = make("select", { id: "kind" }, ...kinds.map((kind) => new Option(`${kind}: ${KINDS[kind]}`, kind)));
  const name = make("input", { id: "name", type: "text", required: true, spellcheck: false });
  const placeholder = "a folder, a file or a glob in the project";
  const input = make("input", { id: "files", type: "text", required: true, spellcheck: false, placeholder });
  input.setAttribute("list", "folders");
  const recipes = gallery.map(({ name }) => new Option(name, name));
  const start = make("select", { id: "start" }, new Option("no recipe", ""), ...recipes);
  kind.onchange = () => (start.disabled = !["atlas", "flipbook"].includes(kind.value));
  const form = make(
    "form",
    {},
    make("label", {}, "Kind", kind),
    make("label", {}, "Name", name),
    make("label", {}, "Files", input),
    make("label", {}, "Start from", start),
    make("datalist", { id: "folders" }, ...folders.map((folder) => new Option(folder, folder))),
    make("button", {}, "Add"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    if (!isFree(name, taken)) return;
    dialog.close();
    const variant = start.disabled ? undefined : gallery.find(({ name }) => name === start.value)?.variant;
    const { recipe, frames, fps, loop } = variant ?? {};
    const rest =
      kind.value === "atlas" ? variant && { variants: { [start.value]: variant } } : { recipe, frames, fps, loop };
    add(kind.value, name.value.trim(), { input: input.value.trim(), ...rest });
  };
  const dialog = open("Add a target", form);
}
