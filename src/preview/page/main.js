// Joins the list, the viewer and the inspector to the server.

import * as api from "./api.js";
import { counted, find, isSame, make, messageOf } from "./dom.js";
import { Inspector } from "./inspector.js";
import { listenToKeys } from "./keys.js";
import { Sidebar } from "./sidebar.js";
import { Viewer, nameOf } from "./viewer.js";

const NOTICE_MILLISECONDS = 8000;
const MOST_PROBLEMS = 50;

/** @type {api.Build} */
let build = { errors: [], targets: [], seconds: 0, adapter: null };
/** The revision that `build` is of, or 0 if it must be fetched again. */
let revision = 0;
/** @type {api.Status | null} */
let status = null;
/** @type {api.Selection | null} */
let selection = null;
/** @type {string | null} Why the viewer's picture is not current. */
let viewerProblem = null;
/** @type {Promise<unknown>} Changes to the manifest are sent one after another. */
let writes = Promise.resolve();
let writesUnderWay = 0;
/** Counts what outdates an answer about the panel: a later question, or a write. */
let panelTurn = 0;
/** The name of the selection that the inspector holds. */
let inspected = "";
let noticeTimer = 0;

const sidebar = new Sidebar(select);
const viewer = new Viewer({
  pick: (name) => selection && select(named(`${selection.target.name}/${name}`)),
  fail(problem) {
    viewerProblem = problem;
    showProblems();
  },
  own: (name) => inspector.own(name),
});
/** @type {Inspector} */
const inspector = new Inspector({
  notify,
  reveal: (variant) => viewer.reveal(variant),
  tryOut: (change) => viewer.tryOut(change),
  async write(change) {
    const subject = selection && api.subjectOf(selection);
    viewer.settle();
    if (subject && !isSame(change.value, change.was)) return write(() => api.edit(subject, change));
    showSelection();
    return null;
  },
});

/**
 * The selection called `target/input`, or the nearest thing to it that there is.
 * @param {string} name
 * @returns {api.Selection | null}
 */
function named(name) {
  const [targetName, ...rest] = name.split("/");
  const found = build.targets.find((target) => target.name === targetName);
  const target = found ?? build.targets[0];
  if (!target) return null;
  const input = target.inputs.find((input) => input.name === rest.join("/"));
  return { target, input: input ?? (found?.kind === "atlas" ? null : (target.inputs[0] ?? null)) };
}

function nameInAddress() {
  return new URLSearchParams(location.hash.slice(1)).get("show") ?? "";
}

/** @param {api.Selection | null} wanted */
function select(wanted) {
  const [before, name] = [nameOf(selection), nameOf(named(nameOf(wanted)))];
  const address = (/** @type {string} */ show) => `#${new URLSearchParams({ show })}`;
  history.replaceState(null, "", address(before));
  if (name !== before) history.pushState(null, "", address(name));
  showAddress();
}

function showAddress() {
  selection = named(nameInAddress());
  showSelection();
  sidebar.reveal();
}

function showSelection() {
  sidebar.show(build.targets, selection);
  find("selection", HTMLElement).replaceChildren(...(selection ? heading(selection) : []));
  showProblems();
  if (!inspector.isDragging && !writesUnderWay) viewer.show(selection);
  showPanel();
}

/** @param {api.Selection} selection */
function heading({ target, input }) {
  const detail = input?.path ?? `${target.kind} of ${counted(target.inputs.length, "input")}`;
  const files = (input ?? target).outputs.map((output) => output.name);
  const list = [make("summary", {}, `Writes ${counted(files.length, "file")}`), make("pre", {}, files.join("\n"))];
  return [
    make("h2", {}, (input ?? target).name),
    make("p", { className: "dim" }, detail),
    make("details", { hidden: !files.length }, ...list),
  ];
}

async function showPanel() {
  const turn = ++panelTurn;
  // Its controls must not write to one input while another is picked.
  if (inspected !== nameOf(selection)) inspector.say("");
  inspected = nameOf(selection);
  if (!selection) return;
  const panel = await api.panel(api.subjectOf(selection), inspector.panel?.seen).catch(() => null);
  if (turn !== panelTurn || writesUnderWay) return;
  if (panel) inspector.show(panel);
  else if (inspector.panel) inspector.freeze();
  else inspector.say(status ? "The controls come back when the manifest is right." : "");
  viewer.stage.redraw();
}

function showProblems() {
  /** @type {Map<string, api.Selection | null>} Each error, with the first input that has it. */
  const problems = new Map(build.errors.map((error) => [error, null]));
  const inputs = build.targets.flatMap((target) => target.inputs.map((input) => ({ target, input })));
  for (const failed of [...(selection ? [selection] : []), ...inputs]) {
    if (failed.input?.error && !problems.has(failed.input.error)) problems.set(failed.input.error, failed);
  }
  if (viewerProblem && status && !build.errors.length && !selection?.input?.error) problems.set(viewerProblem, null);
  const elements = [...problems].slice(0, MOST_PROBLEMS).map(([text, failed]) => {
    const isElsewhere = failed && failed !== selection;
    const link = isElsewhere ? [make("button", { onclick: () => select(failed) }, `Show ${nameOf(failed)}`)] : [];
    return make("div", {}, make("pre", {}, text), ...link);
  });
  find("problems", HTMLElement).replaceChildren(...elements);
}

/** @returns {[string, string]} A class and a few words. */
function summary() {
  const inputs = build.targets.flatMap((target) => target.inputs);
  const count = (/** @type {string} */ state) => inputs.filter((input) => input.state === state).length;
  if (!status) return ["failed", "Not connected: is fxbake watch --serve running?"];
  if (status.baking) return ["baking", status.baking[1] ? `Baking ${status.baking.join(" of ")}` : "Building"];
  if (build.errors.length) return ["failed", counted(build.errors.length, "error")];
  if (count("failed")) return ["failed", `${counted(count("failed"), "input")} failed`];
  return ["baked", count("baked") ? `Baked ${count("baked")} in ${build.seconds.toFixed(2)} s` : "Up to date"];
}

function showStatus() {
  const [className, textContent] = summary();
  Object.assign(find("status", HTMLElement), { className, textContent, title: build.adapter ?? "" });
  find("undo", HTMLButtonElement).disabled = !status?.undo;
  find("redo", HTMLButtonElement).disabled = !status?.redo;
  if (!status) return;
  find("project", HTMLElement).textContent = status.project;
  document.title = `${status.project} · fxbake`;
}

/** @param {string} text */
function notify(text) {
  const notice = find("notice", HTMLElement);
  notice.textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = window.setTimeout(() => notice.replaceChildren(), NOTICE_MILLISECONDS);
}

/**
 * @param {() => Promise<void>} send
 * @returns {Promise<string | null>} The reason for a refusal.
 */
function write(send) {
  writesUnderWay += 1;
  panelTurn += 1;
  const outcome = writes.then(async () => {
    const before = build;
    const refusal = await send().then(() => null, messageOf);
    writesUnderWay -= 1;
    // The trial picture stays until the build that follows, unless that is not coming or has come.
    if (refusal || build !== before) showSelection();
    else showPanel();
    return refusal;
  });
  writes = outcome;
  return outcome;
}

/** @param {"undo" | "redo"} way */
async function travel(way) {
  const refusal = await write(() => api.travel(way));
  if (refusal) notify(refusal);
}

/** @param {api.Status | null} next */
async function follow(next) {
  status = next;
  if (!next) {
    revision = 0;
    viewer.forget();
  } else if (next.revision && next.revision !== revision) {
    revision = next.revision;
    const fetched = await api.lastBuild().catch(() => null);
    if (revision !== next.revision) return;
    if (!fetched) revision = 0;
    const isFirst = !selection;
    build = fetched ?? build;
    selection = named(isFirst ? nameInAddress() : nameOf(selection));
    viewer.outdate();
    showSelection();
    if (isFirst) sidebar.reveal();
  }
  showStatus();
}

find("undo", HTMLElement).onclick = () => travel("undo");
find("redo", HTMLElement).onclick = () => travel("redo");
listenToKeys(viewer.player, travel);
addEventListener("hashchange", showAddress);
api.follow(follow);
