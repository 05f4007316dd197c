// Prints the sprites that Phaser's parser finds in a Unity .meta, as rectangles from the top left.
// usage: node read_meta.js META PAGE_HEIGHT

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const parse = createRequire(import.meta.url)("./node_modules/phaser/src/textures/parsers/UnityYAML.js");
const [meta, height] = process.argv.slice(2);
const sprites = {};
const add = (name, _source, ...rectangle) => (sprites[name] = rectangle);
parse({ source: [{ width: 0, height: Number(height) }], add }, 0, readFileSync(meta, "utf8"));
console.log(JSON.stringify(sprites));
