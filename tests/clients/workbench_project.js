// A project in a folder of its own, under `fxbake watch --serve`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import zlib from "node:zlib";

/**
 * @param {number} width
 * @param {number} height
 * @param {string | ((x: number, y: number) => string)} color As in "255,0,0,255".
 */
export function png(width, height, color) {
  const pixel = (x, y) => (typeof color === "string" ? color : color(x, y)).split(",").map(Number);
  const row = (y) => Buffer.from([0, ...Array.from({ length: width }, (_, x) => pixel(x, y)).flat()]);
  const word = (number) => Buffer.from([24, 16, 8, 0].map((shift) => number >>> shift));
  const chunk = (name, ...parts) => {
    const body = Buffer.concat([Buffer.from(name), ...parts]);
    return Buffer.concat([word(body.length - 4), body, word(zlib.crc32(body))]);
  };
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", word(width), word(height), Buffer.from([8, 6, 0, 0, 0])),
    chunk("IDAT", zlib.deflateSync(Buffer.concat(Array.from({ length: height }, (_, y) => row(y))))),
    chunk("IEND"),
  ]);
}

export class Project {
  #program;
  /** @type {Set<import("node:child_process").ChildProcess>} */
  #children = new Set();
  #watch;
  #folder = fs.mkdtempSync(path.join(os.tmpdir(), "fxbake-"));
  url = "";

  /** It becomes the current folder. */
  constructor(program) {
    this.#program = program;
    process.chdir(this.#folder);
  }

  /** @param {Record<string, string | Buffer>} files */
  write(files) {
    for (const [name, contents] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(name), { recursive: true });
      fs.writeFileSync(name, contents);
    }
  }

  run(...words) {
    execFileSync(this.#program, words, { stdio: "ignore" });
  }

  /** Returns when the first build has ended. A restart takes the same port. */
  async start() {
    this.#watch = this.#spawn(this.#program, "watch", "--json", "--serve", this.url ? new URL(this.url).port : "0");
    for await (const line of readline.createInterface(this.#watch.stdout)) {
      const { event, url } = JSON.parse(line);
      if (event === "serving") this.url = url;
      if (event === "finished") break;
    }
    this.#watch.stdout.resume();
  }

  stop() {
    return this.#end(this.#watch);
  }

  /** Makes every bake as slow as a test likes, by taking the project's lock. Gives the function that frees it. */
  async holdBakes() {
    const holder = this.#spawn("flock", "--no-fork", ".fxbake/lock", "sh", "-c", "echo; read line");
    await once(holder.stdout, "data");
    return () => this.#end(holder);
  }

  async remove() {
    await Promise.all([...this.#children].map((child) => this.#end(child)));
    process.chdir(os.tmpdir());
    fs.rmSync(this.#folder, { recursive: true });
  }

  #spawn(program, ...words) {
    const child = spawn(program, words, { stdio: ["pipe", "pipe", "ignore"] });
    this.#children.add(child);
    child.on("exit", () => this.#children.delete(child));
    return child;
  }

  async #end(child) {
    if (this.#children.has(child) && child.kill("SIGKILL")) await once(child, "exit");
  }
}
