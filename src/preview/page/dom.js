// Elements are made here and nowhere from markup, so names and messages always stay text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * One of the page's own elements.
 * @template {HTMLElement} Type
 * @param {string} id
 * @param {new () => Type} type
 * @returns {Type}
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * Fills `group` with buttons of which one is pressed.
 * @param {HTMLElement} group
 * @param {string[]} labels
 * @param {string | undefined} chosen
 * @param {(label: string) => void} choose
 */
export function offer(group, labels, chosen, choose) {
  const buttons = labels.map((label) => {
    const onclick = () => {
      for (const button of buttons) button.ariaPressed = String(button.value === label);
      choose(label);
    };
    return make("button", { value: label, ariaPressed: String(label === chosen), onclick }, label);
  });
  group.replaceChildren(...buttons);
  return buttons;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} greatest
 */
export function clamp(value, least, greatest) {
  return Math.max(least, Math.min(greatest, value));
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
