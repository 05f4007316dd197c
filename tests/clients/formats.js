// Runs in the page. Each engine loads the atlases of job.json with the code of docs/engines.md, and draws their frames.
/* global Phaser, PIXI, THREE, addSprite, loadAtlas, loadPage, makeSprite, shareMaps */

const MODULES = "/clients/node_modules";
const GREY = 0x808080;

const json = async (url) => (await fetch(url)).json();

async function pixi({ size: [width, height], atlases }) {
  const transcoder = `${location.origin}${MODULES}/pixi.js/transcoders/ktx/libktx`;
  PIXI.setKTXTranscoderPath({ jsUrl: `${transcoder}.js`, wasmUrl: `${transcoder}.wasm` });
  PIXI.extensions.add(PIXI.loadDDS, PIXI.loadKTX, PIXI.loadKTX2);
  const renderer = await PIXI.autoDetectRenderer({ width, height, background: GREY, preference: "webgl" });
  const stage = new PIXI.Container();
  for (const { folder, stem, premultiplied, draws } of atlases) {
    await loadAtlas(`/${folder}/${stem}.json`, { premultiplied });
    for (const { frame, x, y, zoom } of draws) {
      stage.addChild(new PIXI.Sprite({ texture: PIXI.Texture.from(frame), x, y, scale: zoom }));
    }
  }
  renderer.render(stage);
  return renderer.canvas;
}

/** A scene, once all that `load` asks of it has arrived. */
function startPhaser([width, height], load) {
  return new Promise((ready, fail) => {
    addEventListener("error", (event) => fail(event.error));
    function preload() {
      load(this);
    }
    function create() {
      setTimeout(ready, 0, this);
    }
    const settings = { width, height, backgroundColor: GREY, banner: false, audio: { noAudio: true } };
    new Phaser.Game({ type: Phaser.WEBGL, mipmapFilter: "LINEAR_MIPMAP_LINEAR", ...settings, scene: { preload, create } });
  });
}

async function phaser({ size, atlases }) {
  const scene = await startPhaser(size, (scene) => {
    for (const { folder, stem, image } of atlases) {
      loadAtlas(scene, stem, `/${folder}/${stem}.phaser.json`, { bc7: "BPTC", astc: "ASTC" }[image]);
    }
  });
  scene.game.loop.stop();
  for (const { stem, normals, draws } of atlases) {
    const { source, dataSource } = scene.textures.get(stem);
    if (normals && dataSource.length !== source.length) throw new Error(`${stem} lacks a normal page`);
    for (const { frame, x, y, zoom } of draws) addSprite(scene, x, y, stem, frame).scale *= zoom;
  }
  scene.game.step(performance.now(), 16);
  return scene.game.canvas;
}

async function startThree(width, height) {
  globalThis.THREE = await import("three");
  const { KTX2Loader } = await import("three/addons/loaders/KTX2Loader.js");
  const renderer = new THREE.WebGLRenderer();
  renderer.setSize(width, height);
  renderer.setClearColor(GREY);
  const ktx2 = new KTX2Loader().setTranscoderPath(`${MODULES}/three/examples/jsm/libs/basis/`);
  return { renderer, ktx2: ktx2.detectSupport(renderer), scene: new THREE.Scene() };
}

async function three({ size: [width, height], atlases }) {
  const { renderer, ktx2, scene } = await startThree(width, height);
  for (const { folder, stem, draws } of atlases) {
    const first = await loadPage(`/${folder}/${stem}.json`, ktx2);
    const others = first.meta.related_multi_packs.map((file) => loadPage(`/${folder}/${file}`, ktx2));
    const pages = [first, ...(await Promise.all(others))];
    for (const { frame, x, y, zoom } of draws) {
      const page = pages.find((page) => frame in page.frames);
      const sprite = makeSprite(page, frame);
      sprite.scale.setScalar(zoom);
      sprite.position.set(x, -y, -1);
      scene.add(sprite);
    }
  }
  renderer.render(scene, new THREE.OrthographicCamera(0, width, 0, -height));
  return renderer.domElement;
}

/** What the engine drew, as a data URL. */
export async function draw(engine) {
  const canvas = await { pixi, phaser, phaser4: phaser, three }[engine](await json("/job.json"));
  return canvas.toDataURL();
}

/** How many textures three.js uploads to draw `models`. */
export async function countTextures(...models) {
  const { renderer, ktx2, scene } = await startThree(16, 16);
  const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
  const loader = shareMaps(new GLTFLoader().setKTX2Loader(ktx2));
  const count = (...objects) => {
    scene.add(...objects).traverse((object) => (object.frustumCulled = false));
    renderer.render(scene, new THREE.PerspectiveCamera());
    return renderer.info.memory.textures;
  };
  // The standard material has a lookup table of its own.
  const before = count(new THREE.Mesh(new THREE.PlaneGeometry(), new THREE.MeshStandardMaterial()));
  const loaded = await Promise.all(models.map((url) => loader.loadAsync(url)));
  return count(...loaded.map((model) => model.scene)) - before;
}

/** Draws a model from the front, lit evenly, in a view of 4 units about the origin. Its clips have played for a second. */
export async function drawModel(url) {
  const { renderer, scene } = await startThree(128, 128);
  const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
  const model = await new GLTFLoader().loadAsync(url);
  const mixer = new THREE.AnimationMixer(model.scene);
  for (const clip of model.animations) mixer.clipAction(clip).play();
  mixer.update(1);
  scene.add(model.scene, new THREE.AmbientLight(0xffffff, Math.PI));
  renderer.setClearColor(0);
  renderer.render(scene, new THREE.OrthographicCamera(-2, 2, 2, -2, -10, 10));
  return renderer.domElement.toDataURL();
}

/** The page that PixiJS takes when it may choose among `src`, and the anchor of a nine-slice of each of `frames`. */
export async function chooseAndSlice(src, ...frames) {
  const sheet = await loadAtlas(src);
  const anchors = frames.map((frame) => new PIXI.NineSliceSprite(sheet.textures[frame]).anchor);
  return [sheet.data.meta.image, ...anchors.map(({ x, y }) => [x, y])];
}

/** Loads every bundle of the index at half the resolution, and gives some textures' files, widths and filters. */
export async function loadManifest() {
  PIXI.extensions.add(PIXI.loadKTX, PIXI.detectCompressed);
  const manifest = await json("/output/index.json");
  await PIXI.Assets.init({ manifest, basePath: "/output", texturePreference: { resolution: 0.5 } });
  await PIXI.Assets.loadBundle(manifest.bundles.map((bundle) => bundle.name));
  const describe = (name) => {
    const { source, width } = PIXI.Assets.get(name);
    return [name, [source.label.split("/").pop(), width, source.scaleMode]];
  };
  return { ...Object.fromEntries(["level/run_1", "block_run_1", "dot", "sky #1"].map(describe)), text: PIXI.Assets.get("text") };
}

/** Loads a section of the pack, or all of it. Gives each atlas's page or picture's width, the animations, and a copied file. */
export async function loadPack(section) {
  const { textures, anims, cache } = await startPhaser([16, 16], (scene) => {
    scene.load.setBaseURL("/output/").pack("index", "index.json", section || undefined);
  });
  const describe = (key) => [key, textures.get(key).customData.image ?? textures.get(key).source[0].width];
  const played = anims.anims.values().filter((animation) => animation.frames.length === 2);
  return [Object.fromEntries(textures.getTextureKeys().map(describe)), played.map(({ key }) => key).sort(), cache.json.get("text")];
}
