// Joins the list, the viewer and the inspector to the server.

import * as api from "./api.js";
import { counted, find, make, messageOf } from "./dom.js";
import { Inspector } from "./inspector.js";
import { Sidebar } from "./sidebar.js";
import { Viewer, nameOf } from "./viewer.js";

const NOTICE_MILLISECONDS = 6000;

/** @type {api.Build} */
let build = { errors: [], targets: [], seconds: 0, adapter: null };
/** @type {api.Status | null} */
let status = null;
/** @type {api.Selection | null} */
let selection = null;
/** @type {string | null} Why the viewer's picture is not current. */
let viewerProblem = null;
/** Changes to the manifest are sent one after another. */
let writes = Promise.resolve();
let writesUnderWay = 0;
/** Whether this page has changed a recipe since the last build, which leaves sources as they were. */
let hasWritten = false;
/** The name of the selection whose recipe the inspector holds. */
let inspected = "";
let noticeTimer = 0;

const sidebar = new Sidebar(select);
const viewer = new Viewer(
  (name) => selection && select(named(`${selection.target.name}/${name}`)),
  (problem) => {
    viewerProblem = problem;
    showProblems();
  },
);
const inspector = new Inspector({
  reveal: (variant) => viewer.reveal(variant),
  tryOut: (change) => viewer.tryOut(change),
  write: (change) => {
    viewer.settle();
    if (JSON.stringify(change.value) === JSON.stringify(change.was)) viewer.show(selection, true);
    else write(() => api.edit(change));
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

/** @param {api.Selection | null} wanted */
function select(wanted) {
  selection = named(nameOf(wanted));
  history.replaceState(null, "", `#${new URLSearchParams({ show: nameOf(selection) })}`);
  showSelection(false);
  sidebar.reveal();
}

/** @param {boolean} keepsSource */
function showSelection(keepsSource) {
  sidebar.show(build.targets, selection);
  find("selection", HTMLElement).replaceChildren(...(selection ? heading(selection) : []));
  showProblems();
  if (!inspector.isDragging && !writesUnderWay) viewer.show(selection, keepsSource);
  showRecipe();
}

/** @param {api.Selection} selection */
function heading({ target, input }) {
  const detail = input?.path ?? `${target.kind} of ${counted(target.inputs.length, "input")}`;
  const files = (input ?? target).outputs.map((output) => output.name);
  const list = [make("summary", {}, `Writes ${counted(files.length, "file")}`), make("pre", {}, files.join("\n"))];
  return [
    make("h2", {}, (input ?? target).name),
    make("p", { className: "dim" }, detail),
    make("details", { open: !input, hidden: !files.length }, ...list),
  ];
}

async function showRecipe() {
  const shown = selection;
  if (!shown?.input)
    return inspector.say(shown ? "Pick an input, in the list or on the page, to tune its recipe." : "");
  const steps = await api.recipe({ target: shown.target.name, input: shown.input.name }).catch(() => null);
  if (shown !== selection || writesUnderWay) return;
  if (steps) inspector.show(steps);
  else if (inspected === nameOf(shown)) inspector.freeze();
  else inspector.say("The recipe's controls come back when the manifest is right.");
  inspected = nameOf(shown);
}

function showProblems() {
  const problems = new Set([...build.errors, selection?.input?.error].filter((problem) => problem != null));
  if (!selection?.input) for (const { error } of selection?.target.inputs ?? []) if (error) problems.add(error);
  if (!problems.size && viewerProblem) problems.add(viewerProblem);
  find("problems", HTMLElement).replaceChildren(...[...problems].slice(0, 50).map((text) => make("pre", {}, text)));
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

/** @param {() => Promise<void>} send */
function write(send) {
  writesUnderWay += 1;
  writes = writes.then(async () => {
    const before = build;
    const refusal = await send().then(() => null, messageOf);
    writesUnderWay -= 1;
    hasWritten ||= !refusal && build === before;
    if (refusal) notify(refusal);
    // The trial picture stays until the build that follows, unless that is not coming or has come.
    if (refusal || build !== before) showSelection(true);
    else showRecipe();
  });
}

/** @param {api.Status | null} next */
async function follow(next) {
  const isNewBuild = next && next.revision !== status?.revision;
  status = next;
  if (isNewBuild) {
    const fetched = await api.lastBuild().catch(() => null);
    if (!fetched || status?.revision !== next.revision) return;
    const isFirst = !selection;
    build = fetched;
    selection = named(isFirst ? nameInAddress() : nameOf(selection));
    showSelection(hasWritten);
    hasWritten = false;
    if (isFirst) sidebar.reveal();
  }
  showStatus();
}

function nameInAddress() {
  return new URLSearchParams(location.hash.slice(1)).get("show") ?? "";
}

/** @param {KeyboardEvent} event */
function shortcut(event) {
  const focus = event.target instanceof Element ? event.target : document.body;
  if (focus.matches("[type=text], [type=number], [type=search]")) return;
  const click = (/** @type {string} */ id) => () => find(id, HTMLElement).click();
  const travel = { z: click(event.shiftKey ? "redo" : "undo"), y: click("redo") };
  const look = { f: click("fit"), 1: click("actual"), b: click("bounds") };
  const play = {
    " ": () => viewer.player.toggle(),
    arrowleft: () => viewer.player.step(-1),
    arrowright: () => viewer.player.step(1),
  };
  /** @type {Record<string, (() => void) | undefined>} */
  const actions =
    event.ctrlKey || event.metaKey ? travel : focus.matches("aside *, input, select") ? look : { ...look, ...play };
  const action = event.altKey ? undefined : actions[event.key.toLowerCase()];
  if (action) event.preventDefault();
  action?.();
}

find("undo", HTMLElement).onclick = () => write(() => api.travel("undo"));
find("redo", HTMLElement).onclick = () => write(() => api.travel("redo"));
addEventListener("keydown", shortcut);
addEventListener("hashchange", () => select(named(nameInAddress())));
api.follow(follow);
