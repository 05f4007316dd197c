// The keyboard's shortcuts.

import { find } from "./dom.js";
import { isHalfTyped, setText } from "./fields.js";

/** @import { Player } from "./player.js" */

/**
 * @param {Player} player
 * @param {(way: "undo" | "redo") => void} travel
 */
export function listenToKeys(player, travel) {
  // A control that was clicked holds the focus by accident, and one that was reached by Tab is meant to have the keys.
  let isTabbing = false;
  addEventListener("pointerdown", () => (isTabbing = false), true);
  addEventListener("keydown", (event) => {
    const focus = event.target instanceof Element ? event.target : document.body;
    const key = event.key.toLowerCase();
    isTabbing ||= key === "tab";
    if (event.altKey || focus.closest("dialog[open]")) return;
    const click = (/** @type {string} */ id) => () => find(id, HTMLElement).click();
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {};
    if (event.ctrlKey || event.metaKey) {
      if (focus.matches("#filter, #animation")) return;
      actions.z = () => (isHalfTyped(focus) ? setText(focus, focus.defaultValue) : travel("undo"));
      actions.y = () => travel("redo");
      if (event.shiftKey) actions.z = actions.y;
    } else if (!focus.matches("[type=text], [type=search]")) {
      Object.assign(actions, { f: click("fit"), 1: click("actual"), b: click("bounds") });
      if (!isTabbing || !focus.matches("button, summary, select, [type=checkbox], [type=color]"))
        actions[" "] = () => player.toggle();
      if (!isTabbing || !focus.matches("aside [type=range], select"))
        Object.assign(actions, { arrowleft: () => player.step(-1), arrowright: () => player.step(1) });
    }
    if (actions[key]) event.preventDefault();
    actions[key]?.();
  });
  // Firefox clicks a button when Space is let go, whatever became of the press.
  addEventListener("keyup", (event) => event.key === " " && !isTabbing && event.preventDefault());
}
