// The effects that the game plays: the target's own shader, drawn by three.js, with a slider for each of its numbers.

import { bakedBundle, subjectOf } from "./api.js";
import { find, make, refill } from "./dom.js";
import { loadThree, openModel } from "./model.js";
import { framePicture, storedArea } from "./pictures.js";
import { threeModel, threeSprite } from "./players.js";
import { sheetOf } from "./sheet.js";

/** @import * as Three from "three" */
/** @import { Bundle, Selection } from "./api.js" */
/** @import { Effects } from "./players.js" */
/** @import { Frame } from "./sheet.js" */
/** @import { Layer, Picture } from "./stage.js" */
/** @typedef {import("./players.js").Shader & { ranges: Record<string, number[]> }} Shader */

const MAP = "_runtime.png";

/** @type {Map<string, { start: number, value: number }>} A slider stays where it was put, until the manifest changes its start. */
const moved = new Map();
/** @type {Three.WebGLRenderer | undefined} */
let renderer;
/** @type {Three.Texture[]} Those of the clip on show. */
let textures = [];

/**
 * The view of a selection that has a runtime map. `clips` are the names of the plain view's clips.
 * @param {Bundle} shown
 * @param {Selection} selection
 * @param {string[]} clips
 * @param {(bundle: Bundle, clip: string) => Promise<Frame[]>} [framesOf] For an atlas.
 * @returns {import("./views.js").View[]}
 */
export function playedViews(shown, selection, clips, framesOf) {
  if (!shown.names.some((name) => name.endsWith(MAP))) return [];
  /** @type {(clip: string, index: number) => Promise<Layer[]>} */
  const load = async (clip, index) => {
    // Only a preview has the shader in the form that the page reads.
    const trial = { subject: framesOf ? { target: selection.target.name } : subjectOf(selection), resolution: selection.target.resolution };
    const bundle = named(shown, ".runtime") ? shown : await shown.once("played", () => bakedBundle("played", trial));
    /** @type {{ sprite: Shader, model: Shader }} */
    const { sprite, model } = JSON.parse(await (await bundle.read(named(bundle, ".runtime"))).text());
    if (named(bundle, ".glb")) return playedModel(bundle, model, index);
    const frames = framesOf ? await framesOf(bundle, clip) : [await wholePicture(bundle, clip)];
    const isPixelArt = !!framesOf && (await sheetOf(bundle, selection.target)).isPixelArt;
    return playedFrames(bundle, sprite, frames, { scale: selection.target.resolution }, isPixelArt || (!framesOf && (await isCrisp(bundle))));
  };
  return [{ label: "Played", hasSliders: true, clips: clips.map((name, index) => ({ name, load: () => load(name, index) })) }];
}

/**
 * @param {Bundle} bundle
 * @param {string} ending
 */
function named(bundle, ending) {
  return bundle.names.find((name) => name.endsWith(ending)) ?? "";
}

/**
 * A texture target's picture has no data file, but Godot's material says whether it is pixel art.
 * @param {Bundle} bundle
 */
async function isCrisp(bundle) {
  return (await (await bundle.read(named(bundle, ".material.tres"))).text()).includes("runtime_pixel_art = 1");
}

/**
 * @param {Bundle} bundle
 * @param {string} name
 * @returns {Promise<Frame>}
 */
async function wholePicture(bundle, name) {
  const { width: w, height: h } = await bundle.image(name);
  const area = { x: 0, y: 0, w, h };
  const place = { frame: area, spriteSourceSize: area, sourceSize: area, rotated: false, anticlockwise: false };
  return { name, page: name.slice(0, -".png".length), input: undefined, variant: "", anchor: { x: 0.5, y: 0.5 }, ...place };
}

/**
 * Gives `use` an address of one of the bundle's files.
 * @template Value
 * @param {Bundle} bundle
 * @param {string} name
 * @param {(url: string) => Promise<Value>} use
 */
async function withUrl(bundle, name, use) {
  const url = URL.createObjectURL(await bundle.read(name));
  return use(url).finally(() => URL.revokeObjectURL(url));
}

/**
 * @param {Bundle} bundle
 * @param {Shader} shader
 * @param {number} clip 0 is the model at rest.
 */
async function playedModel(bundle, shader, clip) {
  const name = named(bundle, ".glb");
  const { model, effects } = await bundle.once("played model", async () => {
    const model = await openModel(name, await bundle.read(name));
    const three = await loadThree();
    const runtimeMap = await withUrl(bundle, named(bundle, MAP), (url) => new three.TextureLoader().loadAsync(url));
    return { model, effects: await threeModel(three, model.gltf, { runtimeMap, shader }) };
  });
  showSliders(shader, effects, false);
  return clip ? model.clips[clip - 1].frames : [model.rest];
}

/**
 * @param {Bundle} bundle
 * @param {Shader} shader
 * @param {Frame[]} frames
 * @param {{ scale: number }} meta
 * @param {boolean} isPixelArt
 * @returns {Promise<Picture[]>}
 */
async function playedFrames(bundle, shader, frames, meta, isPixelArt) {
  const three = await loadThree();
  const drawer = (renderer ??= new three.WebGLRenderer({ alpha: true }));
  textures.splice(0).forEach((texture) => texture.dispose());
  const load = async (/** @type {string} */ name) => {
    const texture = await withUrl(bundle, name, (url) => new three.TextureLoader().loadAsync(url));
    textures.push(texture);
    return texture;
  };
  /** @type {Effects | undefined} */
  let effects;
  /** @type {Map<string, Three.Mesh>} */
  const quads = new Map();
  for (const page of new Set(frames.map((frame) => frame.page))) {
    const map = await load(`${page}.png`);
    const magFilter = isPixelArt ? three.NearestFilter : three.LinearFilter;
    Object.assign(map, { colorSpace: three.SRGBColorSpace, generateMipmaps: false, magFilter, minFilter: magFilter });
    const material = new three.MeshBasicMaterial({ map, transparent: true, premultipliedAlpha: true });
    const { width, height } = map.image;
    const quad = new three.Mesh(new three.PlaneGeometry(width, height).translate(width / 2, -height / 2, 0), material);
    effects = await threeSprite(three, quad, { runtimeMap: await load(page + MAP), meta, effects, shader });
    quads.set(page, quad);
  }
  showSliders(shader, effects ?? {}, isPixelArt);
  return frames.map((frame) => {
    const { x, y, w, h } = storedArea(frame);
    const picture = framePicture({ ...frame, frame: { ...frame.frame, x: 0, y: 0 } }, drawer.domElement);
    /** @type {Picture["draw"]} */
    const draw = (context, look) => {
      drawer.setSize(w, h, false);
      drawer.render(/** @type {Three.Mesh} */ (quads.get(frame.page)), new three.OrthographicCamera(x, x + w, -y, -y - h, -1, 1));
      picture.draw(context, look);
    };
    return { ...picture, draw };
  });
}

/**
 * @param {Shader} shader
 * @param {Effects} effects
 * @param {boolean} isPixelArt
 */
function showSliders({ ranges, start: usual, pixelArtStart }, effects, isPixelArt) {
  const sliders = Object.entries(ranges).map(([name, [min, max]]) => {
    const start = Number((isPixelArt ? pixelArtStart[name] : undefined) ?? usual[name]);
    const last = moved.get(name);
    const slider = make("input", { type: "range", min: String(min), max: String(max), step: "any", ariaLabel: name });
    const number = make("output");
    const show = () => {
      effects[name] = slider.valueAsNumber;
      number.value = String(Number(slider.valueAsNumber.toFixed(2)));
    };
    slider.valueAsNumber = last?.start === start ? last.value : start;
    slider.oninput = () => {
      moved.set(name, { start, value: slider.valueAsNumber });
      show();
    };
    show();
    return make("label", {}, make("span", {}, name), slider, number);
  });
  refill(find("played", HTMLElement), ...sliders);
}
