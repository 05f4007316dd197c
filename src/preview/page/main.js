// Joins the list, the viewer and the inspector to the server.

import * as api from "./api.js";
import { chooseTarget } from "./dialogs.js";
import { counted, find, isSame, make } from "./dom.js";
import { Edits } from "./edits.js";
import { Inspector } from "./inspector.js";
import { listenToKeys } from "./keys.js";
import { offerNamesOf } from "./names.js";
import { showProblems } from "./problems.js";
import { Sidebar } from "./sidebar.js";
import { showStatus, workOf } from "./status.js";
import { Viewer } from "./viewer.js";

/** @import { Build, Status } from "./protocol.js" */

/** @type {Build} */
let build = { errors: [], warnings: [], targets: [], seconds: 0, adapter: null, encoding: 0 };
/** The revisions of `build` and of the last one that was asked for. Each is 0 if it must be fetched again. */
const revisions = { shown: 0, asked: 0 };
/** @type {Status | null} */
let status = null;
/** @type {api.Selection | null} */
let selection = null;
/** A target that is being added, to pick once it is built. */
let awaited = "";
/** @type {string | null} Why the viewer's picture is not current. */
let viewerProblem = null;
/** Whether the viewer is to go back to the outputs once no edit is under way. */
let isViewerDue = false;
/** Counts what outdates an answer about the panel: a later question, or an edit. */
let panelTurn = 0;
/** The names of the selections that the inspector and the viewer hold. */
const held = { inspector: "", viewer: "" };

const edits = new Edits(() => {
  isViewerDue = true;
  showPanel();
  showWork();
});
const sidebar = new Sidebar(select);
const viewer = new Viewer({
  pick: (name) => selection && select(named(`${selection.target.name}/${name}`)),
  fail(problem) {
    viewerProblem = problem;
    showProblems(build, selection, status && viewerProblem, select);
  },
  own: (name) => inspector.own(name),
});
/** @type {Inspector} */
const inspector = new Inspector({
  reveal: (variant) => viewer.reveal(variant),
  tryOut: (change) => viewer.tryOut(change),
  showSelected: (step) => viewer.showSelected(step),
  pickColor: (take) => viewer.pickColor(take),
  write(change) {
    viewer.settle();
    isViewerDue = true;
    if (isSame(change.value, change.was)) showWork();
    else edits.send(change);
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
  const [before, name] = [api.nameOf(selection), api.nameOf(named(api.nameOf(wanted)))];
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
  if (held.viewer !== api.nameOf(selection)) viewerProblem = null;
  showProblems(build, selection, status && viewerProblem, select);
  offerNamesOf(selection);
  isViewerDue = true;
  showPanel();
  showWork();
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
  if (held.inspector !== api.nameOf(selection)) inspector.say("");
  held.inspector = api.nameOf(selection);
  if (!selection || edits.isSending) return;
  const panel = await api.panel({ subject: api.subjectOf(selection), seen: inspector.panel?.seen }).catch(() => null);
  if (turn !== panelTurn) return;
  if (panel) inspector.show(panel);
  else if (inspector.panel) inspector.freeze();
  else inspector.say(status ? "The controls come back when the manifest is right." : "");
  inspector.mark(status?.waiting ?? [], edits.refusals);
  viewer.stage.redraw();
}

/** A trial picture stays until the build that follows its edit. */
function showWork() {
  const isBehind = !!status && status.revision !== revisions.shown;
  const work = workOf(status, edits, isBehind);
  showStatus(status, work, build, edits);
  viewer.showWork(work);
  inspector.mark(status?.waiting ?? [], edits.refusals);
  const mustWait = inspector.isDragging || edits.waiting || status?.is_unbuilt || isBehind;
  if (held.viewer === api.nameOf(selection) && (mustWait || !isViewerDue)) return;
  [held.viewer, isViewerDue] = [api.nameOf(selection), false];
  viewer.show(selection);
}

/** @param {Status | null} next */
function follow(next) {
  const queueOf = (/** @type {Status | null} */ status) => [status?.accepted, status?.waiting.length];
  const hasQueueMoved = !isSame(queueOf(status), queueOf(next));
  status = next;
  edits.follow(next);
  if (!next) {
    revisions.asked = 0;
    viewer.forget();
  } else if (next.revision && next.revision !== revisions.asked) {
    fetchBuild(next.revision);
  }
  if (next && hasQueueMoved) {
    isViewerDue = true;
    showPanel();
  }
  showWork();
}

/** @param {number} revision */
async function fetchBuild(revision) {
  revisions.asked = revision;
  const fetched = await api.lastBuild().catch(() => null);
  if (revisions.asked !== revision) return;
  if (!fetched) return void (revisions.asked = 0);
  const isFirst = !selection;
  [build, revisions.shown] = [fetched, revision];
  selection = named(isFirst ? nameInAddress() : api.nameOf(selection));
  viewer.outdate();
  showSelection();
  if (isFirst) sidebar.reveal();
  if (build.targets.some((target) => target.name === awaited)) select(named(awaited));
  if (!edits.waiting || selection?.target.name === awaited) awaited = "";
}

find("undo", HTMLElement).onclick = () => edits.send("undo");
find("redo", HTMLElement).onclick = () => edits.send("redo");
find("add-target", HTMLElement).onclick = () =>
  chooseTarget(
    build.targets.map((target) => target.name),
    (kind, name, value) => {
      awaited = name.normalize();
      edits.send({ at: [], key: [kind, name], was: null, value, seen: {} });
    },
  );
listenToKeys(viewer.player, (way) => edits.send(way));
addEventListener("hashchange", showAddress);
api.follow(follow);
