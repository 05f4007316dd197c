// What the server offers.

/**
 * @typedef {{ name: string, digest: string }} Output
 * @typedef {{ name: string, path: string, model: boolean, cut: boolean, state: "baked" | "cached" | "failed",
 *   error: string | null, outputs: Output[] }} Input
 * @typedef {{ image: string, resolution: number, download: number, video_memory: number }} Size
 * @typedef {object} Target
 * @property {string} name
 * @property {"atlas" | "texture" | "flipbook"} kind
 * @property {string[]} variants
 * @property {Input[]} inputs
 * @property {Output[]} outputs
 * @property {boolean} plain Whether its outputs are files that the page can show.
 * @property {boolean} anticlockwise Which way its rotated frames are turned.
 * @property {boolean} greenDown
 * @property {Size[]} sizes
 * @property {{ download: number | null, video_memory: number | null }} budget
 *
 * @typedef {{ errors: string[], targets: Target[], seconds: number, adapter: string | null }} Build
 * @typedef {{ project: string, revision: number, baking: [number, number] | null,
 *   undo: boolean, redo: boolean }} Status
 * @typedef {{ target: Target, input: Input | null }} Selection
 * @typedef {{ target: string, input?: string }} Subject
 * @typedef {{ at: string[], file?: string, key: string[], was: unknown, value: unknown, seen: unknown }} Change
 * @typedef {{ stage?: "source" | "unscaled" | "uncut", change?: Change, image?: string, resolution?: number }} Trial
 *
 * @typedef {{ range: number[], slider: number[] }} Bounds
 * @typedef {({ type: "number" | "integer" } & Bounds)
 *   | { type: "choice" | "words", words: string[] }
 *   | { type: "vector", length: number, is_whole: boolean, bounds: Bounds | null }
 *   | { type: "sides", labels: string[], range: number[] }
 *   | { type: "frame", range: number[] }
 *   | { type: "list", fields: Declared[], required: number } | { type: "named", fields: Declared[] }
 *   | { type: "toggle" | "color" | "direction" | "ramp" | "palette" | "picture" | "materials" | "globs"
 *     | "toggle_or_globs" | "numbers" | "text" }} Kind
 * @typedef {{ name: string, description: string, kind: Kind, default: any }} Declared
 * @typedef {Declared & { key: string[], written: any, movable: boolean }} Field
 * @typedef {{ at: string[], key: string[], written: unknown }} List A recipe as it is written.
 *
 * @typedef {object} Section A step, or a table of settings.
 * @property {string} title
 * @property {string[]} at
 * @property {string[] | null} former Where it was in the last answer.
 * @property {Field[]} fields
 * @property {string} [file] Set if it has no entry yet.
 * @property {boolean} [own] Whether it holds the picked input's own settings.
 * @property {string} [description]
 * @property {string | null} [variant]
 * @property {number} [line]
 * @property {boolean} [broken]
 * @property {(List & { index: number })[]} [lists] The lists that a step lies in, from the innermost.
 *
 * @typedef {{ name: string, description: string }} Effect
 * @typedef {{ seen: unknown, sections: Section[], recipes: (List & { variant: string | null })[],
 *   effects: Effect[] }} Panel
 */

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
  const headers = { "content-type": "application/json" };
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

/** @returns {Promise<Build>} */
export async function lastBuild() {
  return (await request("api/build")).json();
}

/**
 * @param {Subject} subject
 * @param {unknown} seen From the last answer.
 * @returns {Promise<Panel>}
 */
export async function panel(subject, seen) {
  return (await request("api/panel", { ...subject, seen })).json();
}

/**
 * @param {Subject} subject
 * @param {Change} change
 */
export async function edit(subject, change) {
  await request("api/edit", { ...subject, change });
}

/** @param {"undo" | "redo"} way */
export async function travel(way) {
  await request(`api/${way}`, {});
}

/**
 * What a resolution adds to a file's name.
 * @param {number} resolution
 */
export function suffixOf(resolution) {
  return `@${Number(resolution.toPrecision(6))}x`;
}

/**
 * Those of a target's outputs that are at full resolution.
 * @param {Target} target
 * @param {Output[]} outputs
 */
export function outputBundle(target, outputs) {
  const folder = `output/${encodeURIComponent(target.name)}`;
  const others = target.sizes.filter((size) => size.resolution !== 1).map((size) => suffixOf(size.resolution));
  const names = outputs.map((output) => output.name).filter((name) => !others.some((other) => name.includes(other)));
  return new Bundle(names, async (name) => (await request(`${folder}/${encodeURIComponent(name)}`)).blob());
}

/**
 * Bakes without writing anything. The answer is the length of an index, the index, and then each file.
 * @param {Subject & Trial} job
 */
export async function bakedBundle(job) {
  const body = await (await request("api/preview", job)).blob();
  let end = 4 + new DataView(await body.slice(0, 4).arrayBuffer()).getUint32(0, true);
  /** @type {[string, number][]} */
  const index = JSON.parse(await body.slice(4, end).text());
  const suffix = job.resolution && job.resolution !== 1 ? suffixOf(job.resolution) : "";
  const files = new Map(index.map(([name, size]) => [name.replace(suffix, ""), body.slice(end, (end += size))]));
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
