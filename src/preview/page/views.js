// The ways of looking at one selection's files.

import { bakedBundle, subjectOf } from "./api.js";
import { withCells, withDropper, withHandles } from "./handles.js";
import { litPicture } from "./lighting.js";
import { clipNames, openModel } from "./model.js";
import { framePicture, pagePicture, pngFrames } from "./pictures.js";
import { playedViews } from "./played.js";
import { sheetOf } from "./sheet.js";

/** @import { Bundle, Selection } from "./api.js" */
/** @import { Own } from "./handles.js" */
/** @import { Input, Target } from "./protocol.js" */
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
 * @property {boolean} [hasSliders] Whether its clips fill the bar of sliders as they load.
 * @property {boolean} [isTool] Whether it is for making a setting, and shows no output.
 */

const COPIED = { width: 1, height: 1, caption: "It is copied as it is, so there is nothing to see.", draw() {} };
const SPRITE_MAPS = ["Normal", "Depth", "Albedo", "Emissive", "Shadow", "Runtime"];
const MODEL_MAPS = {
  "Base colour": "basecolor",
  Mask: "mask",
  Normal: "normal",
  ORM: "orm",
  Emissive: "emissive",
  Runtime: "runtime",
};

/**
 * @param {Bundle} bundle
 * @param {Selection} selection
 * @param {Own} own
 * @returns {Promise<View[]>}
 */
export async function viewsOf(bundle, selection, own) {
  const { target, input } = selection;
  if (target.kind === "copy") return [{ label: "File", clips: [{ name: "", load: async () => [COPIED] }] }];
  const views =
    target.kind === "texture" && input
      ? await textureViews(bundle, { target, input })
      : [...(await spriteViews(bundle, selection)), ...toolViews(selection, own)];
  return views.filter((view) => view.clips.length);
}

/**
 * @param {Bundle} bundle
 * @param {Selection} selection
 * @returns {Promise<View[]>}
 */
async function spriteViews(bundle, { target, input }) {
  const sheet = await sheetOf(bundle, target);
  const [first] = sheet.pages.keys();
  const maps = SPRITE_MAPS.filter((map) => bundle.find(`${first}_${map}.png`));
  const ending = (/** @type {string} */ map) => `_${map.toLowerCase()}.png`;
  const runsIn = (/** @type {Sheet} */ sheet) => (input ? runsOf(sheet, input, target) : [...sheet.animations]);
  const runs = runsIn(sheet);
  const played = playedViews(
    bundle,
    { target, input },
    runs.map(([name]) => name),
    async (bundle, clip) => new Map(runsIn(await sheetOf(bundle, target))).get(clip) ?? [],
  );
  const plane = (/** @type {string} */ ending) => async (/** @type {Frame} */ frame) =>
    framePicture(frame, await bundle.image(frame.page + ending));
  const clips = (/** @type {ReturnType<typeof plane>} */ picture) =>
    runs.map(([name, frames]) => ({
      name,
      plainName: name.slice(0, name.length - (frames[0]?.variant.length ?? 0)),
      load: () => Promise.all(frames.map(picture)),
    }));
  if (!input) {
    const pages = (/** @type {string} */ ending) => ({ isPage: true, clips: pageClips(bundle, sheet, ending) });
    return [
      { label: "Pages", ...pages(".png") },
      { label: "Animations", clips: clips(plane(".png")) },
      ...played,
      ...maps.map((label) => ({ label, ...pages(ending(label)) })),
    ];
  }
  const lit = async (/** @type {Frame} */ frame) =>
    litPicture(await plane(".png")(frame), await plane("_normal.png")(frame), target.is_green_down);
  const isAtlas = target.kind === "atlas";
  return [
    { label: isAtlas ? "Frames" : "Animation", hasSource: true, clips: clips(plane(".png")) },
    ...played,
    { label: "Lit", clips: maps.includes("Normal") ? clips(lit) : [] },
    ...maps.map((label) => ({ label, clips: clips(plane(ending(label))) })),
    {
      label: isAtlas ? "On its page" : "Grid",
      isPage: true,
      clips: pageClips(bundle, sheet, ".png", isAtlas ? input.name : undefined),
    },
  ];
}

/**
 * @param {Selection} selection
 * @param {Own} own
 * @returns {View[]}
 */
function toolViews(selection, own) {
  const { target, input } = selection;
  if (!input) return [];
  /** @type {(label: string, stage: "unscaled" | "uncut", tool: (picture: import("./stage.js").Picture, frame: Frame) => import("./stage.js").Picture) => View} */
  const view = (label, stage, tool) => {
    const load = async () => {
      const bundle = await bakedBundle("tool", { subject: subjectOf(selection), stage });
      const [frame] = [...(await sheetOf(bundle, target)).pages.values()].flat();
      return [tool(framePicture(frame, await bundle.image(`${frame.page}.png`)), frame)];
    };
    return { label, isTool: true, clips: [{ name: label, load }] };
  };
  const hasBorders = !input.is_model && target.kind === "atlas";
  const reach = input.series && target.kind === "atlas" ? ". Its numbered files follow" : "";
  const handles = view(hasBorders ? "Pivot and borders" : "Pivot", "unscaled", (picture, { borders: sides }) =>
    withHandles(picture, sides && [sides.left, sides.top, sides.right, sides.bottom], hasBorders, own, reach),
  );
  return input.is_cut && hasBorders
    ? [handles, view("Cells", "uncut", (picture) => withCells(picture, own))]
    : [handles];
}

/**
 * The art as selectors judge it, to pick a colour from.
 * @param {Selection} selection
 * @param {(color: string) => void} take
 * @returns {View}
 */
export function dropperView({ target, input }, take) {
  const clipOf = (/** @type {Input} */ { name, is_model }) => {
    const load = async () => {
      const bundle = await bakedBundle("tool", { subject: { target: target.name, input: name }, stage: "colors" });
      const [frame] = [...(await sheetOf(bundle, target)).pages.values()].flat();
      return [
        withDropper(framePicture(frame, await bundle.image(`${frame.page}${is_model ? "_albedo" : ""}.png`)), take),
      ];
    };
    return { name, load };
  };
  return { label: "Pick a colour", isTool: true, clips: (input ? [input] : target.inputs).map(clipOf) };
}

/**
 * @param {Bundle} bundle
 * @param {{ target: Target, input: Input }} selection
 * @returns {Promise<View[]>}
 */
async function textureViews(bundle, selection) {
  const ending = (/** @type {string} */ ending) => bundle.names.filter((name) => name.endsWith(ending));
  if (!selection.input.is_model) {
    const frames = (/** @type {string} */ name) =>
      bundle.once(name, async () => pngFrames(name, await bundle.read(name), await bundle.image(name)));
    const clips = ending(".png").map((name) => ({ name, load: () => frames(name) }));
    const mapped = ending(".png").filter((name) => bundle.find(name.replace(/\.png$/, "_runtime.png")));
    return [{ label: "Picture", hasSource: true, clips }, ...playedViews(bundle, selection, mapped)];
  }
  const picture = (/** @type {string} */ name) => ({
    name,
    load: async () => [pagePicture(name, await bundle.image(name))],
  });
  const maps = Object.entries(MODEL_MAPS).map(([label, map]) => ({ label, clips: ending(`_${map}.png`).map(picture) }));
  const [name] = ending(".glb");
  if (!name) return maps;
  const file = await bundle.once("file", () => bundle.read(name));
  const model = () => bundle.once("model", () => openModel(name, file));
  const clips = (await clipNames(file)).map((name, index) => ({
    name,
    load: async () => (await model()).clips[index].frames,
  }));
  return [
    {
      label: "Model",
      hasSource: true,
      clips: [{ name: "At rest", load: async () => [(await model()).rest] }, ...clips],
    },
    ...playedViews(bundle, selection, ["At rest", ...clips.map(({ name }) => name)]),
    { label: "3 × 3", clips: [{ name, load: async () => [(await model()).grid] }] },
    ...maps,
  ];
}

/**
 * An input's own animations, its other frames, and then the animations that it shares with other files.
 * @param {Sheet} sheet
 * @param {Input} picked
 * @param {Target} target
 */
function runsOf(sheet, { name: input, series }, target) {
  const kin = new Set(target.inputs.filter((other) => series && other.series === series).map((other) => other.name));
  const isOwn = (/** @type {Frame} */ frame) => frame.input === input;
  const animations = [...sheet.animations].filter(([, frames]) =>
    frames.some((frame) => isOwn(frame) || kin.has(frame.input ?? "")),
  );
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
