// Has a browser engine draw the frames of PROJECT/job.json in each picture format, into PROJECT/drawn.
// usage: node draw_formats.js PROJECT ENGINE

import { callInPage, saveDataUrl } from "./serve.js";

const SCRIPTS = {
  pixi: ["pixi.js/dist/pixi.min.js"],
  phaser: ["phaser/dist/phaser.min.js"],
  phaser4: ["phaser4/dist/phaser.min.js"],
  three: [],
};
const [project, engine] = process.argv.slice(2);
const drawn = await callInPage(project, SCRIPTS[engine], "formats.js", "drawAll", engine);
for (const [image, url] of drawn) saveDataUrl(`${project}/drawn/${image}.png`, url);
