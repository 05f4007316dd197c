// The ways of looking at one selection's files.

import { solidOf } from "./model.js";
import { framePicture, pagePicture, sheetOf } from "./sheet.js";

/** @import { Bundle, Input, Selection, Target } from "./api.js" */
/** @import { Frame, Sheet } from "./sheet.js" */

/**
 * @typedef {object} Clip An animation, or one still thing.
 * @property {string} name
 * @property {string} [plainName] The name of its source's clip, if that differs.
 * @property {() => Promise<import("./stage.js").Layer[]>} load
 *
 * @typedef {object} View
 * @property {string} label
 * @property {Clip[]} clips
 * @property {boolean} [hasSource] Whether the same view of the source lines up with it.
 * @property {boolean} [isPage] Whether frame bounds start out shown.
 */

const ATLAS_MAPS = { Normal: "_normal.png", Depth: "_depth.png" };
const MODEL_MAPS = { "Base colour": "basecolor", Mask: "mask", Normal: "normal", ORM: "orm", Emissive: "emissive" };

/**
 * @param {Bundle} bundle
 * @param {Selection} selection
 * @returns {Promise<View[]>}
 */
export async function viewsOf(bundle, { target, input }) {
  const views = await (target.kind === "atlas" || !input
    ? atlasViews(bundle, target, input)
    : target.kind === "flipbook"
      ? flipbookViews(bundle, target, input)
      : textureViews(bundle, input));
  return views.filter((view) => view.clips.length);
}

/**
 * @param {Bundle} bundle
 * @param {Target} target
 * @param {Input | null} input
 * @returns {Promise<View[]>}
 */
async function atlasViews(bundle, target, input) {
  const sheet = await sheetOf(bundle, target, target.name);
  const maps = Object.entries(ATLAS_MAPS).filter(([, ending]) => bundle.names.includes(target.name + ending));
  if (!input) {
    const animations = [...sheet.animations].map(([name, frames]) => animation(bundle, name, frames, ".png"));
    const pages = (/** @type {string[]} */ [label, ending]) => ({
      label,
      isPage: true,
      clips: pageClips(bundle, sheet, ending),
    });
    return [pages(["Pages", ".png"]), { label: "Animations", clips: animations }, ...maps.map(pages)];
  }
  const runs = runsOf(sheet, input.name);
  const clips = (/** @type {string} */ ending) => runs.map(([name, frames]) => animation(bundle, name, frames, ending));
  return [
    { label: "Frames", hasSource: true, clips: clips(".png") },
    ...maps.map(([label, ending]) => ({ label, clips: clips(ending) })),
    { label: "On its page", isPage: true, clips: pageClips(bundle, sheet, ".png", input.name) },
  ];
}

/**
 * @param {Bundle} bundle
 * @param {Target} target
 * @param {Input} input
 * @returns {Promise<View[]>}
 */
async function flipbookViews(bundle, target, input) {
  const sheet = await sheetOf(bundle, { ...target, inputs: [input] }, input.name);
  const clips = runsOf(sheet, input.name).map(([name, frames]) => animation(bundle, name, frames, ".png"));
  return [
    { label: "Animation", hasSource: true, clips },
    { label: "Grid", isPage: true, clips: pageClips(bundle, sheet, ".png") },
  ];
}

/**
 * @param {Bundle} bundle
 * @param {Input} input
 * @returns {View[]}
 */
function textureViews(bundle, input) {
  const ending = (/** @type {string} */ ending) => bundle.names.filter((name) => name.endsWith(ending));
  const picture = (/** @type {string} */ name) => ({
    name,
    load: async () => [pagePicture(name, await bundle.image(name))],
  });
  const model = (/** @type {string} */ name) => ({
    name,
    load: async () => [await solidOf(name, await bundle.read(name))],
  });
  if (!input.model) return [{ label: "Picture", hasSource: true, clips: ending(".png").map(picture) }];
  return [
    { label: "Model", hasSource: true, clips: ending(".glb").map(model) },
    ...Object.entries(MODEL_MAPS).map(([label, map]) => ({ label, clips: ending(`_${map}.png`).map(picture) })),
  ];
}

/**
 * An input's own animations, its other frames, and then the animations that it shares with other files.
 * @param {Sheet} sheet
 * @param {string} input
 */
function runsOf(sheet, input) {
  const isOwn = (/** @type {Frame} */ frame) => frame.input === input;
  const animations = [...sheet.animations].filter(([, frames]) => frames.some(isOwn));
  const own = new Map(animations.filter(([, frames]) => frames.every(isOwn)));
  const shared = animations.filter(([name]) => !own.has(name));
  const seen = new Set([...own.values()].flat().map((frame) => frame.name));
  /** @type {Map<string, Frame[]>} */
  const loose = new Map();
  for (const frame of [...sheet.pages.values()].flat().filter(isOwn)) {
    if (seen.has(frame.name)) continue;
    seen.add(frame.name);
    const name = input + frame.variant;
    if (!loose.has(name)) loose.set(name, []);
    loose.get(name)?.push(frame);
  }
  const runs = [...own, ...loose].sort(([, one], [, other]) => one[0].variant.localeCompare(other[0].variant));
  return [...runs, ...shared];
}

/**
 * @param {Bundle} bundle
 * @param {string} name
 * @param {Frame[]} frames
 * @param {string} ending
 * @returns {Clip}
 */
function animation(bundle, name, frames, ending) {
  const picture = async (/** @type {Frame} */ frame) => framePicture(frame, await bundle.image(frame.page + ending));
  const plainName = name.slice(0, name.length - (frames[0]?.variant.length ?? 0));
  return { name, plainName, load: () => Promise.all(frames.map(picture)) };
}

/**
 * Every page, or those that hold the input `chosen`.
 * @param {Bundle} bundle
 * @param {Sheet} sheet
 * @param {string} ending
 * @param {string} [chosen]
 * @returns {Clip[]}
 */
function pageClips(bundle, sheet, ending, chosen) {
  const pages = [...sheet.pages].filter(([, frames]) => !chosen || frames.some((frame) => frame.input === chosen));
  return pages.map(([page, frames]) => {
    const name = page + ending;
    return { name, load: async () => [pagePicture(name, await bundle.image(name), frames, chosen)] };
  });
}
