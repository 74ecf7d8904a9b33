import { max, min } from "d3-array";
import { createBulkReader } from "../study/bulk-reader";
import { copyStudy } from "../study/copy";
import type { FileStore, InputFile } from "../util/files";
import type { ImportDiagnostic } from "../study/manifest";
import { findSubset } from "../study/qualifications";
import type { StudyConfig } from "../study/config-schema";
import type { Study } from "../study/study";
import { StudyWriter } from "../study/writer";
import { isInspectLog, readImportState, writeImportState } from "./import-state";
import { type ImportFile, type NamedStudy, separateInputs, withStudyName } from "./inputs";
import { type MergedContents, mergeSources, usesLogPaths } from "./merge/merge-sources";
import { findPossibleCopies, isOutdatedCopyOfTables, sharesRuns } from "./merge/nested-studies";
import { MergedRows } from "./merge/rows";
import { type MergeSource, readStudySource } from "./merge/source";
import { createPathFactorGetter } from "./path-factors";
import { type ImportProgress, type LogImport, type ReadOptions, readLogs } from "./read-logs";
import { describeEmptyImport } from "./refusal";
import {
  applyTableRules,
  combineSourceTables,
  writeSourceTables,
  readUnusedTables,
  reconfigureStudy,
} from "./tables/stored-tables";
import type { SourceTable } from "./tables/source-table";

export type { ImportProgress };

export interface ExtendOptions extends Pick<ReadOptions, "progress" | "onFilesRead" | "workers"> {
  /** For the page: keeps the tables beside the study, so that a later set-up can map and join them. */
  keepTables?: boolean;
  /** The names of the directories above the files' paths, outermost first. Used only for logs added to a study. */
  parentDirectories?: string[];
}

export interface ImportOptions extends ExtendOptions {
  /** Used when neither the set-up nor a study gives one. */
  title: string;
  /** Replaces the set-ups of the studies among the files. */
  setup?: StudyConfig;
  /** The directory, among the files, of the study whose title and set-up take precedence. */
  baseDirectory?: string;
}

/** Turns logs, tables, finished studies, or zips of them into one study in `store`. */
export async function importFiles(inputFiles: ImportFile[], store: FileStore, options: ImportOptions): Promise<Study> {
  const { studies, files, notices } = await separateInputs(inputFiles, options);
  const rankStudy = ({ name, study }: NamedStudy): number =>
    name === options.baseDirectory ? 0 : findSubset(study.manifest) ? 2 : 1;
  if (studies.length > 0)
    return combineInputs(
      studies.toSorted((a, b) => rankStudy(a) - rankStudy(b)),
      { files, notices },
      store,
      options,
    );

  const { title, setup = {}, keepTables = false } = options;
  const writer = new StudyWriter(store);
  const logs = await readLogFiles(files, writer, { ...options, setup });
  logs.provenance.notices.unshift(...notices);
  const canBeEmpty =
    (keepTables && logs.sourceTables.length > 0) || (files.length === 0 && Boolean(setup.claims?.length));
  return finishStudy(
    writer,
    store,
    { ...logs, setup, title },
    { sourceTables: logs.sourceTables, appliedRules: [], keepTables, canBeEmpty },
  );
}

/** Writes `study` plus `files` as a new study in `store`. Throws if the files hold nothing that can be added. */
export async function extendStudy(
  study: Study,
  inputFiles: InputFile[],
  store: FileStore,
  options: ExtendOptions,
): Promise<Study> {
  const { studies, files, notices } = await separateInputs(inputFiles, { ...options, baseSetup: study.manifest.setup });
  return combineInputs([{ name: study.manifest.title, study }, ...studies], { files, notices }, store, {
    ...options,
    mustAdd: true,
  });
}

async function combineInputs(
  studies: NamedStudy[],
  { files, notices: inputNotices }: { files: ImportFile[]; notices: ImportDiagnostic[] },
  store: FileStore,
  options: ExtendOptions & { setup?: StudyConfig; mustAdd?: boolean },
): Promise<Study> {
  const { setup, keepTables = false, parentDirectories = [], progress } = options;
  const reportCopy = (name: string) => (fraction: number) =>
    progress?.({ file: name, done: fraction, trajectories: 0 });
  const writer = new StudyWriter(store);
  const firstSetup = setup ?? studies[0].study.manifest.setup;
  const rows = new MergedRows(writer, createPathFactorGetter(firstSetup), firstSetup.deduplicate);
  const possibleCopies = findPossibleCopies(studies, files);
  const addStudies = async (namedStudies: NamedStudy[], isCopyOfLogs = false): Promise<void> => {
    for (const { name, study } of namedStudies) {
      await withStudyName(name, async () => {
        const reader = await createBulkReader(study);
        const source = { ...(await readStudySource(name, study, reader)), isCopyOfLogs };
        await rows.addStudy(source, study, reader, reportCopy(name));
      });
    }
  };
  // Studies are loaded lazily, at the first trajectory, since `files` may hold no log.
  let studiesAdded: Promise<void> | undefined;
  const addEarlierStudies = (): Promise<void> =>
    (studiesAdded ??= addStudies(studies.filter((study) => !possibleCopies.includes(study))));
  const logs = await readLogFiles(alignPathDepth(files, studies, options), writer, {
    ...options,
    setup: firstSetup,
    findStoredId: (id, run) => addEarlierStudies().then(() => rows.findStoredId(id, run)),
  });
  logs.provenance.notices.unshift(...inputNotices);

  if (studies.length === 1 && logs.state.ids.length === 0) {
    const [{ name, study }] = studies;
    const { sourceTables, provenance } = logs;
    if (await isOutdatedCopyOfTables(studies[0], { base: logs, sourceTables }, setup)) {
      const text = "the tables have changed since this study was built, so only its title and set-up are used";
      provenance.notices = [
        ...provenance.notices.filter(({ file }) => file !== name),
        { level: "note", file: name, text },
      ];
      const contents = { ...logs, setup: firstSetup, title: study.manifest.title };
      const appliedRules = [study.manifest.setup.tables];
      return finishStudy(writer, store, contents, { sourceTables, appliedRules, keepTables, canBeEmpty: false });
    }
    const notices = provenance.notices.filter(({ level }) => level === "damaged");
    const wasAdditionIntended = options.mustAdd || (notices.length > 0 && !setup);
    if (wasAdditionIntended && sourceTables.length === 0) throw new Error(describeEmptyImport(provenance.notices));
    if (setup || sourceTables.length > 0) {
      return reconfigureStudy(study, setup ?? study.manifest.setup, store, {
        sourceTables,
        notices: [...inputNotices, ...notices],
        keepTables,
        progress: reportCopy(name),
      });
    }
    await withStudyName(name, async () => {
      await writeImportState(store, await readImportState(study));
      await copyStudy(study, store, reportCopy(name));
    });
    return { ...study, source: store };
  }

  await addEarlierStudies();
  const logIds = logs.records.map(({ statedId }) => statedId);
  const isCopy = await Promise.all(possibleCopies.map((study) => sharesRuns(study, logIds)));
  await addStudies(possibleCopies.filter((_, index) => !isCopy[index]));
  await rows.addLogs(toMergeSource(logs, parentDirectories.at(-1) ?? "added"));
  await addStudies(
    possibleCopies.filter((_, index) => isCopy[index]),
    true,
  );
  const unusedTables = await Promise.all(studies.map(({ study }) => readUnusedTables(study)));
  return finishStudy(writer, store, await mergeSources(rows, writer, setup), {
    sourceTables: combineSourceTables(unusedTables.flat(), logs.sourceTables),
    appliedRules: studies.map(({ study }) => study.manifest.setup.tables),
    keepTables,
    canBeEmpty: true,
  });
}

/** Added logs get paths as deep as the study's, so `rt/` added to a study of `base/…` has the directory `rt`. */
function alignPathDepth(
  files: ImportFile[],
  studies: NamedStudy[],
  options: ExtendOptions & { setup?: StudyConfig },
): ImportFile[] {
  const getDepth = ({ path }: { path: string }): number => path.split("/").length;
  const manifests = studies.map(({ study }) => study.manifest);
  const studyDepth =
    min(
      manifests.flatMap(({ provenance }) => provenance.logs),
      getDepth,
    ) ?? 0;
  const isNeeded = (options.setup ? [options.setup] : manifests.map(({ setup }) => setup)).some(usesLogPaths);
  const missingDepth = Math.min(studyDepth - (max(files, getDepth) ?? Infinity), isNeeded ? Infinity : 1);
  if (missingDepth <= 0) return files;
  const prefix = (options.parentDirectories ?? []).slice(-missingDepth);
  return files.map((file) => ({
    ...file,
    path: [...prefix, file.path].join("/"),
    fullPath: file.fullPath ?? file.path,
  }));
}

/** Marks the logs whose ids are hashes of content, which a later merge must not take as evidence of identity. */
async function readLogFiles(files: ImportFile[], writer: StudyWriter, options: ReadOptions): Promise<LogImport> {
  const logImport = await readLogs(files, writer, options);
  const paths = new Set(logImport.records.flatMap(({ identity, row }) => (identity.scope === "global" ? [] : row.log)));
  for (const log of logImport.provenance.logs) if (!isInspectLog(log)) log.content_ids = paths.has(log.path);
  return logImport;
}

function toMergeSource(
  { imported, provenance, summaries, state, records }: LogImport,
  pathPrefix: string,
): MergeSource {
  return {
    name: "the added logs",
    pathPrefix,
    imported,
    setup: {},
    provenance,
    summaries,
    state,
    readAnnotations: async (rowIndex) => ({ judgments: records[rowIndex].judgments, metadata: {} }),
    readFingerprint: async (rowIndex) => records[rowIndex].fingerprint,
    hasStatedId: (rowIndex) => records[rowIndex].identity.scope === "global",
    getContentId: (rowIndex) =>
      records[rowIndex].identity.scope === "global" ? undefined : records[rowIndex].statedId,
  };
}

interface TableInputs {
  sourceTables: SourceTable[];
  appliedRules: StudyConfig["tables"][];
  keepTables: boolean;
  canBeEmpty: boolean;
}

async function finishStudy(
  writer: StudyWriter,
  store: FileStore,
  contents: MergedContents,
  tables: TableInputs,
): Promise<Study> {
  const { setup, title, summaries, state } = contents;
  const sources = {
    base: { imported: contents.imported, provenance: contents.provenance },
    sourceTables: tables.sourceTables,
  };
  const { imported, provenance } = applyTableRules(sources, setup, tables.appliedRules, !tables.keepTables);
  if (imported.table.get("id")!.length === 0 && !tables.canBeEmpty)
    throw new Error(describeEmptyImport(provenance.notices));
  if (tables.keepTables && tables.sourceTables.length > 0) await writeSourceTables(store, sources);
  await writer.addSummaries(state.ids, summaries);
  await writeImportState(store, state);
  return writer.finish({ imported, setup, title, provenance });
}
