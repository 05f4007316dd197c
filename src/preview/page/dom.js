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

/** @param {number} count */
export function bytes(count) {
  const power = clamp(Math.floor(Math.log10(count) / 3), 0, 3);
  return `${Number((count / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB"][power]}`;
}

/**
 * @param {unknown} one
 * @param {unknown} other
 */
export function isSame(one, other) {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** @param {(Node | string)[]} children */
export function line(...children) {
  return make("div", { className: "line" }, ...children);
}

/**
 * @param {string} symbol
 * @param {string} title
 * @param {() => void} onclick
 */
export function smallButton(symbol, title, onclick) {
  return make("button", { className: "small", title, ariaLabel: title, onclick }, symbol);
}

/**
 * Replaces what is in `box`. What was unfolded stays so, and the focus passes to the same control if there still is one.
 * @param {HTMLElement} box
 * @param {Node[]} children
 */
export function refill(box, ...children) {
  const titleOf = (/** @type {Element | null} */ fold) => fold?.querySelector("summary")?.textContent;
  const identity = (/** @type {Element} */ control) =>
    [titleOf(control.closest("details")), control.tagName, control.getAttribute("type"), control.ariaLabel].join();
  const focus = box.contains(document.activeElement) ? document.activeElement : null;
  const wanted = focus && identity(focus);
  const alike = () => [...box.querySelectorAll("input, select, button")].filter((other) => identity(other) === wanted);
  const place = alike().findIndex((control) => control === focus);
  const unfolded = [...box.querySelectorAll("details[open]")].map(titleOf);
  box.replaceChildren(...children);
  for (const fold of box.querySelectorAll("details")) fold.open ||= unfolded.includes(titleOf(fold));
  if (place >= 0) /** @type {HTMLElement | undefined} */ (alike()[place] ?? alike().at(-1))?.focus();
}

/**
 * Makes `elements` the children of `box`. The one that has the focus is never moved, which would lose it.
 * @param {HTMLElement} box
 * @param {HTMLElement[]} elements
 */
export function arrange(box, elements) {
  if (elements.length === box.children.length && elements.every((element, at) => element === box.children[at])) return;
  const still = elements.findIndex((element) => element.contains(document.activeElement));
  if (still < 0) return box.replaceChildren(...elements);
  for (const child of [...box.children]) if (child !== elements[still]) child.remove();
  elements[still].before(...elements.slice(0, still));
  elements[still].after(...elements.slice(still + 1));
}
