// Runs the Khronos validator on each .glb given, prints every error, and fails if there is one.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const { validateBytes } = createRequire(import.meta.url)("gltf-validator");

for (const file of process.argv.slice(2)) {
  const externalResourceFunction = async (uri) => new Uint8Array(readFileSync(new URL(uri, pathToFileURL(file))));
  const { issues } = await validateBytes(new Uint8Array(readFileSync(file)), { externalResourceFunction });
  for (const { severity, code, pointer, message } of issues.messages) {
    if (severity === 0) console.log(`${file}: ${code} at ${pointer}: ${message}`);
  }
  if (issues.numErrors > 0) process.exitCode = 1;
}
