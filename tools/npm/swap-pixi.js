// Runs in the page, in development. It puts changed pictures into the textures that a PixiJS game already holds.
import { Assets, Cache, ExtensionType, LoaderParserPriority, Spritesheet, Texture, extensions } from "pixi.js";

/** @import { ResolvedAsset } from "pixi.js" */

/** Marks the address of a file that is loaded again, and keeps PixiJS and the browser from giving the old one. */
const VERSION = "?fxbake=";

/**
 * What the game has loaded, by its address.
 * @type {Map<string, { asset: unknown, request: ResolvedAsset }>}
 */
const loaded = new Map();
/** Swaps run one after another, so that an older picture never replaces a newer one. */
let swapping = Promise.resolve();

/** @param {string} address */
const pathOf = (address) => decodeURIComponent(new URL(address, location.href).pathname);

/** @param {Spritesheet} sheet */
const pagesOf = (sheet) => [sheet, ...sheet.linkedSheets];

extensions.add({
  extension: { type: ExtensionType.LoadParser, priority: LoaderParserPriority.Low - 1, name: "fxbake" },
  id: "fxbake",
  testParse: async () => true,
  /**
   * @param {unknown} asset
   * @param {ResolvedAsset & { src: string }} request
   */
  async parse(asset, request) {
    // A sprite follows changes to its texture only if that is dynamic.
    const textures = asset instanceof Spritesheet ? Object.values(asset.textures) : [asset];
    for (const texture of textures) if (texture instanceof Texture) texture.dynamic = true;
    const isLaterPage = request.data?.ignoreMultiPack;
    if (!request.src.includes(VERSION) && !isLaterPage) loaded.set(pathOf(request.src), { asset, request });
    return asset;
  },
});

/**
 * @param {Texture} old
 * @param {Texture} fresh
 */
function swapTexture(old, fresh) {
  const { frame, orig, trim, rotate, noFrame, defaultAnchor, defaultBorders, source } = fresh;
  source.scaleMode = old.source.scaleMode;
  source.autoGenerateMipmaps = old.source.autoGenerateMipmaps;
  old.source.unload();
  Object.assign(old, { frame, orig, trim, rotate, noFrame, defaultAnchor, defaultBorders, source });
  old.update();
}

/**
 * A frame may have moved to another page, so textures are paired by their names.
 * @param {Spritesheet} old
 * @param {Spritesheet} fresh
 */
function swapSheet(old, fresh) {
  for (const [name, texture] of pagesOf(fresh).flatMap((page) => Object.entries(page.textures))) {
    const held = pagesOf(old).filter((page) => name in page.textures);
    held.forEach((page) => swapTexture(page.textures[name], texture));
    if (held.length > 0) continue;
    old.textures[name] = texture;
    Cache.set(old.cachePrefix + name, texture);
  }
}

/**
 * The files that a sheet was made from.
 * @param {string} path
 * @param {Spritesheet} sheet
 */
function filesOf(path, sheet) {
  const names = [...(sheet.data.meta.related_multi_packs ?? []), ...pagesOf(sheet).map((page) => page.data.meta.image)];
  return [path, ...names.map((name) => path.replace(/[^/]*$/, () => name ?? ""))];
}

/**
 * What the game may have built from a sheet's data, and would not follow.
 * @param {Spritesheet} sheet
 */
const structureOf = (sheet) => JSON.stringify(pagesOf(sheet).map((page) => page.data.animations));

/** @param {string[]} files */
async function swap(files) {
  const changed = new Set(files.map(pathOf));
  /** @param {ResolvedAsset} request */
  const loadAgain = async (request) => {
    const src = request.src + VERSION + Date.now();
    const fresh = await Assets.loader.load({ ...request, src });
    // The loader would otherwise hold every version for ever.
    for (const key of Object.keys(Assets.loader.promiseCache)) if (key.includes(VERSION)) delete Assets.loader.promiseCache[key];
    return fresh;
  };
  for (const [path, { asset, request }] of loaded) {
    if (!(asset instanceof Spritesheet && asset.data)) continue;
    const own = filesOf(path, asset).filter((file) => changed.delete(file));
    if (own.length === 0) continue;
    const fresh = await loadAgain(request);
    if (structureOf(fresh) !== structureOf(asset)) return location.reload();
    swapSheet(asset, fresh);
  }
  for (const [path, { asset, request }] of loaded) {
    if (!changed.has(path) || asset instanceof Spritesheet) continue;
    if (!(asset instanceof Texture)) return location.reload();
    if (!asset.destroyed) swapTexture(asset, await loadAgain(request));
  }
}

import.meta.hot?.on("fxbake:changed", ({ files }) => {
  swapping = swapping.then(() => swap(files)).catch(() => location.reload());
});
