// Plays examples/pixi-game under Vite, in development and as it is built. Run it in an installed copy of the game.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import { PATIENCE, withPage } from "./browser.js";

const VITE = "node_modules/vite/bin/vite.js";
/** The middle of the coin that stands in the game's corner. */
const BADGE = [30, 30];

/** What the page has thrown. */
const errors = [];

/** @param {string[]} args */
const npm = (...args) => spawnSync("npm", args, { encoding: "utf8" });

/**
 * @param {string} what
 * @param {() => unknown} isTrue
 */
async function until(what, isTrue) {
  for (const started = Date.now(); !(await isTrue()); await sleep(10)) {
    assert.deepEqual(errors, []);
    assert.ok(Date.now() - started < PATIENCE, `waited in vain until ${what}`);
  }
}

/**
 * Runs `work` with the address of a Vite server on loopback, and then kills the server.
 * @param {string} command
 * @param {(url: string, pid: number) => Promise<void>} work
 */
async function withVite(command, work) {
  const env = { ...process.env, NO_COLOR: "1" };
  const vite = spawn("node", [VITE, command, "--host", "127.0.0.1", "--port", "0"], { env, stdio: ["pipe", "pipe", "inherit"] });
  const ended = once(vite, "exit");
  try {
    const url = await new Promise((resolve, reject) => {
      createInterface(vite.stdout).on("line", (line) => line.match(/http:\S+/)?.forEach(resolve));
      ended.then(() => reject(new Error(`vite ${command} stopped`)));
    });
    await work(url, vite.pid);
  } finally {
    vite.kill("SIGKILL");
    await ended;
  }
}

/**
 * The colour of the badge in the game's next frame, or nothing before the game has started.
 * @param {import("puppeteer-core").Page} page
 * @returns {Promise<number[] | undefined>}
 */
const badgeOf = (page) =>
  page.evaluate(async ([x, y]) => {
    // The game asked for its frame first, so its canvas is now drawn and not yet cleared.
    await new Promise(requestAnimationFrame);
    const game = document.querySelector("canvas");
    const probe = new OffscreenCanvas(1, 1).getContext("2d");
    if (game) probe.drawImage(game, -x, -y);
    return [...probe.getImageData(0, 0, 1, 1).data];
  }, BADGE);

const isCoin = ([red, green]) => red > 200 && green > 180;
const isHeart = ([red, green]) => red > 200 && green < 120;

/** @param {import("puppeteer-core").Page} page */
async function develop(page) {
  const [coin, heart] = ["coin", "heart"].map((name) => fs.readFileSync(`art/${name}.png`));
  const hasOverlay = () => page.evaluate(() => document.querySelector("vite-error-overlay")?.shadowRoot.textContent ?? "");
  let baker = 0;
  await withVite("dev", async (url, pid) => {
    await page.goto(url);
    await until("the coin shows", async () => isCoin(await badgeOf(page).catch(() => [])));
    baker = Number(spawnSync("pgrep", ["-P", String(pid), "fxbake"], { encoding: "utf8" }).stdout);
    await page.evaluate(() => (globalThis.isSamePage = true));

    const saved = performance.now();
    fs.writeFileSync("art/coin.png", heart);
    await until("the coin is a heart", async () => isHeart(await badgeOf(page)));
    console.log(`A save showed after ${Math.round(performance.now() - saved)} ms.`);

    fs.writeFileSync("art/coin.png", "not a picture");
    await until("the overlay names the file", async () => (await hasOverlay()).includes("art/coin.png"));
    fs.writeFileSync("art/coin.png", coin);
    await until("the coin is back", async () => isCoin(await badgeOf(page)) && !(await hasOverlay()));
    assert.ok(await page.evaluate(() => globalThis.isSamePage), "the page was reloaded");
    await page.goto("about:blank");
  });
  assert.ok(baker > 0);
  // A process that has ended is listed with a Z until somebody waits for it.
  const state = () => spawnSync("ps", ["-o", "stat=", "-p", String(baker)], { encoding: "utf8" }).stdout.trim();
  await until("fxbake has ended with Vite", () => /^(Z|$)/.test(state()));
}

/** @param {string} folder */
const filesIn = (folder) => fs.readdirSync(folder, { recursive: true, encoding: "utf8" });

/** @param {string} target */
const hashed = (target) => filesIn("dist/assets").find((name) => new RegExp(`^${target}-[0-9a-f]{10}$`).test(name));

function build() {
  const run = npm("run", "build");
  assert.equal(run.status, 0, run.stdout + run.stderr);
}

/** @param {import("puppeteer-core").Page} page */
async function release(page) {
  build();
  assert.deepEqual(filesIn("dist").filter((name) => /fxbake|index\.d\.ts/.test(name)), []);
  const fetched = [];
  page.on("request", (request) => fetched.push(request.url()));
  await withVite("preview", async (url) => {
    await page.goto(url);
    await until("the built game shows the coin", async () => isCoin(await badgeOf(page)));
    await page.goto("about:blank");
  });
  assert.ok(fetched.some((url) => url.endsWith(`/assets/${hashed("loot")}/loot.json`)), fetched.join());

  const before = [hashed("loot"), hashed("slime")];
  fs.copyFileSync("art/heart.png", "art/gem.png");
  const game = fs.readFileSync("src/main.ts", "utf8");
  fs.writeFileSync("src/main.ts", game.replace('"gem"', '"gme"').replace('"slime/left"', '"slime/lfet"'));
  assert.match(npm("run", "build").stdout, /"gme".*not assignable[^]*"slime\/lfet".*not assignable/);
  assert.deepEqual([hashed("loot") === before[0], hashed("slime") === before[1]], [false, true]);

  fs.writeFileSync("art/gem.png", "not a picture");
  const failed = spawnSync("node", [VITE, "build"], { encoding: "utf8" });
  assert.notEqual(failed.status, 0);
  assert.match(failed.stderr, /art\/gem\.png/);
}

assert.match(npm("exec", "--no", "--", "fxbake", "--version").stdout, /^fxbake \d/);
await withPage(async (page) => {
  page.on("pageerror", (error) => errors.push(error));
  await develop(page);
  await release(page);
  assert.deepEqual(errors, []);
});
