import js from "@eslint/js";
import svelte from "eslint-plugin-svelte";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

/** The directories of src that each may import directly. It may also import whatever those may. */
const DIRECT_DEPENDENCIES = {
  util: [],
  stats: ["util"],
  study: ["util"],
  sources: ["importers"],
  importers: ["study"],
  exporters: ["study"],
  search: ["study"],
  models: ["study"],
  query: ["stats", "search"],
  "view-state": ["query"],
  analysis: ["view-state"],
  publish: ["view-state", "importers", "exporters"],
  batch: ["models"],
  audit: ["batch", "stats", "importers"],
  investigate: ["audit", "query"],
  simulated: ["investigate"],
  runner: ["simulated"],
  ui: ["analysis", "publish", "runner", "sources"],
  cli: ["analysis", "publish", "runner", "sources"],
};

/** Imports that a subdirectory of ui or cli may not make, within its own layer. */
const INNER_RESTRICTIONS = {
  "ui/services": "(components/|features/|app/(?!router|service-context))",
  "ui/components": "(features/|app/(?!router|service-context))",
  "ui/features": "app/(?!router|service-context)",
  "cli/node": "commands/",
};

function listDependencies(layer) {
  return [...new Set(DIRECT_DEPENDENCIES[layer].flatMap((name) => [name, ...listDependencies(name)]))];
}

function createLayerConfig(directory) {
  const [layer] = directory.split("/");
  const allowedLayers = listDependencies(layer);
  const forbiddenLayers = Object.keys(DIRECT_DEPENDENCIES).filter((name) => ![layer, ...allowedLayers].includes(name));
  const innerRestriction = INNER_RESTRICTIONS[directory];
  const patterns = [
    {
      regex: `^(\\.\\./)+(${forbiddenLayers.join("|")})/`,
      message: `${layer} may import only: ${allowedLayers.join(", ")}.`,
    },
    innerRestriction && { regex: `^(\\.\\./)+${innerRestriction}`, message: `${directory} is a lower layer.` },
    layer !== "cli" && { regex: "^(node:|@duckdb/node-api)", message: "Only cli may use Node APIs." },
    layer !== "ui" && { regex: "^svelte", message: "Only ui may use Svelte." },
  ];
  const restrictedGlobals = [
    ...(layer === "ui" ? [] : ["window", "document", "location", "indexedDB", "localStorage"]),
    ...(layer === "cli" ? [] : ["process", "Buffer"]),
  ];
  return {
    files: [`src/${directory}/**`],
    rules: {
      "no-restricted-imports": ["error", { patterns: patterns.filter(Boolean) }],
      "no-restricted-globals": ["error", ...restrictedGlobals],
    },
  };
}

export default defineConfig(
  { ignores: ["dist", "test-results", ".cache"] },
  js.configs.recommended,
  ts.configs.recommended,
  svelte.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.node } },
    rules: {
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
      "no-useless-rename": "error",
      "object-shorthand": ["error", "properties"],
    },
  },
  { files: ["**/*.svelte", "**/*.svelte.ts"], languageOptions: { parserOptions: { parser: ts.parser } } },
  {
    files: ["src/**", "workers/**"],
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    },
  },
  Object.keys({ ...DIRECT_DEPENDENCIES, ...INNER_RESTRICTIONS }).map(createLayerConfig),
);
