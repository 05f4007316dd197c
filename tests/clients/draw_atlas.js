// Loads an atlas in real PixiJS and Phaser, and prints as JSON what each made of it.
// usage: node draw_atlas.js PROJECT TARGET LOADER...
// PROJECT/expected.json maps each frame's name to the picture that it must equal when drawn.

import { callInPage } from "./serve.js";

const [project, target, ...loaders] = process.argv.slice(2);
const scripts = ["phaser/dist/phaser.min.js", "pixi.js/dist/pixi.min.js"];
console.log(JSON.stringify(await callInPage(project, scripts, "engines.js", "report", target, loaders)));
