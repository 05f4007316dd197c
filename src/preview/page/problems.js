// The errors and warnings below the picture.

import { nameOf } from "./api.js";
import { find, make } from "./dom.js";

/** @import { Selection } from "./api.js" */
/** @import { Build } from "./protocol.js" */

const MOST_PROBLEMS = 50;

/**
 * @param {Build} build
 * @param {Selection | null} selection
 * @param {string | null} viewerProblem Why the picture is not current.
 * @param {(selection: Selection) => void} select
 */
export function showProblems(build, selection, viewerProblem, select) {
  /** @type {Map<string, Selection | null>} Each error, with the first input that has it. */
  const errors = new Map(build.errors.map((error) => [error, null]));
  const inputs = build.targets.flatMap((target) => target.inputs.map((input) => ({ target, input })));
  for (const failed of [...(selection ? [selection] : []), ...inputs]) {
    if (failed.input?.error && !errors.has(failed.input.error)) errors.set(failed.input.error, failed);
  }
  if (viewerProblem && !build.errors.length && !selection?.input?.error) errors.set(viewerProblem, null);
  const elements = [...errors].slice(0, MOST_PROBLEMS).map(([text, failed]) => {
    const isElsewhere = failed && failed !== selection;
    const link = isElsewhere ? [make("button", { onclick: () => select(failed) }, `Show ${nameOf(failed)}`)] : [];
    return make("div", {}, make("pre", {}, text), ...link);
  });
  const warnings = build.warnings
    .slice(0, MOST_PROBLEMS)
    .map((text) => make("div", { className: "warned" }, make("pre", {}, `warning: ${text}`)));
  find("problems", HTMLElement).replaceChildren(...elements, ...warnings);
}
