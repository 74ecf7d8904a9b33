// Writes a site directory or a single HTML file.
import { cp, lstat, readFile, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type SingleFilePlatform, generateSingleFileHtml } from "../../publish/single-file";
import { copyStudy } from "../../study/copy";
import { PRECOMPUTED_RESULTS_FILE } from "../../study/manifest";
import type { Study } from "../../study/study";
import { createDirectoryStore } from "./files";
import { withErrorContext, printWarning } from "./output";
import { PAGE_FILE, ignoreMissingFile, isGramscopePage, listSiteFiles } from "./output-files";
import { type OutputKind, replaceDirectory } from "./replace/directory";
import { replaceFile } from "./replace/file";
import { APP_DIRECTORY, renderIndexPage } from "./site";
import { buildPrecomputedResults } from "./studies";

/** Settings for the host, which a site's owner may edit. */
const HOST_CONFIG_FILES = ["robots.txt", "_headers"];

const NODE_PLATFORM: SingleFilePlatform = {
  readAppFile: (path) => readFile(join(APP_DIRECTORY, path)),
  getPrecomputedResults: buildPrecomputedResults,
};

/** Inspects the complete new content before it replaces anything. If it throws, the output is unchanged. */
type VerifyOutput = (stagingPath: string) => Promise<void>;

export async function writeSite(
  studies: Map<string, Study>,
  outputPath: string,
  getStudyPath: (study: Study) => string,
  verifyOutput?: VerifyOutput,
): Promise<void> {
  // Host settings are never owned: an unedited copy equals the new one, and an edited one is kept.
  const topLevelFiles = (await readdir(APP_DIRECTORY)).filter((name) => !HOST_CONFIG_FILES.includes(name));
  const site: OutputKind = {
    description: "a Gramscope site",
    entryFile: PAGE_FILE,
    listOwnedFiles: (directory) => listSiteFiles(directory, topLevelFiles),
  };
  await replaceDirectory(outputPath, site, async (directory) => {
    const editedPaths = (await listEditedHostConfig(outputPath)).map((name) => join(APP_DIRECTORY, name));
    await cp(APP_DIRECTORY, directory, { recursive: true, filter: (path) => !editedPaths.includes(path) });
    await writeFile(join(directory, PAGE_FILE), await renderIndexPage(studies));
    for (const [id, study] of studies) {
      const store = createDirectoryStore(join(directory, "studies", id));
      await withErrorContext(getStudyPath(study), () => copyStudy(study, store));
      // Recomputed, since this version's queries can differ from those of the version that built the study.
      await store.write(PRECOMPUTED_RESULTS_FILE, await buildPrecomputedResults(study));
    }
    await verifyOutput?.(directory);
  });
}

async function listEditedHostConfig(outputPath: string): Promise<string[]> {
  const editedNames: string[] = [];
  for (const name of HOST_CONFIG_FILES) {
    const content = await readFile(join(outputPath, name)).catch(ignoreMissingFile);
    if (!content || content.equals(await readFile(join(APP_DIRECTORY, name)))) continue;
    printWarning(
      `${join(outputPath, name)} differs from Gramscope's and is kept; delete it and publish again to get the default.`,
    );
    editedNames.push(name);
  }
  return editedNames;
}

export async function writeSingleFile(
  studies: Study[],
  outputPath: string,
  verifyOutput?: VerifyOutput,
): Promise<void> {
  await replaceFile(outputPath, async (stagingPath) => {
    if ((await lstat(outputPath).catch(ignoreMissingFile)) && !(await isGramscopePage(outputPath))) {
      throw new Error(`${outputPath} exists and is not a Gramscope file; it was left as it is`);
    }
    await writeFile(stagingPath, generateSingleFileHtml(studies, NODE_PLATFORM));
    await verifyOutput?.(stagingPath);
  });
}
