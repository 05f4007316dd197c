// Short stories of the workbench, each in a project of its own and all in one browser.
// usage: node workbench_stories.js FXBAKE GROUP [STORY...]
import assert from "node:assert/strict";
import fs from "node:fs";
import { PATIENCE, withPage } from "./browser.js";
import { Project, png } from "./workbench_project.js";
import {
  BLUE,
  GREEN,
  RED,
  clickOn,
  drag,
  enter,
  faultsOf,
  holds,
  manifest,
  patch,
  press,
  retype,
  says,
  shows,
  until,
  valueOf,
} from "./workbench_tools.js";

const [program, group, ...chosen] = process.argv.slice(2);
const ROBOT = fs.readFileSync(new URL("../../input/models/robot.glb", import.meta.url));
const CLEAR = "0,0,0,0";
const DOTS = { "input/dot.png": png(8, 8, RED), "input/pea.png": png(8, 8, GREEN) };
const OUTLINED = `[recipes]\nedge = [{ effect = "outline", width = 2, color = "blue" }]\n\n[atlas.a]\ninput = "input"\nrecipe = "edge"\n`;
const WIDTH = "[data-name=width] .number";
/** Red, green and blue cells of 8, which hold 1, 2 and 3 rows of colour. */
const SHEET = png(24, 8, (x, y) => (y <= x >> 3 ? [RED, GREEN, BLUE][x >> 3] : CLEAR));

const pick = (page, name) => press(page, ".row .name", name);
const textOf = (page, selector) => page.$eval(selector, (element) => element.textContent);
/** Waits until every edit is written and built. */
const settled = (page) => page.waitForSelector("body:has(#status:not(.baking)) #pending:not([aria-busy=true])");

/** Each colour on the stage as its bytes, from the left of its middle row. */
const colorsOnStage = (page) =>
  page.$eval("#stage", (canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, canvas.height >> 1, canvas.width, 1);
    const colors = [...new Set(new Uint32Array(data.buffer))].filter(Boolean);
    return colors.map((color) => [...new Uint8Array(Uint32Array.of(color).buffer)]);
  });

/** Unfolds the section with these words in its summary, and gives a selector for it. */
async function unfold(page, ...words) {
  const id = `section${words.join("").replace(/\W/g, "")}`;
  const find = (words, id) => {
    const fits = (summary) => words.every((word) => summary.textContent.includes(word));
    const section = [...document.querySelectorAll("#steps > details > summary")].find(fits)?.parentElement;
    return section && Object.assign(section, { open: true, id });
  };
  await page.waitForFunction(find, { polling: "mutation" }, words, id);
  return `#${id}`;
}

/** Takes back the edits that `work` makes, and sees that it changed something. */
async function andBack(page, work, undo) {
  const original = manifest();
  await work();
  await settled(page);
  assert.notEqual(manifest(), original);
  await undo();
  await until(() => manifest() === original);
  await settled(page);
}

const edits = {
  async "an edit waits through a save, a reload and a restart"({ page, project, open }) {
    await open(OUTLINED, DOTS, "a/dot");
    await settled(page);
    let release = await project.holdBakes();
    await enter(page, WIDTH, "3");
    await enter(page, "[data-name=color] [type=text]", "red");
    await page.waitForSelector("[data-name=color].waiting");
    retype("[atlas.a]", "# typed meanwhile\n[atlas.a]");
    await page.reload();
    await says(page, "#status", "Saving 2 changes");
    await page.waitForSelector("[data-name=width].waiting");
    assert.equal(await valueOf(page, WIDTH), "3");
    await release();
    await holds(`width = 3, color = "red" }]\n\n# typed meanwhile`);
    await settled(page);

    release = await project.holdBakes();
    await enter(page, WIDTH, "4");
    await page.waitForSelector("[data-name=width].waiting");
    await project.stop();
    await says(page, "#refusals", "`width = 4`");
    await release();
    await project.start();
    await until(async () => (await valueOf(page, WIDTH)) === "3");
    await says(page, "#status", "1 change not saved");
    await enter(page, WIDTH, "5");
    await holds("width = 5");
  },

  async "a refusal is told wherever the artist is, and goes with its cause"({ page, project, open }) {
    await open(OUTLINED, DOTS, "a/dot");
    await settled(page);
    const release = await project.holdBakes();
    await enter(page, `${await unfold(page, "Target")} [data-name=max_size] .number`, "4");
    await pick(page, "pea");
    await says(page, "#selection", "pea");
    await release();
    await says(page, "#refusals", "Not saved: `max_size = 4` in atlas a");
    await says(page, "#status", "not saved");
    assert.equal(manifest(), OUTLINED);
    retype("width = 2", "width = 1");
    await page.waitForSelector("#refusals:empty");
    await page.waitForSelector("[data-name=max_size] .message:empty");
  },

  async "controls write what was meant"({ page, open }) {
    await open(`[atlas.a]\ninput = "input"\n`, { ...DOTS, "input/tall.png": png(48, 32, RED) }, "a/tall");
    const own = await unfold(page, "This input");
    await enter(page, `${own} [data-name=cell] [aria-label=w]`, "24", "Tab");
    await page.keyboard.type("32\n");
    await holds("cell = [24, 32]");
    await settled(page);
    assert.equal(await page.$eval("#undo", (undo) => undo.title.includes("cell = [24, 32]")), true);
    await enter(page, `${own} [data-name=pivot] .number`, "0.25");
    await holds("pivot = [0.25, 0.5]");

    await enter(page, `${own} [data-name=animations] [type=text]`, "walk");
    await holds("walk = { cells = [0] }");
    await settled(page);
    await clickOn(page, `${own} [data-name=animations] summary`);
    await enter(page, `${own} [aria-label=cells]`, "1, 0");
    await holds("cells = [1, 0]");
    await settled(page);
    await page.keyboard.press("Enter");
    await page.keyboard.press("End");
    await page.keyboard.type(", 1\n");
    await holds("walk = { cells = [1, 0, 1] }");
  },

  async "a new key lies on the curve, and any colour can move"({ page, open }) {
    const recipe = `{ effect = "fill", amount = { from = 1, to = 0 }, color = { from = "red", to = "blue" } }`;
    await open(`[flipbook.f]\ninput = "input"\nframes = 2\nrecipe = [${recipe}, { effect = "snow" }]\n`, DOTS);
    await press(page, "[data-name=amount] button", "Add a key");
    await holds("[[0, 1], [0.5, 0.5], [1, 0]]");
    await press(page, "[data-name=color] button", "Add a key");
    await holds(`[0.5, "#800080"]`);
    const diamond = await page.waitForSelector(".step + .step [data-name=color] .keyframe");
    assert.ok(await diamond.isVisible());
    await diamond.click();
    await holds(`color = { from = "#ffffff", to = "#ffffff" }`);
  },

  async "numbered files share a pivot, and a reset leaves no entry"({ page, open }) {
    const walk = { "input/walk_1.png": png(8, 8, RED), "input/walk_2.png": png(8, 8, RED) };
    await open(`[atlas.a]\ninput = "input" # all\n`, { ...DOTS, ...walk }, "a/walk_1");
    const series = await unfold(page, "2 numbered files");
    await press(page, "#views button", "Pivot and borders");
    await says(page, "#caption", "Drag the pivot");
    const { left, top, right } = await patch(page, 0);
    const at = (x, y) => [left + (x * (right - left)) / 8, top + (y * (right - left)) / 8];
    const anchors = () =>
      Object.values(JSON.parse(fs.readFileSync("output/a/a.json")).frames).map(({ anchor }) => anchor.x);
    await andBack(
      page,
      async () => {
        await drag(page, at(4, 4), at(2, 6));
        await holds(`{ path = "input/walk_*.png", pivot = [0.25, 0.75] }`);
        await until(() => anchors().sort().join() === "0.25,0.25,0.5,0.5");
      },
      () => clickOn(page, `${series} [data-name=pivot] .reset`),
    );
  },

  async "unset values are those in force"({ page, open }) {
    const texture = `[texture.t]\ninput = "robot.glb"\nsize = 64\n`;
    await open(`engine = "godot"\n[atlas.a]\ninput = "input"\n${texture}`, { ...DOTS, "robot.glb": ROBOT }, "a");
    const ticked = (row) => page.$$eval(`${row} :checked`, (all) => all.map((box) => box.ariaLabel));
    const formats = `${await unfold(page, "Target")} [data-name=formats]`;
    assert.deepEqual(await ticked(formats), ["godot"]);
    await clickOn(page, `${formats} [aria-label=json]`);
    await holds(`formats = ["godot", "json"]`);
    await pick(page, "robot");
    await says(page, "#selection", "robot.glb");
    const written = fs.readdirSync("output/t").flatMap(
      (name) =>
        name
          .match(/_(\w+)\.png$|\.(glb)$/)
          ?.slice(1)
          .join("") ?? [],
    );
    assert.deepEqual((await ticked(`${await unfold(page, "Target")} [data-name=maps]`)).sort(), written.sort());
  },

  async "a step goes to one input or to all, and leaves nothing behind"({ page, open }) {
    await open(`[atlas.a]\ninput = "input"\n`, DOTS, "a/dot");
    for (const [reach, text] of [
      ["this input", `{ path = "input/dot.png", recipe = [{ effect = "fill" }] }`],
      ["all 2 inputs", `"input"\nrecipe = [{ effect = "fill" }]`],
    ]) {
      const add = async () => {
        await clickOn(page, `[aria-label='Add a step to ${reach}']`);
        await clickOn(page, "#cards [value=fill]");
        await holds(text);
        await says(page, ".step .reach", reach);
      };
      await andBack(page, add, () => clickOn(page, "[aria-label='Remove this step']"));
    }
  },

  async "a change that fails another target is refused"({ page, open }) {
    const text = `${OUTLINED}[atlas.small]\ninput = "input"\nrecipe = "edge"\nmax_size = 16\n`;
    await open(text, DOTS, "a/dot");
    await says(page, ".step .reach", "recipe edge, in a, small");
    await enter(page, WIDTH, "9");
    await says(page, "#refusals", "target `small` would fail");
    assert.equal(manifest(), text);
  },

  async "models have cameras of their own, and their names are offered"({ page, open }) {
    const text = `[atlas.a]\ninput = "input"\nposes = 1\ncamera.size = 16\n`;
    await open(text, { "input/one.glb": ROBOT, "input/other.glb": ROBOT }, "a/one");
    const target = await unfold(page, "Target");
    for (const key of ["clips", "hide"]) {
      await enter(page, `${target} [data-name=${key}] [type=text]`, "nonesuch");
      await says(page, `${target} [data-name=${key}] .message`, "matches `nonesuch`");
    }
    assert.equal(manifest(), text);
    const menu = await page.waitForSelector(`${target} [data-name=clips] .names`);
    await menu.scrollIntoView();
    const clip = await (await menu.waitForSelector("option + option")).evaluate((option) => option.value);
    await menu.select(clip);
    await holds(`clips = ["${clip}"]`);

    const [own, all] = [await unfold(page, "Camera", "this input"), await unfold(page, "Light", "all 2 inputs")];
    await enter(page, `${own} [data-name=yaw] .number`, "90");
    await holds(`{ path = "input/one.glb", camera = { yaw = 90 } }`);
    const slider = (row) => page.$eval(`${row} [type=range]`, ({ min, max, step }) => [min, max, step].join());
    assert.equal(await slider(`${own} [data-name=yaw]`), "-180,180,1");
    assert.equal(await slider(`${all} [data-name=intensity]`), "0,4,0.01");
    assert.equal(await slider(`${target} [data-name=fps]`), "1,60,1");
  },
};

const truth = {
  async "no picture stands under another input's name"({ page, project, open }) {
    await open(`[flipbook.f]\ninput = "input"\nframes = 1\nformats = ["godot"]\n`, DOTS, "f/dot");
    await shows(page, RED, 2 * 64);
    const release = await project.holdBakes();
    await pick(page, "pea");
    await says(page, "#pending", "Baking the picture");
    await shows(page, RED, 0);
    await release();
    await shows(page, GREEN, 2 * 64);
  },

  async "a slow format is pending until it is written"({ page, project, open }) {
    const noise = png(256, 256, (x, y) => `${128 + (((x * y * 7919) >> 3) & 127)},${(x * 31 + y * y) & 15},0,255`);
    await open(`[texture.t]\ninput = "a.png"\nimages = ["basis"]\n`, { "a.png": png(256, 256, GREEN) });
    await says(page, "#sizes", "as basis");
    await settled(page);
    await page.evaluate(() => {
      const note = () => (window.told += ["#status", "#pending"].map((id) => document.querySelector(id).textContent));
      new MutationObserver(note).observe(document.body, { subtree: true, childList: true });
    });
    const before = fs.readFileSync("output/t/a.basis.ktx2");
    project.write({ "a.png": noise });
    await page.waitForFunction(() => /Encoding 1 page[^]*Still encoding/.test(window.told));
    await page.waitForSelector("#status.baked");
    assert.notDeepEqual(fs.readFileSync("output/t/a.basis.ktx2"), before);
  },

  async "the result has the pixels that were written"({ page, open }) {
    const shades = png(8, 8, (x) => `${255 - 8 * x},0,0,255`);
    const text = `[texture.few]\ninput = "a.png"\nimages = [{ format = "png", colors = 2 }]\n[texture.half]\ninput = "a.png"\nresolutions = [0.5]\n`;
    await open(text, { "a.png": shades });
    await press(page, "#compare button", "Result");
    const colors = async () => (await colorsOnStage(page)).length;
    await until(async () => (await colors()) === 2);
    await pick(page, "half");
    await says(page, "#caption", "4 × 4");
    await until(async () => (await colors()) === 4);
  },

  async "warnings come and go, and undo says what it undid after a rename"({ page, open }) {
    await open(OUTLINED, DOTS, "a");
    await enter(page, `${await unfold(page, "Target")} [data-name=margin] .number`, "1");
    await says(page, "#problems .warned", "`margin` does nothing");
    await says(page, "#status", "1 warning");
    retype("[atlas.a]", "[atlas.renamed]");
    await says(page, "#selection", "dot");
    await clickOn(page, "#undo");
    await says(page, "#notice", "Undid `margin = 1`");
    await page.waitForSelector("#problems:empty");
    assert.equal(manifest(), OUTLINED.replace("atlas.a", "atlas.renamed"));
  },

  async "each frame stands beside its own source"({ page, open }) {
    const entry = `["input", { path = "input/sheet.png", cell = 8 }]`;
    const variant = `variants.hit = { recipe = { effect = "fill" }, frames = 2, hold = 2 }`;
    const walk = [RED, GREEN, BLUE].map((color, index) => [`input/walk_${index}.png`, png(8, 8, color)]);
    await open(
      `[atlas.a]\ninput = ${entry}\n${variant}\n`,
      { "input/sheet.png": SHEET, ...Object.fromEntries(walk) },
      "a/sheet",
    );
    await page.waitForSelector("#clip [value='sheet@hit']");
    await page.select("#clip", "sheet@hit");
    await says(page, "#counter", "/ 2");
    await page.keyboard.press("ArrowRight");
    await shows(page, BLUE, 3 * 8);

    await pick(page, "walk_0");
    await page.waitForSelector("#clip [value=walk]");
    await page.select("#clip", "walk");
    await says(page, "#counter", "/ 3");
    await page.keyboard.press("Space");
    await shows(page, GREEN, 2 * 64);
    await page.select("#clip", "walk@hit");
    await shows(page, BLUE, 64);
  },

  async "an input may be called gem@2x"({ page, open }) {
    const target = (name, resolutions) =>
      `[flipbook.${name}]\ninput = "input"\nframes = 1\nresolutions = ${resolutions}\n`;
    await open(target("both", "[1, 2]") + target("large", "[2]"), { "input/gem@2x.png": png(8, 8, RED) });
    await shows(page, RED, 2 * 64);
    await pick(page, "large");
    await says(page, "#caption", "16 × 16");
    await shows(page, RED, 2 * 64);
  },

  async "a Godot atlas keeps its last good picture"({ page, project, open }) {
    await open(`engine = "godot"\n[atlas.a]\ninput = "input"\n`, DOTS, "a/dot");
    await shows(page, RED, 2 * 64);
    for (const files of [{ "input/dot.png": "broken" }, { "pipeline.toml": "[atlas" }]) {
      project.write(files);
      await says(page, "#problems", Object.keys(files)[0]);
      await page.reload();
      await shows(page, RED, 64);
    }
    await pick(page, "pea");
    const boxOf = async (selector) => (await page.waitForSelector(selector)).boundingBox();
    const [button, text] = [await boxOf("#problems button"), await boxOf("#problems div:has(button) pre")];
    assert.ok(button.x >= text.x + text.width, "the button is beside the error");
  },

  async "a model is shown after three.js has once failed to load"({ page, open }) {
    await open(`[atlas.a]\ninput = "input"\n[texture.t]\ninput = "robot.glb"\nsize = 64\n`, {
      ...DOTS,
      "robot.glb": ROBOT,
    });
    await settled(page);
    const session = await page.createCDPSession();
    await session.send("Network.enable");
    await session.send("Network.setBlockedURLs", { urls: ["*three.js*"] });
    await pick(page, "robot");
    await says(page, "#problems", "three.js");
    await session.send("Network.setBlockedURLs", { urls: [] });
    await pick(page, "dot");
    await page.waitForSelector("#problems:empty");
    await pick(page, "robot");
    await says(page, "#caption", "robot.glb");
  },
};

const use = {
  async "the filter finds names as people type them, and a sprite stands out on its page"({ page, open }) {
    const files = { ...DOTS, "input/Pink_duck.png": png(8, 8, BLUE), "input/café.png": png(8, 8, BLUE) };
    await open(`[atlas.a]\ninput = "input"\n`, files, "a/dot");
    const rows = () => page.$$eval(".row:not(.target) .name", (all) => all.map((name) => name.textContent).join());
    for (const [typed, found] of [
      ["pink duck", "Pink_duck"],
      ["pea.png", "pea"],
      ["dot ", "dot"],
      ["cafe\u0301", "café"],
      ["zebra", ""],
    ]) {
      await enter(page, "#filter", typed, null);
      await until(async () => (await rows()) === found);
    }
    assert.match(await textOf(page, "#nothing"), /No input matches “zebra”/);
    await press(page, "#views button", "On its page");
    await says(page, "#caption", "4 frames");
    await shows(page, GREEN, 0);
    await shows(page, RED, 64);
  },

  async "a model's pivot is a word or a point, and its materials take pictures"({ page, open }) {
    const text = `[atlas.a]\ninput = "robot.glb"\ncamera.isometric = 16\n[copy.c]\ninput = "input"\n`;
    await open(text, { ...DOTS, "robot.glb": ROBOT }, "a");
    const target = await unfold(page, "Target");
    assert.equal(await valueOf(page, "[data-name=yaw] .number"), "45");
    await page.select(`${target} [data-name=pivot] select`, "ground");
    await holds(`pivot = "ground"`);
    await settled(page);
    await enter(page, `${target} [data-name=pivot] [aria-label=x]`, "0.5\n");
    await page.keyboard.press("Enter");
    await says(page, `${target} [data-name=pivot] .message`, "once it has x and y");
    await page.keyboard.type("1\n");
    await holds("pivot = [0.5, 1]");
    await enter(page, `${target} [data-name=textures] [type=text]`, "*");
    await page.keyboard.type("input/pea.png\n");
    await holds(`textures = { "*" = "input/pea.png" }`);
    await pick(page, "dot.png");
    await says(page, "#caption", "copied as it is");
  },

  async "a format has only its own options"({ page, open }) {
    await open(`[atlas.a]\ninput = "input"\nimages = [{ format = "png", colors = 16 }]\n`, DOTS, "a");
    const images = `${await unfold(page, "Target")} [data-name=images]`;
    const keys = () => page.$$eval(`${images} .key`, (all) => all.map((key) => key.textContent));
    assert.ok((await keys()).includes("colors") && !(await keys()).includes("quality"));
    await page.select(`${images} select`, "webp");
    await holds(`images = ["webp"]`);
    await until(async () => (await keys()).includes("quality") && !(await keys()).includes("colors"));
  },

  async "a colour is picked from the art, and its selection is shown"({ page, open }) {
    const text = `[atlas.a]\ninput = "flag.png"\nrecipe = [{ effect = "fill", color = "blue" }]\n`;
    await open(text, { "flag.png": png(8, 8, (x) => (x < 2 ? RED : GREEN)) }, "a/flag");
    await press(page, "#compare button", "Result");
    await shows(page, BLUE, 64);
    await clickOn(page, ".where > summary");
    await press(page, ".where button", "Pick a colour");
    await shows(page, RED, 16);
    const { left, top } = await patch(page, 0);
    await page.mouse.click(left + 5, top + 5);
    await holds(`where = { colors = ["#ff0000"] }`);
    await says(page, "#pending", "magenta");
    await settled(page);
    await shows(page, GREEN, 0);
    await until(async () => {
      const [magenta, grey, ...rest] = await colorsOnStage(page);
      return !rest.length && magenta[0] > magenta[1] + 99 && grey?.[0] === grey?.[1];
    });
    await press(page, ".where button", "Show the selection");
    await shows(page, BLUE, 16);
    await shows(page, GREEN, 48);
    await clickOn(page, ".where [data-name=colors] .reset");
    await until(() => manifest() === text);
  },

  async "a new project gets a hit flash and a target"({ page, project, open }) {
    project.run("init");
    await open(manifest(), {}, "heroes");
    const frames = () => Object.keys(JSON.parse(fs.readFileSync("output/heroes/heroes.json")).frames);
    const addHit = async () => {
      await clickOn(page, "[aria-label^='Add a variant']");
      await clickOn(page, "#cards [value=hit]");
      await until(async () => (await valueOf(page, "#clip")) === "walk@hit");
      await enter(page, "[data-variant=hit] [data-name=frames] .number", "7");
      await until(() => frames().filter((name) => name.endsWith("@hit")).length === 7);
      await says(page, "#counter", "/ 7");
    };
    await andBack(page, addHit, () => clickOn(page, "[data-variant=hit] [aria-label='Remove this variant']"));

    const selected = await unfold(page, "@selected");
    const time = () => enter(page, `${selected} [data-name=frames] .number`, "3").then(() => holds("frames = 3 }"));
    await andBack(page, time, () => clickOn(page, `${selected} [data-name=frames] .reset`));

    const addTarget = async () => {
      await clickOn(page, "#add-target");
      await (await page.waitForSelector("#kind")).select("flipbook");
      await page.select("#start", "hit");
      await enter(page, "#name", "flash", null);
      await enter(page, "#files", "input/icons");
      await holds(`[flipbook.flash]\ninput = "input/icons"\n`);
      await page.waitForFunction(() => location.hash.includes("flash"));
      assert.ok(fs.existsSync("output/flash/potion.png"));
    };
    await andBack(page, addTarget, async () => clickOn(page, `${await unfold(page, "Target")} > button`));
  },

  async "a runtime step is added, and its slider plays it without a change to the manifest"({ page, open }) {
    const files = { ...DOTS, "robot.glb": ROBOT };
    await open(`[atlas.a]\ninput = "input"\n[texture.t]\ninput = "robot.glb"\nruntime = [{ effect = "dissolve" }]\n`, files, "a/dot");
    await clickOn(page, '[title^="Add a runtime step"]');
    await press(page, "#cards *", "dissolve");
    await holds(`input = "input"\nruntime = [{ effect = "dissolve" }]`);
    await press(page, "#views button", "Played");
    await shows(page, RED, 64);
    const written = manifest();
    const slide = async (value) => {
      const slider = await page.waitForSelector("#played:not([hidden]) [aria-label=dissolve_amount]");
      await slider.evaluate((slider, value) => {
        slider.value = value;
        slider.dispatchEvent(new Event("input", { bubbles: true }));
      }, value);
    };
    await slide(1);
    await shows(page, RED, 0);
    await slide(0);
    await shows(page, RED, 64);

    await page.evaluate(() => (location.hash = "show=t/robot"));
    await says(page, "#caption", "robot.glb");
    await until(async () => (await colorsOnStage(page)).length > 5);
    await slide(1);
    await until(async () => (await colorsOnStage(page)).length === 0);
    assert.equal(manifest(), written);
  },
};

const stories = Object.entries({ edits, truth, use }[group]);
await withPage(async (first) => {
  const faults = [];
  for (const [name, story] of stories.filter(([name]) => chosen.every((word) => name.includes(word)))) {
    const [page, project] = [await first.browser().newPage(), new Project(program)];
    page.setDefaultTimeout(PATIENCE);
    const open = async (text, files, shown = "") => {
      project.write({ "pipeline.toml": text, ...files });
      await project.start();
      await page.goto(`${project.url}#show=${shown}`);
    };
    faults.push(...(await faultsOf(name, page, () => story({ page, project, open })).finally(() => project.remove())));
    await page.close();
  }
  assert.ok(!faults.length, faults.join("\n"));
});
