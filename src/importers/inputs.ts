// Separates the given files into finished studies and everything else, and unpacks zips.
import type { StudyConfig } from "../study/config-schema";
import { getErrorMessage } from "../util/errors";
import { type InputFile, createDirectorySource } from "../util/files";
import { formatTrajectoryCount } from "../util/format";
import {
  type ImportDiagnostic,
  CHECKSUMS_FILE,
  STUDY_FORMAT,
  MANIFEST_FILE,
  TABLE_FILE,
  isStudyPath,
  getNumberedFilePath,
} from "../study/manifest";
import { type Study, openStudy } from "../study/study";
import { listZipEntries } from "../util/zip";
import { isEvalArchive } from "./formats/inspect/log";
import { type FilePlan, planFiles, validateSourceMatches } from "./mapping/file-selection";
import { stripRootDirectory, isSystemFile } from "./paths";

export const JOURNAL_FILE = "batch.journal";
/** Holds a paused batch's unscored conversations, as a study below the batch's own. */
export const AWAITING_DIRECTORY = "awaiting-judge";
const AWAITING_PREFIX = `${AWAITING_DIRECTORY}/`;
/** Together, these two files identify a directory that `gramscope publish` wrote. */
const SITE_MANIFEST_FILE = "single-file.json";
const SITE_WORKER_FILE = "service-worker.js";
export const SKIPPED_SITE_NOTICE = "this published site is skipped; name it as an input to merge its studies";
const SNIFF_BYTES = 2 ** 16;

export interface ImportFile extends InputFile {
  /** The path below the directory that holds all inputs, where `path` is shortened. A study never stores it. */
  fullPath?: string;
  /** The number of path segments below the innermost named input: 0 for a named file. Defaults to that of `path`. */
  inputDepth?: number;
  /** Set by `separateInputs`. */
  plan?: FilePlan<InputFile>;
}

export interface InputOptions {
  setup?: StudyConfig;
  /** The set-up of the study that the files are added to. Used without `setup`. */
  baseSetup?: StudyConfig;
  /** The names of the directories above the files' paths, outermost first. */
  parentDirectories?: string[];
}

export interface NamedStudy {
  /** Its directory among the inputs, or else its title. */
  name: string;
  study: Study;
  /** The study was found below an input directory, and is not itself a named input. */
  isNested?: boolean;
}

/** Throws if a study is too damaged to open: importing the rest would give a smaller study that looks complete. */
export async function separateInputs(
  inputFiles: ImportFile[],
  { setup, baseSetup, parentDirectories }: InputOptions = {},
): Promise<{ studies: NamedStudy[]; files: ImportFile[]; notices: ImportDiagnostic[] }> {
  const { files: allFiles, notices } = removeNestedSites(await expandZips(inputFiles));
  const directories = await findStudyDirectories(allFiles);
  const isSelected = (path: string): boolean => planFiles([{ path }], setup ?? baseSetup ?? {})[0].kind !== "excluded";
  const studies: NamedStudy[] = [];
  for (const directory of selectBatchStudies(directories, allFiles)) {
    const name = directory.slice(0, -1);
    const isNested = allFiles.some((file) => file.path === directory + MANIFEST_FILE && getInputDepth(file) > 1);
    if (isNested && !isSelected(directory + MANIFEST_FILE)) continue;
    const study = await withStudyName(name, () => openStudy(createDirectorySource(allFiles, directory)));
    studies.push({ name: name || study.manifest.title, study, isNested });
    if (isNested) {
      const text = `this study of ${formatTrajectoryCount(study.manifest.trajectories)} was found below an input directory, and is merged`;
      notices.push({ level: "note", file: name || null, text });
    }
  }
  const files = allFiles.filter(
    ({ path }) => !directories.some((directory) => belongsToStudyDirectory(directory, path)),
  );
  // Files that are added to a study are mapped as its own were. They need not match every rule.
  const studySetup = baseSetup ?? studies.find(({ isNested }) => !isNested)?.study.manifest.setup;
  const plans = planFiles(files, setup ?? studySetup ?? {}, parentDirectories);
  if (setup && !studySetup) validateSourceMatches(files, setup, parentDirectories);
  return { studies, files: files.map((file, index) => ({ ...file, plan: plans[index] })), notices };
}

function getInputDepth({ inputDepth, path }: ImportFile): number {
  return inputDepth ?? path.split("/").length;
}

/** A site holds copies of studies, which would restore runs and scores that the logs no longer have. */
function removeNestedSites(files: ImportFile[]): { files: ImportFile[]; notices: ImportDiagnostic[] } {
  const paths = new Set(files.map(({ path }) => path));
  const siteDirectories = files
    .filter((file) => `/${file.path}`.endsWith(`/${SITE_MANIFEST_FILE}`) && getInputDepth(file) > 1)
    .map(({ path }) => path.slice(0, -SITE_MANIFEST_FILE.length))
    .filter((directory) => paths.has(directory + SITE_WORKER_FILE));
  // A named input inside the site is still read.
  const isSkipped = (file: ImportFile): boolean =>
    siteDirectories.some(
      (directory) =>
        file.path.startsWith(directory) && getInputDepth(file) > file.path.slice(directory.length).split("/").length,
    );
  return {
    files: files.filter((file) => !isSkipped(file)),
    notices: siteDirectories.map((directory) => ({
      level: "note",
      file: directory.slice(0, -1) || null,
      text: SKIPPED_SITE_NOTICE,
    })),
  };
}

/** A paused batch's unscored conversations are a study below its own, and are an input only if it has no other yet. */
function selectBatchStudies(directories: string[], files: InputFile[]): string[] {
  const paths = new Set(files.map(({ path }) => path));
  const skipped = directories
    .filter((directory) => paths.has(directory + JOURNAL_FILE) && directories.includes(directory + AWAITING_PREFIX))
    .map((directory) => (paths.has(directory + TABLE_FILE) ? directory + AWAITING_PREFIX : directory));
  return directories.filter((directory) => !skipped.includes(directory));
}

export async function withStudyName<T>(name: string, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (cause) {
    throw name ? new Error(`${name}: ${getErrorMessage(cause)}`, { cause }) : cause;
  }
}

/** Replaces each zip that is not an Inspect log with its entries. */
async function expandZips(files: ImportFile[]): Promise<ImportFile[]> {
  const membersByZip = new Map<ImportFile, InputFile[]>();
  for (const file of files.filter(({ path }) => /\.zip$/i.test(path))) {
    const members = await listZipEntries(file).catch((cause: unknown) => rejectIfStudyZip(file, cause));
    if (members && !isEvalArchive(members)) {
      membersByZip.set(file, stripRootDirectory(members.filter(({ path }) => !isSystemFile(path))));
    }
  }
  // A zip that is the only input, apart from studies, gets no prefix, so its logs have the paths of its directory.
  const studyDirectories = await findStudyDirectories(files);
  const isStudyZip = (file: ImportFile): boolean =>
    membersByZip.get(file)?.some(({ path }) => path === MANIFEST_FILE) ?? false;
  const otherFiles = files.filter(
    (file) => !isStudyZip(file) && !studyDirectories.some((directory) => file.path.startsWith(directory)),
  );

  const usedPrefixes = new Set(studyDirectories);
  const expanded = files.flatMap((file): ImportFile[] => {
    const members = membersByZip.get(file);
    if (!members) return [file];
    const isOnlyInput = files.length === 1 || (otherFiles.length === 1 && otherFiles[0] === file);
    let prefix = isOnlyInput ? "" : `${file.path.slice(0, -4)}/`;
    // study.zip beside study/ must not be read as one directory.
    if (usedPrefixes.has(prefix)) prefix = `${file.path}/`;
    if (isStudyZip(file)) usedPrefixes.add(prefix);
    const fullPrefix = files.length === 1 ? "" : `${(file.fullPath ?? file.path).slice(0, -4)}/`;
    const zipDepth = file.inputDepth ?? getInputDepth(file) - 1;
    return members.map((member) => ({
      ...member,
      path: prefix + member.path,
      fullPath: fullPrefix + member.path,
      inputDepth: zipDepth + getInputDepth(member),
    }));
  });
  // Scout keeps its own records beside a scan's results.
  return expanded.filter(
    ({ path }) => !isSystemFile(path) && !/(^|\/)_(scan\.json|summary\.json|errors\.jsonl)$/.test(path),
  );
}

/** Any other unreadable zip gets a notice when it is tried as a log. */
async function rejectIfStudyZip(file: InputFile, cause: unknown): Promise<undefined> {
  const head = await readHead(file, SNIFF_BYTES).catch(() => "");
  const studyFiles = [
    MANIFEST_FILE,
    TABLE_FILE,
    CHECKSUMS_FILE,
    getNumberedFilePath("transcripts", 0),
    getNumberedFilePath("summaries", 0),
  ];
  if (!studyFiles.some((name) => head.includes(name))) return undefined;
  throw new Error(`${file.path}: the zip of this study is damaged: ${getErrorMessage(cause)}`, { cause });
}

/** Sorted. Each is empty or ends in a slash. A study whose manifest is missing or unreadable is found too. */
async function findStudyDirectories(files: InputFile[]): Promise<string[]> {
  const paths = new Set(files.map(({ path }) => path));
  const directories = new Set<string>();
  for (const file of files) {
    const directory = file.path.replace(/[^/]*$/, "");
    const name = file.path.slice(directory.length);
    const isStudyFile =
      name === JOURNAL_FILE ||
      (name === MANIFEST_FILE && (await readHead(file, 2 ** 24)).includes(`"${STUDY_FORMAT}"`)) ||
      (name === CHECKSUMS_FILE &&
        paths.has(directory + TABLE_FILE) &&
        /^\{(\}|"(transcripts|summaries)\/\d+\.parquet":\{"bytes")/.test(await readHead(file, 100)));
    if (isStudyFile) directories.add(directory);
  }
  return [...directories].sort();
}

async function readHead(file: InputFile, maxBytes: number): Promise<string> {
  return new TextDecoder().decode(await file.read(0, Math.min(file.size, maxBytes)));
}

/** Whether `path` is a study file, or a non-result file beside one, such as a batch journal. */
function belongsToStudyDirectory(directory: string, path: string): boolean {
  if (!path.startsWith(directory)) return false;
  const isResult = /\.(eval|jsonl?|ndjson|[ct]sv|parquet|zip)$/i.test(path);
  return isStudyPath(path.slice(directory.length)) || !isResult;
}

/** Whether `files`, the contents of one directory or a single zip, have a study at their top level. */
export async function isStudyInput(files: InputFile[]): Promise<boolean> {
  const isSingleZip = files.length === 1 && /\.zip$/i.test(files[0].path);
  const topLevelFiles = (isSingleZip ? await expandZips(files) : files).filter(({ path }) => !path.includes("/"));
  return (await findStudyDirectories(topLevelFiles)).length > 0;
}
