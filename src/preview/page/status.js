// The header, which is green only when everything that was asked for is on disk.

import { counted, find } from "./dom.js";

/** @import { Edits } from "./edits.js" */
/** @import { Build, Status } from "./protocol.js" */

/**
 * What the server is still working on, if anything.
 * @param {Status | null} status
 * @param {Edits} edits
 * @param {boolean} isBehind Whether there is a later build than the page's.
 */
export function workOf(status, edits, isBehind) {
  if (edits.waiting) return `Saving ${counted(edits.waiting, "change")}`;
  if (status?.baking?.[1]) return `Baking ${status.baking.join(" of ")}`;
  return status && (status.baking || status.is_unbuilt || isBehind) ? "Building" : "";
}

/**
 * @param {Build} build
 * @param {Edits} edits
 * @returns {[string, string]} A class and a few words.
 */
function outcomeOf(build, edits) {
  const inputs = build.targets.flatMap((target) => target.inputs);
  const failed = inputs.filter((input) => input.error).length;
  const baked = inputs.filter((input) => input.is_baked).length;
  if (build.errors.length) return ["failed", counted(build.errors.length, "error")];
  if (failed) return ["failed", `${counted(failed, "input")} failed`];
  if (edits.refusals.length) return ["failed", `${counted(edits.refusals.length, "change")} not saved`];
  if (build.encoding) return ["baking", `Encoding ${counted(build.encoding, "page")}`];
  const done = baked ? `Baked ${baked} in ${build.seconds.toFixed(2)} s` : "Up to date";
  return build.warnings.length ? ["warned", `${done}, ${counted(build.warnings.length, "warning")}`] : ["baked", done];
}

/**
 * @param {Status | null} status
 * @param {string} work
 * @param {Build} build
 * @param {Edits} edits
 */
export function showStatus(status, work, build, edits) {
  const gone = ["failed", "Not connected: is fxbake watch --serve running at this address?"];
  const [className, textContent] = !status ? gone : work ? ["baking", work] : outcomeOf(build, edits);
  const title = status?.waiting.map((job) => job.what).join("\n") || (build.adapter ?? "");
  Object.assign(find("status", HTMLElement), { className, textContent, title });
  const undo = status?.waiting.at(-1)?.what ?? status?.undo;
  Object.assign(find("undo", HTMLElement), { disabled: !undo, title: `Undo ${undo ?? ""} (Ctrl+Z)` });
  Object.assign(find("redo", HTMLElement), { disabled: !status?.redo, title: `Redo ${status?.redo ?? ""} (Ctrl+Y)` });
  if (!status) return;
  find("project", HTMLElement).textContent = status.project;
  document.title = `${status.project} · fxbake`;
}
