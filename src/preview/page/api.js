// What the server offers.

/**
 * @typedef {{ name: string, digest: string }} Output
 * @typedef {{ name: string, path: string, model: boolean, state: "baked" | "cached" | "failed",
 *   error: string | null, outputs: Output[] }} Input
 * @typedef {{ name: string, kind: "atlas" | "texture" | "flipbook", variants: string[],
 *   inputs: Input[], outputs: Output[] }} Target
 * @typedef {{ errors: string[], targets: Target[], seconds: number, adapter: string | null }} Build
 * @typedef {{ project: string, revision: number, baking: [number, number] | null,
 *   undo: boolean, redo: boolean }} Status
 * @typedef {{ target: Target, input: Input | null }} Selection
 * @typedef {{ target: string, input: string }} Subject
 * @typedef {{ step: string[], effect: string, key: string, was: unknown, value: unknown }} Change
 * @typedef {{ type: "number" | "integer", range: (number | null)[], slider: number[] }
 *   | { type: "choice", words: string[] } | { type: "vector", length: number }
 *   | { type: "toggle" | "color" | "direction" | "ramp" | "palette" | "picture" }} Kind
 * @typedef {{ name: string, description: string, kind: Kind, default: unknown, written: unknown,
 *   movable: boolean }} Param
 * @typedef {{ address: string[], effect: string, description: string, line: number,
 *   variant: string | null, broken: boolean, params: Param[] }} Step
 */

/** Named files, from the output folder or fresh from the baker, each decoded once. */
export class Bundle {
  /** @type {Map<string, Promise<ImageBitmap>>} */
  #images = new Map();

  /**
   * @param {string[]} names
   * @param {(name: string) => Promise<Blob>} read
   */
  constructor(names, read) {
    this.names = names;
    this.read = read;
  }

  /** @param {string} name */
  image(name) {
    const decode = (/** @type {Blob} */ blob) => createImageBitmap(blob, { colorSpaceConversion: "none" });
    const image = this.#images.get(name) ?? this.read(name).then(decode);
    this.#images.set(name, image);
    return image;
  }
}

/**
 * @param {string} path
 * @param {object} [body]
 */
async function request(path, body) {
  const headers = { "content-type": "application/json" };
  const response = await fetch(path, body && { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @returns {Promise<Build>} */
export async function lastBuild() {
  return (await request("/api/build")).json();
}

/**
 * @param {Subject} subject
 * @returns {Promise<Step[]>}
 */
export async function recipe(subject) {
  return (await request("/api/recipe", subject)).json();
}

/** @param {Change} change */
export async function edit(change) {
  await request("/api/edit", change);
}

/** @param {"undo" | "redo"} way */
export async function travel(way) {
  await request(`/api/${way}`, {});
}

/**
 * @param {string} target
 * @param {Output[]} outputs
 */
export function outputBundle(target, outputs) {
  const folder = `/output/${encodeURIComponent(target)}`;
  const names = outputs.map((output) => output.name);
  return new Bundle(names, async (name) => (await request(`${folder}/${encodeURIComponent(name)}`)).blob());
}

/**
 * Bakes one input without writing anything: `plain` leaves out its recipe, and `change` alters it.
 * The answer is the length of an index, the index, and then each file.
 * @param {Subject & { plain?: boolean, change?: Change }} job
 */
export async function bakedBundle(job) {
  const body = await (await request("/api/preview", job)).blob();
  let end = 4 + new DataView(await body.slice(0, 4).arrayBuffer()).getUint32(0, true);
  /** @type {[string, number][]} */
  const index = JSON.parse(await body.slice(4, end).text());
  const files = new Map(index.map(([name, size]) => [name, body.slice(end, (end += size))]));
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
    events = new EventSource("/api/events");
    events.onmessage = (event) => listener(JSON.parse(event.data));
    events.onerror = () => listener(null);
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}
