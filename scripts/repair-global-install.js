// `npm install --global <git URL>` builds in a temporary clone, but passes --global on to that step. So the global
// package becomes a link to the clone, which npm then deletes. This restores a directory for npm to unpack into.
import { execSync } from "node:child_process";
import { copyFileSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";

if (process.env.npm_config_global === "true" && basename(process.cwd()).startsWith("git-clone")) {
  const installDirectory = join(
    execSync("npm root --global", { encoding: "utf8" }).trim(),
    process.env.npm_package_name,
  );
  if (lstatSync(installDirectory, { throwIfNoEntry: false })?.isSymbolicLink()) {
    rmSync(installDirectory);
    mkdirSync(installDirectory);
    for (const file of ["package.json", "package-lock.json"]) copyFileSync(file, join(installDirectory, file));
    execSync("npm ci --ignore-scripts --global=false --omit=dev --include=optional", {
      cwd: installDirectory,
      env: { ...process.env, npm_config_include: "" },
    });
  }
}
