import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

// The headless shell starts a page in a fraction of the time.
const BROWSER_EXECUTABLES = [
  "chromium-headless-shell",
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
];

export function findExecutable(names) {
  const directories = process.env.PATH.split(delimiter);
  return names
    .flatMap((name) => directories.map((directory) => join(directory, name)))
    .find((path) => existsSync(path));
}

/** A Chromium on the PATH, else the one that Playwright downloaded. */
export async function findBrowser() {
  const playwrightPath = (await import("@playwright/test")).chromium.executablePath();
  return findExecutable(BROWSER_EXECUTABLES) ?? (existsSync(playwrightPath) ? playwrightPath : undefined);
}
