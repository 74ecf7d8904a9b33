// Which files of an existing study or site Gramscope wrote. A matching file name alone is not sufficient.
import { open, readFile, readdir } from "node:fs/promises";
import { join } from "node:path";
import { CATALOGUE_TAG, SERVICE_WORKER_FILE } from "../../publish/site-files";
import { parseCatalogue } from "../../publish/site-page";
import { IMPORT_STATE_PREFIX } from "../../importers/import-state";
import { JOURNAL_FILE } from "../../importers/inputs";
import { SOURCE_TABLES_PREFIX } from "../../importers/tables/stored-tables";
import {
  IMPORT_STATE_FILE,
  SOURCE_TABLES_FILE,
  MANIFEST_FILE,
  PRECOMPUTED_RESULTS_FILE,
  isStudyPath,
} from "../../study/manifest";
import { loadChecksums, openStudy } from "../../study/study";
import { createDirectoryStore } from "./files";
import type { OutputKind } from "./replace/directory";

export const PAGE_FILE = "index.html";
/** The catalogue starts in the page's head, well within this many bytes. */
const HEAD_BYTES = 20_000;
/** The checksums do not list these files, so they are identified by a content prefix. */
const OPTIONAL_FILES = [
  [SOURCE_TABLES_FILE, SOURCE_TABLES_PREFIX],
  [IMPORT_STATE_FILE, IMPORT_STATE_PREFIX],
];

export const STUDY_OUTPUT: OutputKind = {
  description: "a study",
  entryFile: MANIFEST_FILE,
  async listOwnedFiles(directory) {
    if ((await readdir(directory)).includes(JOURNAL_FILE)) {
      throw new Error(
        `${directory} holds a batch, and resuming it would overwrite this study; it was left as it is. Give another --out`,
      );
    }
    const isStudy = await openStudy(createDirectoryStore(directory)).then(Boolean, ignoreFormatError);
    return isStudy ? listStudyFiles(directory) : undefined;
  },
};

/** The files that the study's checksums list. If it is too damaged to list them, those with a study's file names. */
export async function listStudyFiles(directory: string): Promise<string[]> {
  const checksums = await openStudy(createDirectoryStore(directory)).then(loadChecksums).catch(ignoreFormatError);
  const dataFiles = checksums ? Object.keys(checksums) : await listFilesByName(directory);
  const paths = new Set([MANIFEST_FILE, PRECOMPUTED_RESULTS_FILE, ...dataFiles]);
  for (const [name, prefix] of OPTIONAL_FILES) {
    if ((await readHead(join(directory, name))).startsWith(prefix)) paths.add(name);
  }
  return [...paths];
}

async function listFilesByName(directory: string): Promise<string[]> {
  const listNames = async (prefix: string): Promise<string[]> =>
    ((await readdir(join(directory, prefix)).catch(ignoreMissingFile)) ?? []).map((name) => prefix + name);
  const paths = await Promise.all(["", "transcripts/", "summaries/"].map(listNames));
  return paths.flat().filter((path) => isStudyPath(path) && !OPTIONAL_FILES.some(([name]) => name === path));
}

/** A site's service worker names its assets, and its page names its studies. `topLevelFiles` are the app's. */
export async function listSiteFiles(directory: string, topLevelFiles: string[]): Promise<string[] | undefined> {
  if (!(await isGramscopePage(join(directory, PAGE_FILE)))) return undefined;
  const serviceWorker = (await readFile(join(directory, SERVICE_WORKER_FILE), "utf8").catch(ignoreMissingFile)) ?? "";
  const paths = [...topLevelFiles, ...(serviceWorker.match(/assets\/[\w.-]+/g) ?? [])];
  for (const { id } of parseCatalogue(await readFile(join(directory, PAGE_FILE), "utf8"))) {
    for (const path of await listStudyFiles(join(directory, "studies", id))) paths.push(`studies/${id}/${path}`);
  }
  return paths;
}

export async function isGramscopePage(path: string): Promise<boolean> {
  return (await readHead(path)).includes(CATALOGUE_TAG);
}

async function readHead(path: string): Promise<string> {
  await using file = await open(path).catch(ignoreMissingFile);
  const head = await file?.read(Buffer.alloc(HEAD_BYTES)).catch(ignoreMissingFile);
  return head?.buffer.toString("utf8", 0, head.bytesRead) ?? "";
}

// An I/O error must stop the command. Read as "absent", it would leave old files, perhaps with withheld text, in place.
export function ignoreMissingFile(error: NodeJS.ErrnoException): undefined {
  if (!["ENOENT", "ENOTDIR", "EISDIR"].includes(error.code ?? "")) throw error;
}

function ignoreFormatError(error: NodeJS.ErrnoException): undefined {
  return error.code === undefined ? undefined : ignoreMissingFile(error);
}
