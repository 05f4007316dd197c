// Reads fxbake's output folder.
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, statSync } from "node:fs";
import path from "node:path";

/** Stands for the output folder's address, which only the page can know. */
const ROOT = "\0root/";
const ADDRESS_KEYS = /^(src|path|url|multiPath|.*URL)$/;

/**
 * Every file below `folder` by its path there, with a stamp that changes when the file does. Records are hidden files.
 * @param {string} folder
 * @returns {Map<string, string>}
 */
export function listFiles(folder) {
  const files = new Map();
  for (const entry of readdirSync(folder, { recursive: true, encoding: "utf8" }).sort()) {
    const name = entry.replaceAll(path.sep, "/");
    const stat = statSync(path.join(folder, name), { throwIfNoEntry: false });
    if (stat?.isFile() && !/(^|\/)\./.test(name)) files.set(name, `${stat.ino} ${stat.size} ${stat.mtimeMs}`);
  }
  return files;
}

/**
 * A target's files, under a folder whose name has a hash of them all.
 * The files of a target name each other, so hashing the folder leaves their contents as they are.
 * @param {string} output
 * @param {string} target
 */
export function hashedTarget(output, target) {
  const folder = path.join(output, target);
  const files = [...listFiles(folder).keys()].map((name) => ({ name, source: readFileSync(path.join(folder, name)) }));
  const hash = createHash("sha256");
  for (const { name, source } of files) hash.update(`${name}\0${source.length}\0`).update(source);
  return { folder: `${target}-${hash.digest("hex").slice(0, 10)}`, files };
}

/**
 * A file's path as part of an address. PixiJS reads the resolution from `@2x`, so the `@` stays.
 * @param {string} name
 */
export function encodePath(name) {
  return encodeURIComponent(name).replaceAll("%2F", "/").replaceAll("%40", "@");
}

/**
 * The source of `virtual:fxbake`.
 * @param {unknown} index
 * @param {string} root An expression for the address that paths start from.
 * @param {(address: string) => string} place Gives the path below `root` for an address in the index.
 */
export function manifestModule(index, root, place) {
  /** @param {unknown} value */
  const mark = (value) => (typeof value === "string" ? ROOT + place(value) : value);
  const text = JSON.stringify(index, (key, value) => {
    if (!ADDRESS_KEYS.test(key)) return value;
    return Array.isArray(value) ? value.map(mark) : mark(value);
  });
  return `const root = ${root};
export const manifest = JSON.parse(${JSON.stringify(text)}, (_, value) =>
  typeof value === "string" ? value.replace(${JSON.stringify(ROOT)}, () => root) : value);
`;
}
