// Runs in the page. Each cell of job.json is a frame or a model, which plays effects if the cell has `values`.
/* global PIXI, THREE, loadAtlas, loadPage, makeSprite */

const playersOf = (target) => import(`/output/${target}/${target}.js`);

/** Colours are taken in the engine's own forms, and a wrong name or value throws. */
function checkValues(effects) {
  const name = Object.keys(effects).find((name) => name.endsWith("_color"));
  if (!name) return;
  const start = effects[name];
  for (const red of ["red", 0xff0000, [1, 0, 0]]) {
    effects[name] = red;
    if (String(effects[name]) !== "1,0,0,1") throw new Error(`${red} became ${effects[name]}`);
  }
  effects[name] = start;
  for (const wrong of [{ disolve_amount: 1 }, { dissolve_amount: "half" }, { [name]: [1] }]) {
    try {
      Object.assign(effects, wrong);
    } catch {
      continue;
    }
    throw new Error(`${JSON.stringify(wrong)} was accepted`);
  }
}

function play(effects, values) {
  checkValues(effects);
  Object.assign(effects, values);
}

async function pixi({ size: [width, height], cells }) {
  const renderer = await PIXI.autoDetectRenderer({ width, height, backgroundAlpha: 0, preference: "webgl" });
  const [stage, sheets] = [new PIXI.Container(), new Map()];
  for (const { target, stem, frame, animation, index, x, y, values } of cells) {
    const url = `/output/${target}/${stem}.json`;
    if (!sheets.has(url)) {
      sheets.set(url, await loadAtlas(url));
      // The atlases have the same frames' names, and PixiJS warns of each that it already knows.
      PIXI.Cache.reset();
    }
    const pages = [sheets.get(url), ...sheets.get(url).linkedSheets];
    const texture = (name) => pages.find((page) => page.textures[name]).textures[name];
    const runs = Object.assign({}, ...pages.map(({ data }) => ({ ...data.animations, ...data.multipage_animations })));
    const sprite = runs[animation]
      ? new PIXI.AnimatedSprite({ textures: runs[animation].map(texture), updateAnchor: true })
      : new PIXI.Sprite(texture(frame));
    const shown = values ? await (await playersOf(target)).pixiSprite(PIXI, sprite) : sprite;
    sprite.gotoAndStop?.(index);
    if (values) play(shown.effects, values);
    shown.position.set(x, y);
    shown.scale = sprite.texture.source.resolution;
    stage.addChild(shown);
  }
  renderer.render(stage);
  return renderer.canvas;
}

async function startThree([width, height]) {
  globalThis.THREE = await import("three");
  const renderer = new THREE.WebGLRenderer({ alpha: true });
  renderer.setSize(width, height);
  return renderer;
}

async function three({ size, cells }) {
  const renderer = await startThree(size);
  const [scene, atlases] = [new THREE.Scene(), new Map()];
  for (const { target, stem, frame, x, y, values } of cells) {
    const url = `/output/${target}/${stem}.json`;
    if (!atlases.has(url)) {
      const first = await loadPage(url);
      const others = (first.meta.related_multi_packs ?? []).map((file) => loadPage(`/output/${target}/${file}`));
      atlases.set(url, [first, ...(await Promise.all(others))]);
    }
    const page = atlases.get(url).find((page) => frame in page.frames);
    const sprite = makeSprite(page, frame);
    if (values) play(await (await playersOf(target)).threeSprite(THREE, sprite, page), values);
    sprite.scale.setScalar(Number(page.meta.scale));
    sprite.position.set(x, -y, -1);
    scene.add(sprite);
  }
  renderer.render(scene, new THREE.OrthographicCamera(0, size[0], 0, -size[1]));
  return renderer.domElement;
}

/** Each model is turned to show its top and two sides, in a light that is the same from everywhere. */
async function threeModels({ size, cells }) {
  const [renderer, scene] = [await startThree(size), new THREE.Scene()];
  const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
  for (const { target, stem, x, y, zoom, values } of cells) {
    const gltf = await new GLTFLoader().loadAsync(`/output/${target}/${stem}.glb`);
    if (values) play(await (await playersOf(target)).threeModel(THREE, gltf), values);
    gltf.scene.rotation.set(0.6, 0.5, 0);
    gltf.scene.scale.setScalar(zoom);
    gltf.scene.position.set(x, -y, -500);
    scene.add(gltf.scene);
  }
  // Its shadows are drawn, so that their shaders are compiled.
  renderer.shadowMap.enabled = true;
  const sun = Object.assign(new THREE.DirectionalLight(0xffffff, 0), { castShadow: true });
  scene.traverse((node) => Object.assign(node, { castShadow: true, frustumCulled: false }));
  scene.add(sun, new THREE.AmbientLight(0xffffff, Math.PI));
  renderer.render(scene, new THREE.OrthographicCamera(0, size[0], 0, -size[1], 1, 1000));
  return renderer.domElement;
}

export async function draw(engine) {
  const job = await (await fetch("/job.json")).json();
  return (await { pixi, three, threeModels }[engine](job)).toDataURL();
}
