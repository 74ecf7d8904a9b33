import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { svelte } from "@sveltejs/vite-plugin-svelte";
import { type Plugin, type UserConfig, defineConfig } from "vite";
import pkg from "./package.json" with { type: "json" };
import { offlineBuildPlugin } from "./scripts/offline-build.ts";
import { stripUnusedExports } from "./scripts/strip-wasm-exports.ts";
import { createLicensePlugins } from "./scripts/third-party-licenses.ts";

const resolveModulePath = (path: string): string => fileURLToPath(new URL(`node_modules/${path}`, import.meta.url));

/** Ships DuckDB gzipped, since many hosts do not compress WebAssembly. Named `.gz`, some would unpack it for us. */
function createEnginePlugin(): Plugin {
  const id = "virtual:engine";
  return {
    name: "engine",
    resolveId: (source) => (source === id ? `\0${id}` : undefined),
    load(source) {
      if (source !== `\0${id}`) return undefined;
      const wasm = readFileSync(resolveModulePath("@duckdb/duckdb-wasm/dist/duckdb-eh.wasm"));
      const glueCode = readFileSync(resolveModulePath("@duckdb/duckdb-wasm/dist/duckdb-browser-blocking.mjs"), "utf8");
      const compressed = gzipSync(stripUnusedExports(wasm, glueCode));
      const referenceId = this.emitFile({ type: "asset", name: "duckdb.bin", source: compressed });
      return `export const url = import.meta.ROLLUP_FILE_URL_${referenceId}, size = ${compressed.length};`;
    },
  };
}

/** A blob worker has no base URL for the library to resolve against, so the page passes it the WebAssembly. */
const zstdWasmUrlPlugin: Plugin = {
  name: "zstd-from-page",
  enforce: "pre",
  transform: (code, id) => (id.endsWith("index.web.js") ? code.replace(/new URL\(.*\)\.href/, "undefined") : undefined),
};

// The service worker is bundled separately, by offlineBuildPlugin.
const appLicenses = createLicensePlugins(
  ["core", "precaching", "routing", "strategies"].map((name) => resolveModulePath(`workbox-${name}`)),
);

// DuckDB has `eval` only on paths that we never take, and the page forbids it.
const rolldownOptions = { checks: { eval: false } };

const appConfig: UserConfig = {
  base: "./",
  plugins: [svelte(), createEnginePlugin(), appLicenses.emit, offlineBuildPlugin],
  // Both packages ship these files for browsers, but leave them out of their export maps.
  resolve: {
    alias: {
      "@duckdb/duckdb-wasm/blocking": resolveModulePath("@duckdb/duckdb-wasm/dist/duckdb-browser-blocking.mjs"),
      "zstd-files": resolveModulePath("@bokuweb/zstd-wasm/dist/web"),
    },
  },
  worker: { format: "iife", rolldownOptions, plugins: () => [zstdWasmUrlPlugin, appLicenses.collect] },
  build: {
    outDir: "dist/app",
    target: "es2023",
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    // The large chunks load on request. A browser test enforces the first screen's byte budget.
    chunkSizeWarningLimit: Infinity,
    rolldownOptions: { checks: { bundlerTimings: false } },
    modulePreload: { polyfill: false },
  },
};

const cliConfig: UserConfig = {
  publicDir: false,
  plugins: [createLicensePlugins().emit],
  resolve: {
    alias: [
      {
        find: /^\.[./]*(\/util)?\/digests$/,
        replacement: fileURLToPath(new URL("src/cli/node/digests.ts", import.meta.url)),
      },
    ],
  },
  ssr: { noExternal: true, external: Object.keys(pkg.dependencies) },
  build: {
    ssr: true,
    outDir: "dist/cli",
    target: "node26",
    reportCompressedSize: false,
    rolldownOptions: {
      input: ["src/cli/main.ts", "src/cli/import-worker.ts"],
      output: { chunkFileNames: "[name]-[hash].js" },
    },
  },
};

export default defineConfig(({ mode }) => (mode === "cli" ? cliConfig : appConfig));
