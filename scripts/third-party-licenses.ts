// Minification removes licence comments, so each bundle ships with the licence texts of the packages in it.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "vite";

export const LICENSES_FILE = "third-party-licenses.txt";

const PACKAGE_DIRECTORY = /^\0?(.*\/node_modules\/(?:@[^/]+\/)?[^/]+)\//;

/**
 * `collect` records the packages in a worker's bundle, and `emit` writes the file for those and its own bundle.
 * `extraDirectories` are packages that are bundled outside Vite.
 */
export function createLicensePlugins(extraDirectories: string[] = []): { collect: Plugin; emit: Plugin } {
  const directories = new Set(extraDirectories);
  const addModules = (moduleIds: Iterable<string>): void => {
    for (const id of moduleIds) {
      const directory = PACKAGE_DIRECTORY.exec(id)?.[1];
      if (directory) directories.add(directory);
    }
  };
  return {
    collect: {
      name: "collect-licenses",
      renderChunk: (_, chunk) => addModules(chunk.moduleIds),
    },
    emit: {
      name: "emit-licenses",
      renderChunk: (_, chunk) => addModules(chunk.moduleIds),
      generateBundle() {
        const source = [...directories]
          .sort()
          .map(formatLicense)
          .join(`\n\n${"-".repeat(80)}\n\n`);
        this.emitFile({ type: "asset", fileName: LICENSES_FILE, source });
      },
    },
  };
}

function formatLicense(directory: string): string {
  const readText = (name: string): string => readFileSync(join(directory, name), "utf8").trim();
  const { name, version, license } = JSON.parse(readText("package.json"));
  const licenseFiles = readdirSync(directory).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  return [`${name} ${version}${license ? ` (${license})` : ""}`, ...licenseFiles.map(readText)].join("\n\n");
}
