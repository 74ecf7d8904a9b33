import { readdir } from "node:fs/promises";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import openBrowser from "open";
import { assignStudyIds } from "../../publish/site-page";
import { isSourceUrl } from "../../sources/location";
import { createSourcePointer } from "../../sources/permalink";
import type { Study } from "../../study/study";
import { formatRoute, findPermalinkRoute } from "../../view-state/route";
import { createTempDirectory } from "../node/temp-directory";
import { serializeOpen } from "./output/json-output";
import { type OutputOptions, printResult } from "../node/output";
import { startStudyServer } from "../node/server";
import { BUILT_IN_STUDIES_DIRECTORY } from "../node/site";
import { listSourceUrl, readSourceEndpoints } from "../node/sources";
import { importStudy, loadStudyFromPath } from "../node/studies";

interface OpenCommandOptions extends OutputOptions {
  config?: string;
  port: number;
  browser: boolean;
}

export async function runOpenCommand(inputs: string[], options: OpenCommandOptions): Promise<void> {
  // A shared link is passed to the page, which shows its source and asks before it downloads.
  const linkedRoute = inputs.length === 1 && !options.config ? findPermalinkRoute(inputs[0]) : undefined;
  const paths = linkedRoute ? [] : inputs;
  // A single source is pinned first, so that the page's links name the version that was imported.
  const listing = paths.length === 1 && isSourceUrl(paths[0]) ? await listSourceUrl(paths[0]) : undefined;
  const studies = assignStudyIds(await loadStudies(listing ? [listing.url] : paths, options.config));
  const [[firstId, firstStudy]] = studies;
  const pointer = listing && createSourcePointer(listing, options.config ? firstStudy.manifest.setup : {});
  const server = await startStudyServer(studies, options.port, {
    endpoints: readSourceEndpoints(),
    pointers: pointer ? { [firstId]: pointer } : {},
  });
  const url = `http://localhost:${(server.address() as AddressInfo).port}/${linkedRoute ? formatRoute(linkedRoute) : ""}`;
  printResult(options, serializeOpen(url), () => [`Gramscope is at ${url} (Ctrl+C stops it)`]);
  // The URL is already printed, so a failure to launch a browser is ignored.
  if (options.browser) (await openBrowser(url).catch(() => undefined))?.on("error", () => {});
}

async function loadStudies(paths: string[], config: string | undefined): Promise<Study[]> {
  if (paths.length === 0 && !config) {
    return Promise.all(
      (await readdir(BUILT_IN_STUDIES_DIRECTORY)).map((name) =>
        loadStudyFromPath(join(BUILT_IN_STUDIES_DIRECTORY, name)),
      ),
    );
  }
  // Paths that do not load as studies go to the importer, which reports specific errors.
  const existingStudies = config ? undefined : await Promise.all(paths.map(loadStudyFromPath)).catch(() => undefined);
  return existingStudies ?? [await importStudy(paths, config, createTempDirectory())];
}
