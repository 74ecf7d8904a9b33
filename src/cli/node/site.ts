import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CATALOGUE_TAG } from "../../publish/site-files";
import { toStudySummaries, embedCatalogue } from "../../publish/site-page";
import { type StudySummary, getStudyFileUrl } from "../../study/catalogue";
import { MANIFEST_FILE, PRECOMPUTED_RESULTS_FILE } from "../../study/manifest";
import type { Study } from "../../study/study";

// The command is bundled into dist/cli, beside the app and the built-in studies.
export const APP_DIRECTORY = fileURLToPath(new URL("../app", import.meta.url));
export const BUILT_IN_STUDIES_DIRECTORY = fileURLToPath(new URL("../studies", import.meta.url));

export async function renderIndexPage(studies: Map<string, Study>): Promise<string> {
  const summaries = toStudySummaries(studies);
  const page = embedCatalogue(await readFile(join(APP_DIRECTORY, "index.html"), "utf8"), summaries);
  return summaries.length === 1
    ? page.replace(CATALOGUE_TAG, () => renderPreloadLinks(summaries[0]) + CATALOGUE_TAG)
    : page;
}

/** A site with one study always opens it, so its first files are preloaded in parallel with the app. */
function renderPreloadLinks({ id, hash }: StudySummary): string {
  const renderLink = (path: string): string =>
    `<link rel="preload" as="fetch" crossorigin href="${getStudyFileUrl(id, path, hash)}">`;
  return renderLink(MANIFEST_FILE) + renderLink(PRECOMPUTED_RESULTS_FILE);
}
