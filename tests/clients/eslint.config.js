// `npm run lint` starts at the top of the repository, so these paths do too.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["src/preview/vendor/", "examples/*/dist/"] },
  js.configs.recommended,
  { files: ["src/**"], languageOptions: { globals: globals.browser } },
  // The clients and the Vite plugin run in Node, and send code to a page.
  { files: ["tests/**", "tools/npm/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
