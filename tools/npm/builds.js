// Runs fxbake, and gathers its events into one result for each build.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

import { programPath } from "./program.js";

/**
 * @typedef {object} Build
 * @property {string | null} index The path of index.json, if the manifest asks for one.
 * @property {string[]} errors
 * @property {string[]} warnings
 */

/** @param {{ message: string, file?: string | null, line?: number | null, hints?: string[] }} event */
function describe({ message, file, line, hints = [] }) {
  const place = file ? `${file}${line ? `:${line}` : ""}: ` : "";
  return [place + message, ...hints.map((hint) => `  help: ${hint}`)].join("\n");
}

/**
 * Calls `onBuild` after each build, and with an error if fxbake fails outside one.
 * @param {string[]} args
 * @param {string} cwd
 * @param {(build: Build) => void} onBuild
 * @returns {{ ended: Promise<void>, stop: () => Promise<void> }}
 */
export function run(args, cwd, onBuild) {
  const child = spawn(programPath(), [...args, "--json", "--quiet"], { cwd });
  /** @type {Omit<Build, "index">} */
  let seen = { errors: [], warnings: [] };
  let [log, hasReported] = ["", false];
  child.stderr.on("data", (text) => (log += text));
  child.on("error", (error) => (log += error.message));
  createInterface(child.stdout).on("line", (line) => {
    const event = JSON.parse(line);
    if (event.event === "error" || event.event === "failed") seen.errors.push(describe(event));
    if (event.event === "warning") seen.warnings.push(event.message);
    if (event.event !== "finished") return;
    onBuild({ ...seen, index: event.index ?? null });
    [log, hasReported, seen] = ["", seen.errors.length > 0, { errors: [], warnings: [] }];
  });

  /** @type {Promise<void>} */
  const ended = new Promise((resolve) => {
    child.on("close", (status, signal) => {
      const isExplained = status === 0 || signal === "SIGINT" || (hasReported && args[0] === "build");
      if (!isExplained) onBuild({ index: null, errors: [log || `fxbake stopped (${signal ?? status})`], warnings: [] });
      resolve();
    });
  });
  const stop = () => {
    child.stdin.end();
    return ended;
  };
  return { ended, stop };
}
