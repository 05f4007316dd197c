// Draws PROJECT/job.json in a browser engine into PROJECT/drawn.png, and fails if the engine warns.
// usage: node play.js PROJECT pixi|three|threeModels

import { callInPage, complaints, saveDataUrl } from "./serve.js";

const [project, engine] = process.argv.slice(2);
const scripts = [...(engine === "pixi" ? ["pixi.js/dist/pixi.js"] : []), "/snippet.js"];
saveDataUrl(`${project}/drawn.png`, await callInPage(project, scripts, "played.js", "draw", engine));
process.exitCode = complaints.length > 0 ? 1 : 0;
