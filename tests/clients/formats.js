// Runs in the page. Each engine loads the atlas `a` as docs/engines.md says, and draws its frames in a grid.
/* global Phaser, PIXI */

const FOLDER = "/output/a";
const MODULES = "/clients/node_modules";
const GREY = 0x808080;

const json = async (url) => (await fetch(url)).json();

async function pixi({ stem, size: [width, height], places }) {
  const transcoder = `${location.origin}${MODULES}/pixi.js/transcoders/ktx/libktx`;
  PIXI.setKTXTranscoderPath({ jsUrl: `${transcoder}.js`, wasmUrl: `${transcoder}.wasm` });
  PIXI.extensions.add(PIXI.loadDDS, PIXI.loadKTX, PIXI.loadKTX2);
  const renderer = await PIXI.autoDetectRenderer({ width, height, background: GREY, preference: "webgl" });
  const sheet = await PIXI.Assets.load(`${stem}.json`);
  const textures = Object.assign({}, ...[sheet, ...sheet.linkedSheets].map((page) => page.textures));
  const sprites = places.map(([name, x, y]) => new PIXI.Sprite({ texture: textures[name], x, y, anchor: { x: 0, y: 0 } }));
  renderer.render(new PIXI.Container({ children: sprites }));
  return renderer.canvas.toDataURL();
}

async function phaser({ image, stem, size: [width, height], places }) {
  const blocks = { bc7: "BPTC", astc: "ASTC" }[image];
  const scene = await new Promise((ready) => {
    function preload() {
      const url = `${stem}.phaser.json`;
      if (blocks) this.load.texture("a", { [blocks]: { type: "KTX", multiAtlasURL: url, multiPath: FOLDER } });
      else this.load.multiatlas("a", url, FOLDER);
    }
    function create() {
      setTimeout(ready, 0, this);
    }
    const settings = { width, height, backgroundColor: GREY, banner: false, audio: { noAudio: true } };
    new Phaser.Game({ type: Phaser.WEBGL, ...settings, scene: { preload, create } });
  });
  scene.game.loop.stop();
  for (const [name, x, y] of places) scene.add.image(x, y, "a", name).setOrigin(0);
  scene.game.step(performance.now(), 16);
  return scene.game.canvas.toDataURL();
}

async function three({ stem, size: [width, height], places }) {
  const THREE = await import("three");
  const { KTX2Loader } = await import("three/addons/loaders/KTX2Loader.js");
  const renderer = new THREE.WebGLRenderer();
  renderer.setSize(width, height);
  renderer.setClearColor(GREY);
  const ktx2 = new KTX2Loader().setTranscoderPath(`${MODULES}/three/examples/jsm/libs/basis/`).detectSupport(renderer);
  const first = await json(`${stem}.json`);
  const others = first.meta.related_multi_packs.map((file) => json(`${FOLDER}/${file}`));
  const scene = new THREE.Scene();
  for (const { meta, frames } of [first, ...(await Promise.all(others))]) {
    const loader = meta.image.endsWith(".ktx2") ? ktx2 : new THREE.TextureLoader();
    const page = await loader.loadAsync(`${FOLDER}/${meta.image}`);
    Object.assign(page, { flipY: false, colorSpace: THREE.SRGBColorSpace });
    for (const [name, left, top] of places.filter(([name]) => name in frames)) {
      const { frame, spriteSourceSize: trim } = frames[name];
      const map = page.clone();
      map.offset.set(frame.x / meta.size.w, (frame.y + frame.h) / meta.size.h);
      map.repeat.set(frame.w / meta.size.w, -frame.h / meta.size.h);
      const sprite = new THREE.Sprite(new THREE.SpriteMaterial({ map }));
      sprite.scale.set(frame.w, frame.h, 1);
      sprite.position.set(left + trim.x + frame.w / 2, -(top + trim.y + frame.h / 2), -1);
      scene.add(sprite);
    }
  }
  renderer.render(scene, new THREE.OrthographicCamera(0, width, 0, -height));
  return renderer.domElement.toDataURL();
}

/** Each picture format with what was drawn of it, as a data URL. */
export async function drawAll(engine) {
  const { frames, images, cell, columns, size } = await json("/job.json");
  const places = frames.map((name, index) => [name, (index % columns) * cell, Math.floor(index / columns) * cell]);
  const draw = { pixi, phaser, phaser4: phaser, three }[engine];
  const drawn = [];
  for (const image of images) {
    const stem = image === images[0] ? `${FOLDER}/a` : `${FOLDER}/a.${image}`;
    drawn.push([image, await draw({ image, stem, size, places })]);
  }
  return drawn;
}
