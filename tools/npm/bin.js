#!/usr/bin/env node
// The `fxbake` command of the npm package.
import { spawn } from "node:child_process";
import { constants } from "node:os";

import { programPath } from "./program.js";

/** @param {unknown} error */
function fail(error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exit(2);
}

try {
  const child = spawn(programPath(), process.argv.slice(2), { stdio: "inherit" });
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on("error", fail);
  child.on("exit", (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
} catch (error) {
  fail(error);
}
