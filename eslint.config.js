import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

export default defineConfig([
  globalIgnores([".venv*/"]),
  js.configs.recommended,
  { rules: { curly: ["error", "multi-line"], "no-nested-ternary": "error" } },
  { files: ["framework/**", "services/**"], languageOptions: { globals: globals.browser } },
  { files: ["plugins/**", "tests/**"], languageOptions: { globals: globals.node } },
]);
