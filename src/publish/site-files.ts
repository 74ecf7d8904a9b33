// File names shared by the build, the command line and the page.

export const SERVICE_WORKER_FILE = "service-worker.js";
/** The whole app as one classic script, for the single HTML file. */
export const APP_SCRIPT_FILE = "single-file.js";
export const BUNDLE_MANIFEST_FILE = "single-file.json";
/** Beside a study in a single HTML file: the claims, reviews and drafts that were saved with it, or null. */
export const WORKSPACE_FILE = "workspace.json";
/** The cache in which the service worker stores the site's page. */
export const PAGE_CACHE_NAME = "gramscope-page";

export interface BundleManifest {
  /** The HTML that precedes the embedded files. */
  page: string;
  /** The workers and WebAssembly that the script fetches. */
  files: string[];
}

export const CATALOGUE_TAG = '<script type="application/json" id="catalogue">';

/** These are compressed already. The single file gzips all others. */
export function isCompressedFile(path: string): boolean {
  return /\.(parquet|bin)$/.test(path);
}
