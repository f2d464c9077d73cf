import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", ".tools", "**/vendor", "**/dist", "**/.venv"] },
  js.configs.recommended,
  {
    files: ["crates/retentio-server/inspector/**/*.js"],
    languageOptions: { globals: globals.browser },
  },
];
