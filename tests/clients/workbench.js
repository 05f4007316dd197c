// Works the workbench as an artist would. Run in a project that is being served.
// usage: node workbench.js SCENARIO HOST
import assert from "node:assert/strict";
import fs from "node:fs";
import { withPage } from "./browser.js";

const [scenario, host] = process.argv.slice(2);
const [RED, GREEN, BLUE] = ["255,0,0,255", "0,255,0,255", "0,0,255,255"];
const manifest = () => fs.readFileSync("pipeline.toml", "utf8");

/** Waits until the stage shows `count` of the art's pixels in `color`. */
function shows(page, color, count) {
  const check = (color, count) => {
    const canvas = document.querySelector("#stage");
    const zoom = parseInt(document.querySelector("#zoom").textContent) / 100;
    const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
    const [wanted] = new Uint32Array(new Uint8Array(color.split(",")).buffer);
    return Math.round(pixels.filter((pixel) => pixel === wanted).length / zoom ** 2) === count;
  };
  return page.waitForFunction(check, { polling: 100 }, color, count);
}

function says(page, selector, text) {
  const check = (selector, text) => document.querySelector(selector)?.textContent.includes(text);
  return page.waitForFunction(check, { polling: "mutation" }, selector, text);
}

/** Clicks the element under `selector` with exactly this text. */
function press(page, selector, text) {
  const click = (selector, text) => {
    const element = [...document.querySelectorAll(selector)].find((element) => element.textContent === text);
    element?.click();
    return element;
  };
  return page.waitForFunction(click, { polling: "mutation" }, selector, text);
}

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
    await page.waitForFunction(() => document.querySelector("[data-name=width] [type=number]").value === "3");

    fs.writeFileSync("own.wgsl", "fn oops(");
    fs.writeFileSync("pipeline.toml", original.replace('"outline"', '"own.wgsl"'));
    await says(page, "#problems", "own.wgsl:1");
    await shows(page, BLUE, ring(3));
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
      await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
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
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => new URL(request.url()).host === host || faults.push(request.url()));
  await page.setViewport({ width: 1200, height: 700 });
  await page.goto(`http://${host}/`);
  await scenarios[scenario](page).catch(async (error) => {
    faults.push(error.stack, await page.evaluate(() => document.body.innerText));
  });
  assert.deepEqual(faults, []);
});
