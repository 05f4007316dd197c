// Offers the names of clips, nodes and the like, so that none is typed blind.

import { namesInside, subjectOf } from "./api.js";
import { make } from "./dom.js";

/** @import { Selection } from "./api.js" */
/** @import { NameKind, Names } from "./protocol.js" */

/** @type {Selection | null} */
let selection = null;
/** @type {Promise<Names> | undefined} */
let inside;

/** @param {Selection | null} next */
export function offerNamesOf(next) {
  if (next !== selection) [selection, inside] = [next, undefined];
  refresh();
}

/**
 * @param {NameKind} kind
 * @returns {Promise<string[]>}
 */
async function namesOf(kind) {
  if (!selection) return [];
  const { target } = selection;
  if (kind === "variants") return target.variants.filter((name) => !name.includes("@"));
  if (kind === "inputs") return target.inputs.map((input) => input.name);
  return (await (inside ??= namesInside(subjectOf(selection))))[kind];
}

/** @param {HTMLSelectElement} menu */
async function fill(menu) {
  const names = await namesOf(/** @type {NameKind} */ (menu.dataset.names)).catch(() => []);
  const shown = [...menu.options].slice(1).map((option) => option.value);
  if (shown.join("\n") !== names.join("\n"))
    menu.replaceChildren(menu[0], ...names.map((name) => new Option(name, name)));
  menu.disabled = !names.length;
}

/** Files are read for their names only when a menu comes into sight. */
const sight = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!target.isConnected) sight.unobserve(target);
    else if (isIntersecting) fill(/** @type {HTMLSelectElement} */ (target));
  }
});

function refresh() {
  sight.disconnect();
  for (const menu of document.querySelectorAll("select.names")) sight.observe(menu);
}

/**
 * @param {NameKind | null} kind
 * @param {(name: string) => void} choose
 * @returns {HTMLSelectElement[]} A menu, if there is a kind.
 */
export function nameMenu(kind, choose) {
  if (!kind) return [];
  const title = `Choose among its ${kind}`;
  const menu = make("select", { className: "names", title, ariaLabel: title, disabled: true }, new Option("", ""));
  menu.dataset.names = kind;
  menu.onchange = () => {
    const name = menu.value;
    menu.value = "";
    choose(name);
  };
  sight.observe(menu);
  return [menu];
}
