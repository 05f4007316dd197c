// A page for tests, served on loopback with a project's files, these scripts and the engines.

import fs from "node:fs";
import http from "node:http";
import path from "node:path";

import { withPage } from "./browser.js";

const THREE = "/clients/node_modules/three";
const IMPORTS = { three: `${THREE}/build/three.module.js`, "three/addons/": `${THREE}/examples/jsm/` };
const TYPES = { ".js": "text/javascript", ".wasm": "application/wasm" };

/** What Chromium says of its software WebGL and its lack of WebGPU, whatever the page does. */
const NOISE = /GPU stall due to ReadPixels|KHR_parallel_shader_compile|No available adapters/;

/** The warnings and errors that pages have logged. */
export const complaints = [];

function log(message) {
  console.error(message.text());
  if (["warn", "error"].includes(message.type()) && !NOISE.test(message.text())) complaints.push(message.text());
}

/** Loads `scripts`, from node_modules unless their path is absolute, and gives what `module`'s function `name` makes of `args` there. */
export async function callInPage(project, scripts, module, name, ...args) {
  const tags = scripts.map((script) => `<script src="${path.posix.resolve("/clients/node_modules", script)}"></script>`);
  const head = `<link rel="icon" href="data:,"><script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`;
  const html = `${head}<body>${tags.join("")}`;
  const server = http.createServer((request, response) => {
    const url = path.posix.normalize(decodeURIComponent(request.url));
    if (url === "/") return response.setHeader("content-type", "text/html").end(html);
    response.setHeader("content-type", TYPES[path.extname(url)] ?? "application/octet-stream");
    const file = path.join(url.startsWith("/clients/") ? path.dirname(import.meta.dirname) : project, url);
    fs.readFile(file, (error, bytes) => (error ? response.writeHead(404).end() : response.end(bytes)));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  try {
    return await withPage(async (page) => {
      page.on("console", log);
      await page.goto(`http://127.0.0.1:${server.address().port}/`);
      const call = async (module, name, args) => (await import(`/clients/${module}`))[name](...args);
      return page.evaluate(call, module, name, args);
    });
  } finally {
    server.close();
  }
}

export function saveDataUrl(file, url) {
  fs.writeFileSync(file, Buffer.from(url.split(",")[1], "base64"));
}
