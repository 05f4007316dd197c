// Works the workbench as an artist would. Run in a project that is being served.
// usage: node workbench.js SCENARIO URL BROWSER
import assert from "node:assert/strict";
import fs from "node:fs";
import { withPage } from "./browser.js";
import {
  BLUE,
  GREEN,
  RED,
  clickOn,
  drag,
  drawn,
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
  withControl,
} from "./workbench_tools.js";

const [scenario, address, browser] = process.argv.slice(2);

/** The pixels in a round outline of a whole `width` around a square of 8. */
function ring(width) {
  const offsets = Array.from({ length: width }, (_, index) => index + 1);
  const corner = offsets.flatMap((x) => offsets.filter((y) => x * x + y * y < width * width + width));
  return 4 * (8 * width + corner.length);
}

const scenarios = {
  async tuning(page) {
    const original = manifest();
    await shows(page, RED, 2 * 64);
    await press(page, "#compare button", "Result");
    await shows(page, BLUE, ring(2));

    fs.copyFileSync("spare/green.png", "input/dot.png");
    await shows(page, GREEN, 64);

    const slider = await (await page.waitForSelector("[data-name=width] [type=range]")).boundingBox();
    await page.mouse.move(slider.x + slider.width / 2, slider.y + slider.height / 2);
    await page.mouse.down();
    await page.mouse.move(slider.x + slider.width + 20, slider.y + slider.height / 2, { steps: 4 });
    await shows(page, BLUE, ring(16));
    assert.equal(manifest(), original, "dragging writes nothing");
    await page.mouse.up();
    await page.waitForSelector("#undo:enabled");
    assert.equal(manifest(), original.replace("2.0", "16"));

    await page.click("#undo");
    await shows(page, BLUE, ring(2));
    assert.equal(manifest(), original);

    fs.writeFileSync("pipeline.toml", original.replace("width", "widht"));
    await says(page, "#problems", "did you mean `width`?");
    await page.waitForSelector("#steps[inert]");
    await shows(page, BLUE, ring(2));
    fs.writeFileSync("pipeline.toml", original.replace("2.0", "3"));
    await shows(page, BLUE, ring(3));
    await page.waitForSelector("#problems:empty");
    await page.waitForFunction(() => document.querySelector("[data-name=width] .number").value === "3");

    fs.writeFileSync("own.wgsl", "fn oops(");
    fs.writeFileSync("pipeline.toml", original.replace('"outline"', '"own.wgsl"'));
    await says(page, "#problems", "own.wgsl:1");
    await shows(page, BLUE, ring(3));
  },

  async typing(page) {
    const width = "[data-name=width] .number";
    const original = manifest();
    for (const [text, message] of [
      ["abc", "not a number"],
      ["3e", "not a number"],
      ["9999", "from 0 to"],
      ["1,000", "Is that"],
    ]) {
      await enter(page, width, text);
      await says(page, "[data-name=width] .message", message);
      await page.keyboard.press("Escape");
    }
    assert.equal(manifest(), original);
    await enter(page, width, "2,5");
    await withControl(page, "z");
    await page.waitForSelector("#redo:enabled");
    assert.equal(manifest(), original);
    await withControl(page, "y");
    await holds("width = 2.5,");
    await until(async () => (await valueOf(page, width)) === "2.5");
    assert.ok(await page.$eval(width, (field) => field === document.activeElement));

    await enter(page, width, "7", null);
    retype("2.5", "4");
    await press(page, "#compare button", "Result");
    await shows(page, BLUE, ring(4));
    await page.keyboard.press("Tab");
    await says(page, "[data-name=width] .message", "was changed in the manifest");
    await until(async () => (await valueOf(page, width)) === "4");
    assert.ok(manifest().includes("width = 4,"));

    // Every answer about the panel now comes late, after the slider has moved on.
    await page.evaluate(() => {
      const ask = fetch;
      const late = (answer) => new Promise((done) => setTimeout(done, 150, answer));
      window.fetch = (path, options) => (path === "api/panel" ? ask(path, options).then(late) : ask(path, options));
    });
    await page.keyboard.press("Tab");
    await page.focus("[data-name=width] [type=range]");
    for (let step = 0; step < 10; step++) await page.keyboard.press("ArrowRight", { delay: 60 });
    await holds("width = 5,");
    await shows(page, BLUE, ring(5));
    assert.equal(await valueOf(page, width), "5");
  },

  async steps(page) {
    const titles = () => page.$$eval(".step h3", (all) => all.map((title) => title.textContent).join());
    await enter(page, "[data-name=width] .number", "3");
    await holds("width = 3,");
    retype("edge = [", "edge = [{ effect = 'outline', width = 3 },");
    await until(async () => (await titles()) === "outline,outline");
    await page.evaluate(() => document.activeElement.select());
    await page.keyboard.type("4\n");
    await holds("width = 4, color");
    await withControl(page, "z");
    await withControl(page, "z");
    await holds("width = 2, color");
    assert.ok(manifest().includes("'outline', width = 3 }"));
    // A change made from a panel that has not caught up is refused.
    await until(async () => (await valueOf(page, ".step + .step [data-name=width] .number")) === "2");

    await clickOn(page, ".step [aria-label='Remove this step']");
    await until(async () => (await titles()) === "outline");
    await clickOn(page, ".adder button");
    await page.waitForFunction(() => document.querySelector("#cards [value=fill] img").naturalWidth > 0);
    assert.equal(await page.$("#cards [value=toon]"), null);
    await clickOn(page, "#cards [value=fill]");
    await until(async () => (await titles()) === "outline,fill");
    await clickOn(page, ".step + .step [aria-label='Move up']");
    await until(async () => (await titles()) === "fill,outline");
    assert.match(manifest(), /# keep me\r\n.*recipe = \[\{ effect = "fill" \}, "edge"\]\r\n$/s);

    await press(page, ".settings h3", "Target");
    await enter(page, "[data-name=padding] .number", "6");
    await holds("padding = 6\r\n");
  },

  async keyframes(page) {
    const original = manifest();
    await (await page.waitForSelector("[data-name=pattern] select")).select("texture");
    await says(page, "[data-name=pattern] .message", "texture");
    await until(async () => (await valueOf(page, "[data-name=pattern] select")) !== "texture");
    await enter(page, "[data-name=direction] [aria-label=x]", "0\n0\n1");
    await says(page, "[data-name=direction] .message", "direction");
    await enter(page, "[data-name=shift] .number", "3");
    await says(page, "[data-name=shift] .message", "from 0 to 2");
    await page.keyboard.press("Escape");
    assert.equal(manifest(), original);

    const diamond = async (name, isPressed) => {
      await clickOn(page, `[data-name=${name}] .keyframe[aria-pressed=${isPressed}]`);
    };
    await diamond("amount", false);
    await holds("amount = { from = 0, to = 1 }");
    await diamond("amount", true);
    await until(() => manifest() === original);
    await diamond("amount", false);
    await press(page, "[data-name=amount] button", "Add a key");
    await holds("keys = [[0, 0], [0.5, 0.5], [1, 1]]");
    await enter(page, "[data-name=amount] .end + .end [aria-label=time]", "0.25");
    await holds("[0.25, 0.5]");

    await diamond("edge_color", false);
    await clickOn(page, "[data-name=edge_color] .end [aria-label='Add a stop']");
    await holds('to = ["white", "red", "red"]');
    await clickOn(page, "[data-name=edge_color] .end + .end .stack > :nth-child(4) [aria-label='Remove this stop']");
    await holds(`from = [\n  'white', # hot\n  'red',\n], to = ["white", "red"]`);
  },

  async handles(page) {
    await press(page, ".row .name", "dot");
    await press(page, "#views button", "Lit");
    const lit = async (x) => {
      await page.mouse.move(x, 350);
      return (await patch(page, 0)).leftSum;
    };
    await until(async () => (await lit(400)) > 1.2 * (await lit(700)));

    await press(page, "#views button", "Pivot and borders");
    await says(page, "#caption", "Drag the pivot");
    await until(async () => (await patch(page, 0)).count > 0);
    const { left, top, right } = await patch(page, 0);
    const at = (x, y) => [left + (x * (right - left)) / 8, top + (y * (right - left)) / 8];
    await drag(page, at(4, 4), at(2, 6));
    await holds('{ path = "input/dot.png", pivot = [0.25, 0.75] }');
    await says(page, ".settings summary", "1 set");
    await drag(page, at(8, 2), at(5, 2));
    await holds("borders = [0, 0, 3, 0]");

    await press(page, ".row .name", "sheet");
    await press(page, "#views button", "Cells");
    await says(page, "#caption", "Click cells");
    await page.waitForSelector("[data-name=animations]");
    await until(async () => (await patch(page, 1)).count > 0);
    const sheet = await patch(page, 1);
    await enter(page, "#animation", "walk", null);
    for (const cell of [2, 0, 1, 0])
      await page.mouse.click(sheet.left + ((cell + 0.5) * (sheet.right - sheet.left)) / 4, sheet.top + 20);
    await holds("cell = 8, animations = { walk = { cells = [2, 1] } }");
  },

  async formats(page) {
    await page.setViewport({ width: 1200, height: 1000 });
    await press(page, ".row .name", "a");
    await says(page, "#caption", "2 frames");
    await clickOn(page, "#bounds");
    // With its extruded edge, and without the losses of a format.
    await page.select("#against", "webp");
    await press(page, "#compare button", "Result");
    await shows(page, "255,255,255,128", 10 * 10);
    await says(page, "#sizes .over", "of 1 B download");
    await press(page, ".row .name", "dot");
    await press(page, "#compare button", "Wipe");
    for (const format of ["bc7", "astc", "basis", "webp @0.5x"]) {
      await page.select("#against", format);
      await says(page, "#sizes", `as ${format}:`);
      await until(async () => {
        const { left, top, right, bottom } = await patch(page, 0);
        return right - left > 100 && right - left === bottom - top;
      });
    }
    await says(page, "#caption", "4 × 4");
    assert.ok(await page.$$eval("#problems pre", (all) => all.every((error) => error.textContent.includes("budget"))));

    // The outputs of this one stay as they are when its source changes.
    await press(page, ".row .name", "green");
    await press(page, "#compare button", "Side by side");
    await shows(page, GREEN, 64);
    fs.copyFileSync("input/dot.png", "spare/green.png");
    await shows(page, RED, 64);
  },

  async apng(page) {
    await press(page, ".row .name", "blink");
    await press(page, "#compare button", "Result");
    await says(page, "#counter", "/ 2");
    await shows(page, GREEN, 64);
    await shows(page, RED, 64);
  },

  async playback(page) {
    const frame = async (channel) => {
      await until(
        async () => (await patch(page, channel)).count > 0 || page.keyboard.press("ArrowRight", { delay: 50 }),
      );
      return patch(page, channel);
    };
    await press(page, ".row .name", "a");
    await press(page, "#views button", "Animations");
    await says(page, "#counter", "/ 2");
    await clickOn(page, "#backgrounds button");
    await page.keyboard.press("Space");
    await says(page, "#play", "Play");
    const [small, large] = [await frame(0), await frame(1)];
    assert.deepEqual([large.left, large.bottom, large.count], [small.left, small.bottom, 9 * small.count]);

    await press(page, ".row .name", "m");
    await press(page, "#compare button", "Result");
    await until(async () => (await patch(page, 2)).count > 0);
    const rest = await patch(page, 2);
    assert.equal((await patch(page, 0)).count, 0);
    await page.select("#clip", "shrink");
    await says(page, "#counter", "/ 30");
    await until(
      async () => (await patch(page, 2)).count < rest.count / 4 || page.keyboard.press("ArrowLeft", { delay: 50 }),
    );
    await press(page, "#views button", "3 × 3");
    await until(async () => {
      const { left, top, right, bottom } = await patch(page, 2);
      return right - left > 1.4 * (bottom - top) && right > 0;
    });
  },

  async outage(page) {
    await page.setViewport({ width: 1024, height: 700 });
    await says(page, "#problems", "input/zz.png");
    const isWhole = (selector) =>
      page.$$eval(
        selector,
        (all) =>
          all.length > 0 &&
          all.every((element) => {
            const [own, outer] = [element, element.closest("nav, main, aside")].map((box) =>
              box.getBoundingClientRect(),
            );
            return own.right <= outer.right && element.scrollWidth <= element.clientWidth + 1;
          }),
      );
    await enter(page, "[data-name=width] .number", "1.234567", null);
    for (const selector of [".name > :last-child", "#views button", ".step .number"])
      await until(() => isWhole(selector));
    await page.keyboard.press("Escape");

    await press(page, ".row .name", "dots");
    await says(page, "#caption", "3 frames");
    await until(async () => (await patch(page, 0)).count > 0);
    const { left, top } = await patch(page, 0);
    await page.mouse.click(left + 5, top + 5, { count: 2 });
    await new Promise((done) => setTimeout(done, 600));
    assert.equal(await page.$eval("#selection h2", (title) => title.textContent), "dots");
    await page.mouse.click(left + 5, top + 5);
    await says(page, "#selection p", "input/dot.png");
    await page.evaluate(() => history.back());
    await says(page, "#selection p", "atlas of");

    await page.evaluateOnNewDocument(() => {
      window.EventSource = class extends EventSource {
        constructor(path) {
          super(window.isCut ? "nothing" : path);
          window.events = this;
        }
      };
    });
    await page.reload();
    await says(page, "#caption", "3 frames");
    const cut = (isCut) =>
      page.evaluate((isCut) => {
        window.ask ??= fetch;
        Object.assign(window, { isCut, fetch: isCut ? () => Promise.reject(new TypeError()) : window.ask });
        if (isCut) window.events.onerror();
      }, isCut);
    await cut(true);
    await says(page, "#status", "Not connected");
    await press(page, ".row .name", "dot");
    await cut(false);
    await shows(page, RED, 2 * 64);
    await page.waitForSelector("#steps:not([inert]) [data-name=width]");
  },

  async markup(page) {
    const name = "<img src=x onerror=alert(1)>#%";
    await press(page, ".row .name", name);
    await shows(page, GREEN, 2 * 64);
    for (const selector of ["#selection", "#caption"]) await says(page, selector, name);
    await press(page, ".row .name", "<marquee>broken");
    await says(page, "#problems", "input/<marquee>broken.png");
    assert.equal(await page.$("marquee, [onerror]"), null);
  },

  async views(page) {
    await press(page, "#compare button", "Result");
    await says(page, "#counter", "3 / 5");
    await page.focus("#scrubber");
    await page.keyboard.press("End");
    await page.keyboard.press("Home");
    await shows(page, RED, 64);
    await page.keyboard.press("End");
    await shows(page, RED, 0);

    await press(page, ".row .name", "many");
    await says(page, "#caption", "2,000 frames");
    assert.ok((await page.$$(".row")).length < 100);
    await page.type("#filter", "winter");
    await press(page, ".row .name", "robot");
    await says(page, "#caption", "robot.glb");
    await press(page, ".row .name", "cabin");
    await says(page, "#caption", "cabin.glb");
    const picture = async () => {
      await drawn(page);
      return page.$eval("#stage", (canvas) => canvas.toDataURL());
    };
    const before = await picture();
    await page.mouse.move(500, 300);
    await page.mouse.down();
    await page.mouse.move(600, 300);
    await page.mouse.up();
    assert.notEqual(await picture(), before);
    await press(page, "#views button", "Mask");
    await says(page, "#caption", "cabin_mask.png");
  },
};

await withPage(async (page) => {
  const work = () => page.goto(address).then(() => scenarios[scenario](page));
  assert.deepEqual(await faultsOf(scenario, page, work), []);
}, browser);
