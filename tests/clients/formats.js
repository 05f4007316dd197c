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

async function phaser({ size: [width, height], atlases }) {
  const scene = await new Promise((ready, fail) => {
    addEventListener("error", (event) => fail(event.error));
    function preload() {
      for (const { folder, stem, image } of atlases) {
        loadAtlas(this, stem, `/${folder}/${stem}.phaser.json`, { bc7: "BPTC", astc: "ASTC" }[image]);
      }
    }
    function create() {
      setTimeout(ready, 0, this);
    }
    const settings = { width, height, backgroundColor: GREY, banner: false, audio: { noAudio: true } };
    new Phaser.Game({ type: Phaser.WEBGL, mipmapFilter: "LINEAR_MIPMAP_LINEAR", ...settings, scene: { preload, create } });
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

/** The page that PixiJS takes when it may choose among `src`, and the anchor of a nine-slice of each of `frames`. */
export async function chooseAndSlice(src, ...frames) {
  const sheet = await loadAtlas(src);
  const anchors = frames.map((frame) => new PIXI.NineSliceSprite(sheet.textures[frame]).anchor);
  return [sheet.data.meta.image, ...anchors.map(({ x, y }) => [x, y])];
}
