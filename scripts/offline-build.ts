// Builds the service worker and the parts of the single HTML file from the app's output. Bundling that output again
// is faster than a second build, and gives identical code.
import { createHash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type BuildOptions, build } from "rolldown";
import type { Plugin } from "vite";
import {
  APP_SCRIPT_FILE,
  BUNDLE_MANIFEST_FILE,
  type BundleManifest,
  SERVICE_WORKER_FILE,
} from "../src/publish/site-files.ts";
import { LICENSES_FILE } from "./third-party-licenses.ts";

type OutputReader = (path: string) => Promise<string>;

export const offlineBuildPlugin: Plugin = {
  name: "offline-build",
  async writeBundle({ dir }, bundle) {
    const readOutput: OutputReader = (path) => readFile(join(dir!, path), "utf8");
    const assets = Object.keys(bundle).filter((path) => path.startsWith("assets/"));
    const entry = Object.values(bundle).find((file) => file.type === "chunk" && file.isEntry)!;
    const script = await bundleScript({
      input: join(dir!, entry.fileName),
      transform: { define: { "import.meta.url": "location.href", "import.meta": "{}" } },
      // Every chunk and style is in the file already, so nothing needs preloading.
      plugins: [{ name: "no-preloads", transform: (code) => code.replace(/__vite__mapDeps\(\[[\d,]*\]\)/g, "[]") }],
    });
    const unbundled = assets.filter((path) => bundle[path].type === "asset" && !path.endsWith(".css"));
    const bundleManifest: BundleManifest = {
      page: await buildSingleFilePage(readOutput, assets, script),
      files: [...unbundled, LICENSES_FILE],
    };
    await writeFile(join(dir!, APP_SCRIPT_FILE), script);
    await writeFile(join(dir!, BUNDLE_MANIFEST_FILE), JSON.stringify(bundleManifest));

    const revision = computeBase64Digest(bundleManifest.page);
    const precached = [
      ...assets.map((url) => ({ url, revision: null })),
      ...[APP_SCRIPT_FILE, BUNDLE_MANIFEST_FILE, LICENSES_FILE, "manifest.json", "icon.png"].map((url) => ({
        url,
        revision,
      })),
    ];
    const define = {
      APP_FILES: JSON.stringify(precached),
      READ_SCRIPTS: JSON.stringify([APP_SCRIPT_FILE, ...unbundled.filter((path) => path.endsWith(".js"))]),
      "process.env.NODE_ENV": '"production"',
    };
    await writeFile(
      join(dir!, SERVICE_WORKER_FILE),
      await bundleScript({ input: "workers/service.ts", transform: { define } }),
    );
  },
};

async function bundleScript(options: BuildOptions): Promise<string> {
  const output = { format: "iife", name: "gramscope", codeSplitting: false, minify: true } as const;
  return (await build({ ...options, write: false, output })).output[0].code;
}

/** The app's page, with its styles inside it and a policy that admits exactly these two scripts. */
async function buildSingleFilePage(readOutput: OutputReader, assets: string[], script: string): Promise<string> {
  const page = await readOutput("index.html");
  const linkedAssets = assets.filter((path) => page.includes(path));
  const stylesheets = [...new Set([...linkedAssets, ...assets])].filter((path) => path.endsWith(".css"));
  const styles = (await Promise.all(stylesheets.map(readOutput))).join("");
  const loader = await bundleScript({ input: "src/ui/services/site/single-file-loader.ts" });
  const toCspHashSource = (text: string): string => `'sha256-${computeBase64Digest(text)}'`;
  return page
    .replace(
      /\s*<script type="module".*?<\/script>|\s*<link rel="(modulepreload|stylesheet|manifest|apple-touch-icon)".*?>/g,
      "",
    )
    .replace("script-src 'self'", `script-src ${toCspHashSource(loader)} ${toCspHashSource(script)}`)
    .replace("style-src 'self'", `style-src ${toCspHashSource(styles)}`)
    .replace(/<\/body>[^]*/, () => `<script>${loader}</script>`)
    .replace("</head>", () => `<style>${styles}</style></head>`);
}

function computeBase64Digest(text: string): string {
  return createHash("sha256").update(text).digest("base64");
}
