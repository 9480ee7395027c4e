// For report/page, whose scripts are joined into one: tsc knows which names they share.
import javascript from "@eslint/js";
import { defineConfig } from "eslint/config";

export default defineConfig({
  files: ["**/*.js"],
  extends: [javascript.configs.recommended],
  languageOptions: { sourceType: "script" },
  rules: {
    eqeqeq: "error",
    "no-undef": "off",
    "no-unused-vars": ["error", { vars: "local" }],
    "no-var": "error",
    "prefer-const": "error",
  },
});
