// Calls a function of formats.js in a page that has a browser engine and PROJECT/snippet.js, and fails if the engine warns.
// `draw` and `drawModel` write PROJECT/drawn.png, and any other function's result is printed as JSON.
// usage: node draw_formats.js PROJECT ENGINE FUNCTION [ARGUMENT...]

import { callInPage, complaints, saveDataUrl } from "./serve.js";

const SCRIPTS = {
  pixi: ["pixi.js/dist/pixi.js"],
  phaser: ["phaser/dist/phaser.min.js"],
  phaser4: ["phaser4/dist/phaser.min.js"],
  three: [],
};
const [project, engine, name, ...args] = process.argv.slice(2);
const result = await callInPage(project, [...SCRIPTS[engine], "/snippet.js"], "formats.js", name, ...args);
if (name.startsWith("draw")) saveDataUrl(`${project}/drawn.png`, result);
else console.log(JSON.stringify(result));
process.exitCode = complaints.length > 0 ? 1 : 0;
