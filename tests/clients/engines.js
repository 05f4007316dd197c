// Runs in the page. Each loader follows what docs/engines.md says of it.
/* global Phaser, PIXI */

const SIZE = 96;
const BACKGROUND = "#808080";
// Engines multiply by alpha in 8 bits, and round in their own ways.
const TOLERANCE = 2;

const json = async (url) => (await fetch(url)).json();

function pixels(picture) {
  const context = new OffscreenCanvas(SIZE, SIZE).getContext("2d");
  context.fillStyle = BACKGROUND;
  context.fillRect(0, 0, SIZE, SIZE);
  context.drawImage(picture, 0, 0);
  return context.getImageData(0, 0, SIZE, SIZE).data;
}

async function pixi(folder, target) {
  const src = `${folder}/${target}.json`;
  const { premultiplied } = (await json(src)).meta;
  const textureOptions = premultiplied ? { alphaMode: "premultiplied-alpha" } : {};
  const sheet = await PIXI.Assets.load({ src, data: { textureOptions } });
  const pages = [sheet, ...sheet.linkedSheets];
  const sprites = {};
  for (const [name, textures] of pages.flatMap((page) => Object.entries(page.animations))) {
    sprites[name] = new PIXI.AnimatedSprite(textures, false);
  }
  for (const [name, frames] of Object.entries(sheet.data.multipage_animations ?? {})) {
    sprites[name] = PIXI.AnimatedSprite.fromFrames(frames);
  }

  const renderer = await PIXI.autoDetectRenderer({
    width: SIZE,
    height: SIZE,
    background: BACKGROUND,
    preference: "webgl",
  });
  const durations = Object.assign({}, ...pages.map((page) => page.data.frames));
  const timed = ({ label }) => [label, durations[label].duration];
  return {
    animations: Object.entries(sprites).map(([name, sprite]) => [name, sprite.textures.map(timed)]),
    draw(name) {
      const sprite = PIXI.Sprite.from(name);
      const pivot = [sprite.anchor.x, sprite.anchor.y];
      sprite.anchor.set(0);
      renderer.render(sprite);
      return { canvas: renderer.canvas, pivot };
    },
  };
}

/** `locate` gives a frame's texture and key there; `nameOf` is its inverse. */
async function phaser(type, { preload, create, locate, nameOf = (frame) => frame.textureFrame }) {
  const scene = await new Promise((ready) => {
    const settings = { width: SIZE, height: SIZE, backgroundColor: BACKGROUND, antialias: false };
    const scene = {
      preload() {
        preload(this.load);
      },
      create() {
        setTimeout(ready, 0, this);
      },
    };
    new Phaser.Game({ type, ...settings, banner: false, audio: { noAudio: true }, scene });
  });
  scene.game.loop.stop();
  create(scene);

  const played = (animation) => {
    const frames = animation.frames.map((frame) => [nameOf(frame), frame.duration]);
    return animation.yoyo ? [...frames, ...frames.slice(1, -1).reverse()] : frames;
  };
  return {
    animations: scene.anims.anims.values().map((animation) => [animation.key, played(animation)]),
    draw(name) {
      scene.children.removeAll(true);
      const image = scene.add.image(0, 0, ...locate(name));
      const pivot = [image.originX, image.originY];
      image.setOrigin(0);
      scene.game.step(performance.now(), 16);
      return { canvas: scene.game.canvas, pivot };
    },
  };
}

const multiatlas = (type) => (folder, target) =>
  phaser(type, {
    preload(load) {
      load.multiatlas(target, `${folder}/${target}.phaser.json`, folder);
      load.json("anims", `${folder}/${target}.phaser.json`);
    },
    create: (scene) => scene.anims.fromJSON(scene.cache.json.get("anims")),
    locate: (name) => [target, name],
  });

async function phaserJson(folder, target) {
  const first = await json(`${folder}/${target}.json`);
  const others = (first.meta.related_multi_packs ?? []).map((file) => json(`${folder}/${file}`));
  const pages = [first, ...(await Promise.all(others))];
  const locate = (name) => [pages.find((page) => name in page.frames).meta.image, name];
  const frame = (name) => {
    const { duration } = pages.find((page) => name in page.frames).frames[name];
    return { key: locate(name)[0], frame: name, duration };
  };
  return phaser(Phaser.WEBGL, {
    preload(load) {
      for (const page of pages) load.atlas(page.meta.image, `${folder}/${page.meta.image}`, page);
    },
    create(scene) {
      const lists = [first.multipage_animations ?? {}, ...pages.map((page) => page.animations)];
      for (const [key, names] of lists.flatMap(Object.entries)) {
        scene.anims.create({ key, frames: names.map(frame) });
      }
    },
    locate,
  });
}

async function phaserAseprite(folder, target) {
  const url = `${folder}/${target}.aseprite.json`;
  const { frames } = await json(url);
  return phaser(Phaser.WEBGL, {
    preload: (load) => load.aseprite(target, `${folder}/${target}.png`, url),
    create: (scene) => scene.anims.createFromAseprite(target),
    locate: (name) => [target, Object.keys(frames).find((key) => frames[key].filename === name)],
    nameOf: (frame) => frames[frame.textureFrame].filename,
  });
}

const LOADERS = {
  pixi,
  "phaser-json": phaserJson,
  "phaser-webgl": multiatlas(Phaser.WEBGL),
  "phaser-canvas": multiatlas(Phaser.CANVAS),
  "phaser-aseprite": phaserAseprite,
};

/** For each loader: whether each frame was drawn right, its pivot, and the animations as they play. */
export async function report(target, loaders) {
  const expected = [];
  for (const [name, file] of Object.entries(await json("/expected.json"))) {
    const blob = await (await fetch(`/${file}`)).blob();
    expected.push([name, pixels(await createImageBitmap(blob))]);
  }
  const reports = {};
  for (const loader of loaders) {
    const { animations, draw } = await LOADERS[loader](`/output/${target}`, target);
    const frames = expected.map(([name, wanted]) => {
      const { canvas, pivot } = draw(name);
      const equal = pixels(canvas).every((value, at) => Math.abs(value - wanted[at]) <= TOLERANCE);
      return [name, { equal, pivot }];
    });
    reports[loader] = {
      frames: Object.fromEntries(frames),
      animations: Object.fromEntries(animations),
    };
  }
  return reports;
}
