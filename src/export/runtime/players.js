// Written by fxbake, which replaces this file in every build. To change the shaders, edit a copy.
// Each function takes the engine itself first, so this file imports nothing: `import * as PIXI from "pixi.js"`.

/** @import * as Pixi from "pixi.js" */
/** @import * as Three from "three" */
/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */

/**
 * @typedef {Record<string, number | number[]>} Effects The values that a game changes, such as `dissolve_amount`.
 * A colour reads as [red, green, blue, alpha] in sRGB from 0 to 1, and may be set to any colour that the engine knows.
 * @typedef {object} Shader
 * @property {Effects} start
 * @property {Effects} pixelArtStart What starts otherwise on pixel art.
 * @property {string} code GLSL that ends in a function called `fx_play`.
 */

/** @type {{ sprite?: Shader, model?: Shader }} */
const SHADERS = {};

/** @param {Shader | undefined} shader */
function required(shader) {
  if (!shader) throw new Error("this target has no input of that kind: use the function for sprites, or for models");
  return shader;
}

/**
 * @param {Shader} shader
 * @param {boolean} isPixelArt
 * @returns {Effects}
 */
function startOf({ start, pixelArtStart }, isPixelArt) {
  return structuredClone({ ...start, ...(isPixelArt ? pixelArtStart : {}) });
}

/**
 * Makes a wrong name or value throw where it is set. In a shader it would only make the art vanish.
 * @param {Effects} values
 * @param {(color: never) => number[]} toColor The engine's reading of a colour that is not an array.
 * @returns {Effects}
 */
function checked(values, toColor) {
  /** @type {(name: string, value: unknown) => number | number[]} */
  const read = (name, value) => {
    if (!(name in values)) throw new Error(`there is no ${name}, only ${Object.keys(values).join(", ")}`);
    const isColor = Array.isArray(values[name]);
    const given = !isColor ? [value] : Array.isArray(value) ? value : toColor(/** @type {never} */ (value));
    const numbers = isColor ? [given[0], given[1], given[2], given[3] ?? 1] : given;
    if (!numbers.every(Number.isFinite)) throw new Error(`${name} must be a ${isColor ? "colour" : "number"}`);
    return isColor ? numbers : numbers[0];
  };
  // Tweening libraries keep their own state on the object, under names such as `_gsap`.
  return new Proxy(values, {
    set: (target, name, value) => Reflect.set(target, name, typeof name === "string" && name[0] !== "_" ? read(name, value) : value),
  });
}

/**
 * The address of a file that lies beside another.
 * @param {string} url
 * @param {string} file
 */
function beside(url, file) {
  return url.replace(/[^/]*$/, encodeURIComponent(file));
}

// PixiJS, with its WebGL renderer.

const PIXI_VERTEX = `#version 300 es
in vec2 aPosition;
in vec2 aUV;
uniform mat3 uProjectionMatrix, uWorldTransformMatrix, uTransformMatrix;
uniform vec4 uWorldColorAlpha, uColor;
out vec2 vUV;
out vec4 vColor;

void main() {
  gl_Position = vec4((uProjectionMatrix * uWorldTransformMatrix * uTransformMatrix * vec3(aPosition, 1.0)).xy, 0.0, 1.0);
  vUV = aUV;
  vColor = uColor * uWorldColorAlpha;
}`;

/** @param {string} code */
const pixiFragment = (code) => `#version 300 es
precision highp float;
in vec2 vUV;
in vec4 vColor;
uniform sampler2D uTexture;
out vec4 finalColor;
${code}
void main() {
  vec4 color = fx_play(fx_color(fx_unpremultiply(texture(uTexture, vUV))), vUV);
  finalColor = fx_premultiply(vec4(min(fx_to_srgb(color.rgb), 1.0), color.a)) * vColor;
}`;

/** @type {WeakMap<Pixi.TextureSource, { source?: Pixi.TextureSource, loading: Promise<unknown> }>} */
const pixiMaps = new WeakMap();

/**
 * The runtime map of a texture's page. It has no source until it has loaded.
 * @param {typeof Pixi} PIXI
 * @param {Pixi.Texture} texture
 */
function pixiMap(PIXI, { source: page }) {
  const known = pixiMaps.get(page);
  if (known) return known;
  const src = page.label.replace(/(\.(bc7|astc|basis))?\.\w+(?=\?|$)/, "_runtime.png");
  const loading = PIXI.Assets.load({ src, data: { scaleMode: "linear", autoGenerateMipmaps: false } });
  /** @type {{ source?: Pixi.TextureSource, loading: Promise<unknown> }} */
  const map = { loading };
  map.loading = loading.then((loaded) => (map.source = loaded.source));
  pixiMaps.set(page, map);
  return map;
}

/**
 * A mesh that shows the current frame of `sprite`, with effects. Add the mesh to the stage in the sprite's place, and
 * move, scale and tint the mesh. The sprite goes on choosing the frame and the anchor.
 * @template {Pixi.Sprite} Sprite
 * @param {typeof Pixi} PIXI
 * @param {Sprite} sprite A `Sprite` or an `AnimatedSprite`.
 */
export async function pixiSprite(PIXI, sprite) {
  const shader = required(SHADERS.sprite);
  const frames = sprite instanceof PIXI.AnimatedSprite ? sprite.textures : [sprite.texture];
  await Promise.all(frames.map((frame) => pixiMap(PIXI, "texture" in frame ? frame.texture : frame).loading));

  const start = startOf(shader, sprite.texture.source.scaleMode === "nearest");
  const values = Object.entries({ ...start, runtime_resolution: 1, runtime_pixel_art: 0 });
  /** @type {(value: number | number[]) => Pixi.UniformData} */
  const uniform = (value) => ({ value, type: Array.isArray(value) ? "vec4<f32>" : "f32" });
  const effects = new PIXI.UniformGroup(Object.fromEntries(values.map(([name, value]) => [name, uniform(value)])));
  const glProgram = PIXI.GlProgram.from({ vertex: PIXI_VERTEX, fragment: pixiFragment(shader.code), name: "fxbake" });
  const { source: blank } = PIXI.Texture.WHITE;
  const program = new PIXI.Shader({ glProgram, resources: { effects, uTexture: blank, runtime_map: blank } });
  const geometry = new PIXI.MeshGeometry({});
  const mesh = new PIXI.Mesh({ geometry, shader: Object.assign(program, { texture: sprite.texture }) });
  const { position, scale, pivot, skew, rotation, tint, alpha, blendMode } = sprite;
  Object.assign(mesh, { position, scale, pivot, skew, rotation, tint, alpha, blendMode });

  /** @type {(name: string, numbers: number[]) => void} */
  const update = (name, numbers) => {
    const buffer = geometry.getBuffer(name);
    if (numbers.some((number, at) => Math.fround(number) !== buffer.data[at])) buffer.data = new Float32Array(numbers);
  };
  mesh.onRender = () => {
    const { texture, visualBounds: box } = sprite;
    const { source: map } = pixiMap(PIXI, texture);
    // The last frame stays while the map of a new page loads, or a dissolving sprite would flash up whole.
    if (!map) return;
    const { x0, y0, x1, y1, x2, y2, x3, y3 } = texture.uvs;
    update("aPosition", [box.minX, box.minY, box.maxX, box.minY, box.maxX, box.maxY, box.minX, box.maxY]);
    update("aUV", [x0, y0, x1, y1, x2, y2, x3, y3]);
    mesh.texture = texture;
    program.resources.uTexture = texture.source;
    program.resources.runtime_map = map;
    effects.uniforms.runtime_resolution = texture.source.resolution;
    effects.uniforms.runtime_pixel_art = Number(texture.source.scaleMode === "nearest");
  };
  mesh.on("destroyed", () => [geometry, program, sprite].forEach((part) => part.destroy()));
  mesh.onRender(/** @type {never} */ (null));
  const toColor = (/** @type {Pixi.ColorSource} */ color) => new PIXI.Color(color).toArray();
  return Object.assign(mesh, { sprite, effects: checked(/** @type {Effects} */ (effects.uniforms), toColor) });
}

// three.js, with its WebGL renderer.

/** @type {Map<string, Promise<Three.Texture>>} */
const threeMaps = new Map();

/**
 * @param {Pick<typeof Three, "TextureLoader" | "LinearFilter">} THREE
 * @param {string | Three.Texture} given The runtime map, or its address.
 * @param {boolean} flipY
 */
async function threeMap(THREE, given, flipY) {
  const settings = { flipY, generateMipmaps: false, minFilter: THREE.LinearFilter };
  if (typeof given !== "string") return Object.assign(given, settings);
  const key = `${flipY} ${given}`;
  const fail = () => Promise.reject(new Error(`cannot load the runtime map ${given}`));
  const map = threeMaps.get(key) ?? new THREE.TextureLoader().loadAsync(given).catch(fail);
  threeMaps.set(key, map);
  return Object.assign(await map, settings);
}

/**
 * @param {Pick<typeof Three, "Color">} THREE
 * @param {Effects} start
 */
function threeEffects(THREE, start) {
  return checked(start, (/** @type {Three.ColorRepresentation} */ color) => {
    const hex = new THREE.Color(color).getHex();
    return [16, 8, 0].map((shift) => ((hex >> shift) & 255) / 255);
  });
}

/**
 * Adds the effects to one of three.js's own materials, which keeps its lighting, fog and skinning.
 * @template {Three.Material} Material
 * @param {Material} material
 * @param {Shader} shader
 * @param {Effects} effects
 * @param {Record<string, unknown>} fixed The other uniforms' values.
 * @param {Record<string, string>} chunks What takes the place of each `#include`, which `$&` stands for.
 */
function extend(material, shader, effects, fixed, chunks) {
  /** @type {(text: string) => string} */
  const changed = (text) =>
    Object.entries(chunks).reduce((text, [chunk, code]) => text.replace(`#include <${chunk}>`, code), text);
  material.customProgramCacheKey = () => shader.code + Object.values(chunks);
  material.onBeforeCompile = (program) => {
    for (const [name, value] of Object.entries(fixed)) program.uniforms[name] = { value };
    for (const name in shader.start) {
      program.uniforms[name] = Object.defineProperty({ value: 0 }, "value", { get: () => effects[name] });
    }
    program.vertexShader = changed(program.vertexShader);
    program.fragmentShader = changed(program.fragmentShader).replace("void main()", `${shader.code}\n$&`);
  };
  return material;
}

/**
 * Gives a mesh or a `THREE.Sprite` a copy of its material that plays the effects, and returns their values.
 * @param {Pick<typeof Three, "TextureLoader" | "LinearFilter" | "NearestFilter" | "Color">} THREE
 * @param {{ material: Three.MeshBasicMaterial | Three.MeshStandardMaterial | Three.SpriteMaterial }} object
 * @param {object} page
 * @param {string} [page.url] The page's data file, beside which `meta` names the runtime map.
 * @param {string | Three.Texture} [page.runtimeMap] The map or its address, for a picture that has no data file.
 * @param {{ runtimeMap?: string, scale?: string | number, premultiplied?: boolean }} [page.meta]
 * @param {Effects} [page.effects] Values to share with another object, such as another frame of one animation.
 * @param {Shader} [page.shader]
 */
export async function threeSprite(THREE, object, { url = "", meta = {}, runtimeMap, effects, shader }) {
  shader ??= required(SHADERS.sprite);
  runtimeMap ??= meta.runtimeMap && beside(url, meta.runtimeMap);
  if (!runtimeMap) throw new Error("the page was not baked with `runtime`");
  const { map: picture } = object.material;
  if (!picture) throw new Error("the material has no `map`");
  const isPixelArt = picture.magFilter === THREE.NearestFilter;
  const fixed = {
    runtime_map: await threeMap(THREE, runtimeMap, picture.flipY),
    runtime_resolution: Number(meta.scale ?? String(runtimeMap).match(/@([\d.]+)x_runtime/)?.[1] ?? 1),
    runtime_pixel_art: Number(isPixelArt),
  };
  const [decode, encode] = meta.premultiplied
    ? [
        "art = fx_color(fx_unpremultiply(vec4(fx_to_srgb(art.rgb), art.a)));",
        "art = fx_color(fx_premultiply(vec4(min(fx_to_srgb(art.rgb), 1.0), art.a)));",
      ]
    : ["", ""];
  const play = `vec4 art = texture2D(map, vMapUv); ${decode} art = fx_play(art, vMapUv); ${encode} diffuseColor *= art;`;
  effects ??= threeEffects(THREE, startOf(shader, isPixelArt));
  object.material = extend(object.material.clone(), shader, effects, fixed, { map_fragment: play });
  return effects;
}

const THREE_MODEL = {
  uv_pars_vertex: "$&\nattribute vec2 runtimeUv;\nvarying vec2 vRuntimeUv;",
  uv_vertex: "$&\nvRuntimeUv = runtimeUv;",
  uv_pars_fragment: "$&\nvarying vec2 vRuntimeUv;\nuniform float runtime_one_sided;",
  alphatest_fragment: `$&
    vec3 fxLight = vec3(0.0);
    float fxRough = 0.0, fxBare, fxLeft, fxOpened;
    fx_play(vRuntimeUv, diffuseColor.rgb, fxLight, fxRough, fxBare, fxLeft, fxOpened);
    if (fxLeft < 0.5 || (!gl_FrontFacing && runtime_one_sided > fxOpened)) discard;
    diffuseColor.a = mix(smoothstep(0.0, 0.15, diffuseColor.a), diffuseColor.a, fxBare);
    #ifndef STANDARD
    diffuseColor.rgb += fxLight;
    #endif`,
  emissivemap_fragment: `$&
    #ifdef STANDARD
    totalEmissiveRadiance = totalEmissiveRadiance * fxBare + fxLight;
    roughnessFactor = roughnessFactor * fxBare + fxRough;
    metalnessFactor *= fxBare;
    normal = normalize(mix(nonPerturbedNormal, normal, fxBare));
    #endif`,
};

/**
 * Gives a loaded model copies of its materials that play the effects, in its shadows too, and returns their values.
 * @param {Pick<typeof Three, "TextureLoader" | "LinearFilter" | "Color" | "DoubleSide" | "BackSide" | "MeshDepthMaterial" | "MeshDistanceMaterial">} THREE
 * @param {GLTF} gltf
 * @param {object} [options]
 * @param {Three.Object3D} [options.scene] A clone of `gltf.scene`, which then has values of its own.
 * @param {string | Three.Texture} [options.runtimeMap] The map or its address, if it does not lie beside the model.
 * @param {Shader} [options.shader]
 */
export async function threeModel(THREE, gltf, { scene = gltf.scene, runtimeMap, shader = required(SHADERS.model) } = {}) {
  /** @type {{ map: string, texCoord: number } | undefined} */
  const runtime = gltf.asset.extras?.fxbakeRuntime;
  if (!runtime) throw new Error("the model was not baked with `runtime`");
  const runtime_map = await threeMap(THREE, runtimeMap ?? beside(gltf.parser.options.path, runtime.map), false);
  const attribute = ["uv", "uv1", "uv2", "uv3"][runtime.texCoord] ?? `texcoord_${runtime.texCoord}`;
  const effects = threeEffects(THREE, startOf(shader, false));
  /** @type {<Material extends Three.Material>(material: Material, isOneSided?: boolean) => Material} */
  const played = (material, isOneSided = false) =>
    extend(material, shader, effects, { runtime_map, runtime_one_sided: Number(isOneSided) }, THREE_MODEL);
  /** @type {Map<Three.Material, Three.Material>} */
  const copies = new Map();
  /** @type {(own: Three.Material) => Three.Material} */
  const copyOf = (own) => {
    const isOneSided = own.side !== THREE.DoubleSide;
    const copy = copies.get(own) ?? played(own.clone(), isOneSided);
    // The holes of a dissolve show the inside.
    if (isOneSided && "dissolve_amount" in effects) {
      Object.assign(copy, { side: THREE.DoubleSide, shadowSide: THREE.BackSide, forceSinglePass: true });
    }
    copies.set(own, copy);
    return copy;
  };
  scene.traverse((node) => {
    const mesh = /** @type {Three.Mesh} */ (node);
    if (!mesh.isMesh || !mesh.geometry.hasAttribute(attribute)) return;
    mesh.geometry.setAttribute("runtimeUv", mesh.geometry.getAttribute(attribute));
    mesh.material = Array.isArray(mesh.material) ? mesh.material.map(copyOf) : copyOf(mesh.material);
    mesh.customDepthMaterial = played(new THREE.MeshDepthMaterial());
    mesh.customDistanceMaterial = played(new THREE.MeshDistanceMaterial());
  });
  return effects;
}
