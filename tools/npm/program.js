// Finds the program. npm installs it as the one optional dependency that suits the system, and nothing is downloaded.
import { createRequire } from "node:module";

/** @returns {string} */
export function programPath() {
  if (process.env.FXBAKE_PROGRAM) return process.env.FXBAKE_PROGRAM;
  const name = `fxbake-${process.platform}-${process.arch}`;
  const file = process.platform === "win32" ? "fxbake.exe" : "fxbake";
  try {
    return createRequire(import.meta.url).resolve(`${name}/${file}`);
  } catch (cause) {
    const advice = "Install again with optional dependencies, or set FXBAKE_PROGRAM to the path of a program of your own.";
    throw new Error(`The package ${name}, which holds fxbake for this system, is not installed. ${advice}`, { cause });
  }
}
