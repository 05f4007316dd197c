// The Vite plugin. See docs/vite.md.
import { readFileSync } from "node:fs";
import path from "node:path";

import { run } from "./builds.js";
import { encodePath, hashedTarget, listFiles, manifestModule } from "./output.js";

/** @import { Plugin, ResolvedConfig, ViteDevServer } from "vite" */
/** @import { Build } from "./builds.js" */

const MANIFEST = "virtual:fxbake";
const SWAP = "virtual:fxbake/swap-pixi";
const NO_INDEX = "The Vite plugin needs `index = true` at the top of fxbake's manifest.";
/** Runs in the page. Vite's own way to close its overlay may reload the game. */
const CLOSE_OVERLAY = `
import.meta.hot.on("fxbake:mended", () => {
  const overlay = document.querySelector("vite-error-overlay");
  if (overlay?.shadowRoot.textContent.includes("[plugin:fxbake]")) overlay.close();
});`;

/** @param {string} file */
const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));

/** @param {string} id */
const resolveId = (id) => ([MANIFEST, SWAP].includes(id) ? `\0${id}` : undefined);

/** @param {Build} build */
const errorsOf = ({ errors, index }) => (errors.length === 0 && !index ? [NO_INDEX] : errors);

/** @type {typeof import("./vite.d.ts").default} */
export default function fxbake({ manifest, args = [] } = {}) {
  const options = manifest ? ["--manifest", manifest, ...args] : args;
  return [development(options), production(options)];
}

/**
 * @param {string[]} options
 * @returns {Plugin}
 */
function production(options) {
  /** @type {ResolvedConfig} */
  let config;
  let code = "";
  return {
    name: "fxbake:build",
    apply: "build",
    configResolved: (resolved) => void (config = resolved),
    resolveId,
    load: (id) => (id === `\0${MANIFEST}` ? code : undefined),
    async buildStart() {
      /** @type {Build} */
      let build = { index: null, errors: [], warnings: [] };
      await run(["build", ...options], config.root, (result) => (build = result)).ended;
      build.warnings.forEach((warning) => this.warn(warning));
      if (errorsOf(build).length > 0 || !build.index) return this.error(errorsOf(build).join("\n"));
      const output = path.dirname(build.index);
      if (config.publicDir && config.build.copyPublicDir && !path.relative(config.publicDir, output).startsWith("..")) {
        this.error(`fxbake's \`output\` is inside ${config.publicDir}, so Vite would ship it twice, and with its records.`);
      }

      /** @type {Map<string, string>} */
      const folders = new Map();
      /** @param {string} target */
      const emit = (target) => {
        const { folder, files } = hashedTarget(output, target);
        for (const { name, source } of files) {
          this.emitFile({ type: "asset", fileName: path.posix.join(config.build.assetsDir, folder, name), source });
        }
        folders.set(target, folder);
        return folder;
      };
      const root = `new URL(import.meta.env.BASE_URL + ${JSON.stringify(path.posix.join(config.build.assetsDir, "./"))}, document.baseURI).href`;
      code = manifestModule(readJson(build.index), root, (address) => {
        const [first, ...rest] = address.split("/");
        const target = decodeURIComponent(first);
        return [encodePath(folders.get(target) ?? emit(target)), ...rest].join("/");
      });
    },
  };
}

/**
 * @param {string[]} options
 * @returns {Plugin}
 */
function development(options) {
  /**
   * When Vite restarts, it configures the new server before it closes the old one.
   * @type {Watcher[]}
   */
  const watchers = [];
  return {
    name: "fxbake:serve",
    apply: "serve",
    configureServer: (server) => void watchers.push(new Watcher(server, options)),
    closeBundle: () => watchers.shift()?.stop(),
    resolveId,
    async load(id) {
      if (id === `\0${SWAP}`) return readFileSync(new URL("swap-pixi.js", import.meta.url), "utf8");
      const watcher = watchers.at(-1);
      if (id !== `\0${MANIFEST}` || !watcher) return;
      await watcher.hasBuilt;
      if (!watcher.index) return this.error(watcher.errors.join("\n"));
      const index = JSON.parse(watcher.index);
      const root = `new URL(${JSON.stringify(watcher.root)}, location.href).href`;
      const swap =
        index.bundles && (await this.resolve("pixi.js"))
          ? `import ${JSON.stringify(SWAP)};`
          : `import.meta.hot.on("fxbake:changed", () => location.reload());`;
      return manifestModule(index, root, (address) => address) + swap + CLOSE_OVERLAY;
    },
  };
}

/**
 * Leaves each asset only the format that `watch --drafts` writes at once, so that a save shows soonest.
 * @param {{ bundles?: { assets: { src: { src: string, format?: string }[] }[] }[] }} index
 */
function keepQuickest(index) {
  for (const asset of index.bundles?.flatMap((bundle) => bundle.assets) ?? []) {
    const quick = ["png", "webp"].map((format) => asset.src.filter((source) => source.format === format));
    asset.src = quick.find((sources) => sources.length > 0) ?? asset.src;
  }
  return index;
}

/** Runs `fxbake watch`, and tells the open pages what each build changed. */
class Watcher {
  /** The index as the page gets it. */
  index = "";
  /** The address of the output folder. */
  root = "";
  /** @type {string[]} */
  errors = [];
  /** @type {Map<string, string>} */
  #files = new Map();
  #server;

  /**
   * @param {ViteDevServer} server
   * @param {string[]} options
   */
  constructor(server, options) {
    this.#server = server;
    let hasBuilt = () => {};
    /** @type {Promise<void>} */
    this.hasBuilt = new Promise((resolve) => (hasBuilt = resolve));
    this.stop = run(["watch", "--drafts", "--until-stdin-closes", ...options], server.config.root, (build) => {
      this.#report(build);
      if (build.index) this.#update(build.index);
      hasBuilt();
    }).stop;
    server.ws.on("connection", () => this.#showErrors());
  }

  /** @param {Build} build */
  #report(build) {
    const { logger } = this.#server.config;
    const hadErrors = this.errors.length > 0;
    this.errors = errorsOf(build);
    build.warnings.forEach((warning) => logger.warn(`fxbake: ${warning}`));
    this.errors.forEach((error) => logger.error(`fxbake: ${error}`));
    // With no index yet, the page could not start, and has nothing to listen with.
    /** @type {import("vite").HotPayload} */
    const mended = this.index ? { type: "custom", event: "fxbake:mended" } : { type: "full-reload" };
    if (hadErrors && this.errors.length === 0) this.#server.ws.send(mended);
    this.#showErrors();
  }

  #showErrors() {
    const err = { message: this.errors.join("\n"), stack: "", plugin: "fxbake" };
    const { ws } = this.#server;
    // Vite would keep an error that no page hears, and show it to the next page even after it was mended.
    if (this.errors.length > 0 && ws.clients.size > 0) ws.send({ type: "error", err });
  }

  /** @param {string} indexFile */
  #update(indexFile) {
    const { config, moduleGraph, ws } = this.#server;
    const output = path.dirname(indexFile).replaceAll(path.sep, "/");
    if (!config.server.fs.allow.includes(output)) config.server.fs.allow.push(output);
    const root = `${path.posix.join(config.base, "@fs", encodePath(output))}/`;
    const [index, files] = [JSON.stringify(keepQuickest(readJson(indexFile))), listFiles(output)];
    const changed = [...files.keys()].filter((name) => files.get(name) !== this.#files.get(name));

    for (const name of changed.filter((name) => /[#?]/.test(name))) {
      config.logger.warn(`fxbake: Vite cannot serve ${name}, whose name has a # or a ?. Rename its source.`);
    }

    const module = moduleGraph.getModuleById(`\0${MANIFEST}`);
    if (module && (index !== this.index || root !== this.root)) {
      moduleGraph.invalidateModule(module);
      if (this.#files.size > 0) ws.send({ type: "full-reload" });
    } else if (changed.length > 0 && this.index) {
      ws.send("fxbake:changed", { files: changed.map((name) => root + encodePath(name)) });
    }
    [this.index, this.root, this.#files] = [index, root, files];
  }
}
