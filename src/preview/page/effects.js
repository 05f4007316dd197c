// The list from which a step is added.

import { find, make } from "./dom.js";

/** @import { Effect } from "./api.js" */

/** @type {Record<string, object>} What a step needs before it can be baked. */
const STARTERS = { palette: { colors: ["#1a1423", "#5d5a80", "#d08159", "#ffecd6"] } };

/**
 * @param {Effect[]} effects
 * @param {(step: object) => void} add
 */
export function chooseEffect(effects, add) {
  const dialog = find("effects", HTMLDialogElement);
  const choose = (/** @type {string} */ effect) => {
    dialog.close();
    add({ effect, ...STARTERS[effect] });
  };
  const cards = effects.map(({ name, description }) =>
    make(
      "button",
      { value: name, title: description, onclick: () => choose(name) },
      make("img", { src: `effects/${name}`, alt: "" }),
      make("h3", {}, name),
      make("span", { className: "dim" }, description),
    ),
  );
  find("cards", HTMLElement).replaceChildren(...cards);
  const shader = find("shader", HTMLInputElement);
  shader.onkeydown = (event) => {
    if (event.key !== "Enter" || !shader.value.trim()) return;
    event.preventDefault();
    choose(shader.value.trim());
  };
  dialog.onclick = (event) => void (event.target === dialog && dialog.close());
  dialog.showModal();
}
