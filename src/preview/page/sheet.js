// Atlases and flipbooks in the `json` format.

/** @import { Bundle } from "./api.js" */
/** @import { Target } from "./protocol.js" */

/**
 * @typedef {{ x: number, y: number, w: number, h: number }} Area
 * @typedef {object} Frame
 * @property {string} name
 * @property {string} page The page's path, without its ending.
 * @property {string | undefined} input
 * @property {string} variant `@` and the variant's name, or empty.
 * @property {Area} frame
 * @property {boolean} rotated
 * @property {boolean} anticlockwise
 * @property {{ left: number, top: number, right: number, bottom: number }} [borders]
 * @property {Area} spriteSourceSize
 * @property {{ w: number, h: number }} sourceSize
 * @property {{ x: number, y: number }} anchor
 * @property {number} [duration]
 * @typedef {{ pages: Map<string, Frame[]>, animations: Map<string, Frame[]>, isPixelArt: boolean }} Sheet
 */

/**
 * Every page of the bundle that has its data beside it.
 * @param {Bundle} bundle
 * @param {Target} target
 * @returns {Promise<Sheet>}
 */
export function sheetOf(bundle, target) {
  return bundle.once("sheet", async () => {
    const [inputs, names] = [new Set(target.inputs.map((input) => input.name)), new Set(bundle.names)];
    const stems = bundle.names.filter((name) => name.endsWith(".json")).map((name) => name.slice(0, -5));
    /** @type {Sheet["pages"]} */
    const pages = new Map();
    /** @type {[string, string[]][]} */
    const runs = [];
    let isPixelArt = false;
    const anticlockwise = target.is_anticlockwise;
    for (const page of stems.filter((stem) => names.has(`${stem}.png`))) {
      const data = JSON.parse(await (await bundle.read(`${page}.json`)).text());
      isPixelArt = data.meta?.filter === "nearest";
      const frames = Object.entries(data.frames ?? {});
      pages.set(
        page,
        frames.map(([name, frame]) => ({ ...frame, name, page, anticlockwise, ...origin(name, inputs, target) })),
      );
      runs.push(...Object.entries({ ...data.animations, ...data.multipage_animations }));
    }
    const byName = new Map([...pages.values()].flat().map((frame) => [frame.name, frame]));
    const animations = new Map(runs.map(([name, run]) => [name, run.flatMap((frame) => byName.get(frame) ?? [])]));
    return { pages, animations, isPixelArt };
  });
}

/**
 * A frame belongs to the input with the longest name that leads its own.
 * @param {string} name
 * @param {Set<string>} inputs
 * @param {Target} target
 */
function origin(name, inputs, target) {
  const endings = inputs.has(name) ? [] : target.variants.map((variant) => `@${variant}`);
  // The longest, since `@blue@death` also ends in `@death`.
  endings.sort((one, other) => other.length - one.length);
  const variant = endings.find((ending) => name.endsWith(ending)) ?? "";
  const parts = name.slice(0, name.length - variant.length).split("/");
  while (parts.length && !inputs.has(parts.join("/"))) parts.pop();
  return { input: parts.join("/") || undefined, variant };
}
