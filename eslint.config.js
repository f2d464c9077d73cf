import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["target", ".tools", "**/vendor", "**/dist", "**/generated", "**/.venv"] },
  js.configs.recommended,
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["**/*.ts"] })),
  { files: ["crates/retentio-server/inspector/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["{compatibility,sdk/typescript}/**/*.js"], languageOptions: { globals: globals.node } },
];
