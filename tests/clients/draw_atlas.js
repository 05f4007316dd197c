// Loads an atlas in real PixiJS and Phaser, and prints as JSON what each made of it.
// usage: node draw_atlas.js PROJECT TARGET LOADER...
// PROJECT/expected.json maps each frame's name to the picture that it must equal when drawn.
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { withPage } from "./browser.js";

const [project, target, ...loaders] = process.argv.slice(2);
const files = {
  "/phaser.js": "node_modules/phaser/dist/phaser.min.js",
  "/pixi.js": "node_modules/pixi.js/dist/pixi.min.js",
  "/engines.js": "engines.js",
};
const PAGE = '<body><script src="/phaser.js"></script><script src="/pixi.js"></script>';

const server = http.createServer((request, response) => {
  const url = path.posix.normalize(decodeURIComponent(request.url));
  if (url === "/") return response.setHeader("content-type", "text/html").end(PAGE);
  if (url in files) response.setHeader("content-type", "text/javascript");
  const file = url in files ? path.join(import.meta.dirname, files[url]) : path.join(project, url);
  fs.readFile(file, (error, bytes) => (error ? response.writeHead(404).end() : response.end(bytes)));
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));

try {
  const reports = await withPage(async (page) => {
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    const run = async (target, loaders) => (await import("/engines.js")).report(target, loaders);
    return page.evaluate(run, target, loaders);
  });
  console.log(JSON.stringify(reports));
} finally {
  server.close();
}
