// What the server offers.

/**
 * @import { Build, Change, Input, Job, Names, Output, Panel, Part, Question, Starters, Status, Subject, Target, Trial }
 *   from "./protocol.js"
 */
/** @typedef {{ target: Target, input: Input | null }} Selection */

/** Named files, from the output folder or fresh from the baker, each decoded once. */
export class Bundle {
  /** @type {Map<string, Promise<any>>} */
  #decoded = new Map();

  /**
   * @param {string[]} names
   * @param {(name: string) => Promise<Blob>} read
   */
  constructor(names, read) {
    this.names = names;
    this.read = read;
  }

  /**
   * Keeps what `decode` gives under `key`, unless it fails.
   * @template Value
   * @param {string} key
   * @param {() => Promise<Value>} decode
   * @returns {Promise<Value>}
   */
  once(key, decode) {
    const value = this.#decoded.get(key) ?? decode();
    this.#decoded.set(key, value);
    value.catch(() => this.#decoded.delete(key));
    return value;
  }

  /**
   * The file of that name, in any letter case.
   * @param {string} name
   */
  find(name) {
    return this.names.includes(name) ? name : this.names.find((known) => known.toLowerCase() === name.toLowerCase());
  }

  /** @param {string} name */
  image(name) {
    const decode = async () =>
      createImageBitmap(await this.read(this.find(name) ?? name), { colorSpaceConversion: "none" });
    return this.once(`image ${name}`, decode);
  }
}

/**
 * @param {string} path
 * @param {object} [body]
 */
async function request(path, body) {
  const headers = { "content-type": "application/json", prefer: "respond-async" };
  const response = await fetch(path, body && { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("fxbake is not running");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * @param {Selection} selection
 * @returns {Subject}
 */
export function subjectOf({ target, input }) {
  return { target: target.name, input: input?.name };
}

/** @param {Selection | null} selection */
export function nameOf(selection) {
  const names = selection ? [selection.target.name, selection.input?.name] : [];
  return names.filter(Boolean).join("/");
}

/** @returns {Promise<Build>} */
export async function lastBuild() {
  return (await request("api/build")).json();
}

/** @returns {Promise<Starters>} */
export async function starters() {
  return (await request("api/starters")).json();
}

/**
 * @param {Question} question
 * @returns {Promise<Panel>}
 */
export async function panel(question) {
  return (await request("api/panel", question)).json();
}

/**
 * Puts an edit in the queue. What becomes of it is told in the status.
 * @param {Change | "undo" | "redo"} edit
 * @returns {Promise<Job>}
 */
export async function submit(edit) {
  return (await (typeof edit === "string" ? request(`api/${edit}`, {}) : request("api/edit", edit))).json();
}

/** @param {number} id Of a refused edit. */
export async function dismiss(id) {
  await request("api/dismiss", { id });
}

/** @type {Promise<unknown>} */
let errands = Promise.resolve();
/** @type {Map<string, object>} The latest request for each purpose. */
const latest = new Map();

/**
 * Asks something of the baker. These wait here and not at the server, where they would use up the browser's six
 * connections and hold edits back. One is dropped if a later one for the same `purpose` comes while it waits.
 * @param {string} purpose
 * @param {string} path
 * @param {object} body
 */
function errand(purpose, path, body) {
  latest.set(purpose, body);
  const answer = errands.then(() => {
    if (latest.get(purpose) !== body) throw new Error("a later request took its place");
    return request(path, body);
  });
  errands = answer.catch(() => {});
  return answer;
}

/**
 * @param {Subject} subject
 * @returns {Promise<Names>}
 */
export async function namesInside(subject) {
  return (await errand("names", "api/names", subject)).json();
}

/**
 * What a resolution adds to a file's name.
 * @param {number} resolution
 */
export function suffixOf(resolution) {
  return `@${Number(resolution.toPrecision(6))}x`;
}

/**
 * Those of the outputs that are at full resolution.
 * @param {Selection} selection
 * @param {Output[]} outputs
 */
export function outputBundle({ target, input }, outputs) {
  const folder = `output/${encodeURIComponent(target.name)}`;
  const others = target.sizes.filter((size) => size.resolution !== 1).map((size) => suffixOf(size.resolution));
  // An input, or the folder that names a split atlas, may itself be called `gem@2x`.
  const stems = target.kind === "atlas" ? target.inputs.map(({ name }) => name.split("/").slice(0, -1)[0] ?? "") : [];
  const owners = [...new Set([target.kind === "atlas" ? target.name : (input?.name ?? ""), ...stems])];
  const isFull = (/** @type {string} */ name) => {
    const stem = Math.max(0, ...owners.filter((owner) => name.startsWith(owner)).map((owner) => owner.length));
    return !others.some((other) => name.includes(other, stem));
  };
  const names = outputs.map((output) => output.name).filter(isFull);
  return new Bundle(names, async (name) => (await request(`${folder}/${encodeURIComponent(name)}`)).blob());
}

/**
 * Bakes without writing anything. The answer is the length of an index, the index, and then each file.
 * @param {string} purpose
 * @param {Trial} trial
 */
export async function bakedBundle(purpose, trial) {
  const body = await (await errand(purpose, "api/preview", trial)).blob();
  let end = 4 + new DataView(await body.slice(0, 4).arrayBuffer()).getUint32(0, true);
  /** @type {Part[]} */
  const index = JSON.parse(await body.slice(4, end).text());
  const suffix = trial.resolution && trial.resolution !== 1 ? suffixOf(trial.resolution) : "";
  const plain = (/** @type {string} */ name) => {
    const at = name.lastIndexOf(suffix);
    return at < 0 ? name : name.slice(0, at) + name.slice(at + suffix.length);
  };
  const files = new Map(index.map(({ name, length }) => [plain(name), body.slice(end, (end += length))]));
  return new Bundle([...files.keys()], async (name) => files.get(name) ?? new Blob());
}

/**
 * Tells `listener` of each change of status, and `null` while the server is gone.
 * A hidden tab lets go, since a browser keeps only six connections to one server.
 * @param {(status: Status | null) => void} listener
 */
export function follow(listener) {
  /** @type {EventSource | undefined} */
  let events;
  const connect = () => {
    events?.close();
    if (document.hidden && events) return;
    events = new EventSource("api/events");
    events.onmessage = (event) => listener(JSON.parse(event.data));
    events.onerror = () => {
      listener(null);
      // Browsers differ in whether they try again.
      events?.close();
      setTimeout(connect, 1000);
    };
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}
