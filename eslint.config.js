import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["dist", "target", "test-results", "conformance/target"] },
  js.configs.recommended,
  ...typescript.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { ignores: ["assets/**"], languageOptions: { globals: globals.node } },
];
