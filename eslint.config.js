import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

// A folder of src/ may import only from the folders listed after it.
const layers = [
  "cli",
  "studio",
  "workflows",
  "report",
  "simulate",
  "stats",
  "training",
  "methods",
  "inference",
  "evaluation",
  "tracking",
  "detectors",
  "augment",
  "datasets",
  "photos",
  "boxes",
  "nn",
  "tensor",
  "random",
  "lists",
  "files",
];
const engine = ["training", "methods", "inference", "detectors", "augment", "nn", "tensor"];
const mayUseEngine = ["cli", "studio", "workflows", ...engine];

const importRules = layers.map((layer, position) => {
  const above = layers.slice(0, position).map((name) => ({
    regex: `^(\\.\\./)+${name}/`,
    message: "Imports point down the layers of docs/architecture.md.",
  }));
  const engineFree = engine.map((name) => ({
    regex: `^(\\.\\./)+${name}/`,
    allowTypeImports: true,
    message: "This folder works on plain data, without libtorch.",
  }));
  const patterns = mayUseEngine.includes(layer) ? above : [...above, ...engineFree];
  return {
    files: [`src/${layer}/**/*.{ts,tsx}`],
    rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns }] },
  };
});

export default defineConfig(
  { ignores: ["dist", "runs", "bench/.peers"] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: ["src/**/*.{ts,tsx}", "bench/**/*.ts", "scripts/**/*.ts"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ["test/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector:
            "ExpressionStatement > CallExpression[callee.object.name=fc][callee.property.name=assert]",
          message: "Await it, or it cannot fail.",
        },
      ],
    },
  },
  importRules,
);
