import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["bin/", "dist/", ".cache/", "**/testdata/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
      // Screen text must stay text, so nothing is ever parsed as markup.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"].map((property) => ({ property })),
      ],
    },
  },
  { files: ["internal/**", "integrations/dsh/client.js"], languageOptions: { globals: globals.browser } },
  { ignores: ["internal/**", "integrations/dsh/client.js"], languageOptions: { globals: globals.node } },
];
