import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    // A page's scripts share one scope, so their names are left to the type checker.
    ignores: [".ci/**"],
    languageOptions: {sourceType: "script"},
    rules: {"no-undef": "off", "no-unused-vars": ["error", {vars: "local"}]},
  },
];
