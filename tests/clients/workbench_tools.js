// What the workbench's tests do on the page, and how they look at it. The project is the current folder.
import assert from "node:assert/strict";
import fs from "node:fs";
import { PATIENCE } from "./browser.js";

export const [RED, GREEN, BLUE] = ["255,0,0,255", "0,255,0,255", "0,0,255,255"];
export const manifest = () => fs.readFileSync("pipeline.toml", "utf8");

/** Waits until the stage shows `count` of the art's pixels in `color`. */
export function shows(page, color, count) {
  const check = (color, count) => {
    const canvas = document.querySelector("#stage");
    const zoom = parseInt(document.querySelector("#zoom").textContent) / 100;
    const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
    const [wanted] = new Uint32Array(new Uint8Array(color.split(",")).buffer);
    return Math.round(pixels.filter((pixel) => pixel === wanted).length / zoom ** 2) === count;
  };
  return page.waitForFunction(check, { polling: 100 }, color, count);
}

export function says(page, selector, text) {
  const check = (selector, text) => document.querySelector(selector)?.textContent.includes(text);
  return page.waitForFunction(check, { polling: "mutation" }, selector, text);
}

/** Clicks the element under `selector` with exactly this text. */
export function press(page, selector, text) {
  const click = (selector, text) => {
    const element = [...document.querySelectorAll(selector)].find((element) => element.textContent === text);
    element?.click();
    return element;
  };
  return page.waitForFunction(click, { polling: 50 }, selector, text);
}

export async function until(check) {
  for (const end = Date.now() + PATIENCE; !(await check()); await new Promise((done) => setTimeout(done, 50))) {
    assert.ok(Date.now() < end, `never true: ${check}`);
  }
}

export const holds = (text) => until(() => manifest().includes(text));
export const retype = (from, to) => fs.writeFileSync("pipeline.toml", manifest().replace(from, to));
export const valueOf = (page, selector) => page.$eval(selector, (field) => field.value).catch(() => null);
export const clickOn = (page, selector) => page.locator(selector).click();

export async function withControl(page, key) {
  await page.keyboard.down("Control");
  await page.keyboard.press(key);
  await page.keyboard.up("Control");
}

export async function enter(page, selector, text, key = "Enter") {
  await (await page.waitForSelector(selector)).evaluate((field) => (field.focus(), field.select()));
  await page.keyboard.type(text);
  if (key) await page.keyboard.press(key);
}

/** The stage is drawn a frame after its caption changes, and until then shows the last view. */
export const drawn = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** The box of the stage's pixels whose strongest channel is `channel`, in the window's pixels, with their count and sum. */
export async function patch(page, channel) {
  await drawn(page);
  return page.$eval(
    "#stage",
    (canvas, channel) => {
      const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      const { x, y } = canvas.getBoundingClientRect();
      const box = { left: 1e9, top: 1e9, right: 0, bottom: 0, count: 0, leftSum: 0 };
      for (let at = 0; at < data.length; at += 4) {
        if (data[at + 3] < 255 || 2 * data[at + channel] < 1.6 * (data[at] + data[at + 1] + data[at + 2]) + 20)
          continue;
        const [column, row] = [x + ((at / 4) % width), y + Math.floor(at / 4 / width)];
        Object.assign(box, { left: Math.min(box.left, column), top: Math.min(box.top, row), bottom: row + 1 });
        Object.assign(box, { right: Math.max(box.right, column + 1), count: box.count + 1 });
        if (column - x < width / 2) box.leftSum += data[at + channel];
      }
      return box;
    },
    channel,
  );
}

export async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 3 });
  await page.mouse.up();
}

/** Runs `work`, and gives what went wrong in it or on the page. SCREENSHOTS names a folder for a picture of a failure. */
export async function faultsOf(name, page, work) {
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  const isLocal = (url) => /^(data:|(blob:)?http:\/\/127\.0\.0\.1:)/.test(url);
  page.on("request", (request) => isLocal(request.url()) || faults.push(request.url()));
  await page.setViewport({ width: 1200, height: 700 });
  await work().catch(async (error) => {
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
    faults.push(`${name}: ${error.stack}`, manifest(), await page.evaluate(() => document.body.innerText));
  });
  return faults;
}
