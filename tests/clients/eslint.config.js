// `npm run lint` starts at the top of the repository, so these paths do too.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["src/preview/vendor/"] },
  js.configs.recommended,
  { files: ["src/**"], languageOptions: { globals: globals.browser } },
  // The clients run in Node and send functions to a page.
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
