// Reads every file that is not part of a study.
import { sum } from "d3-array";
import type { InputFile } from "../util/files";
import type { LogRecord, Manifest, ImportDiagnostic } from "../study/manifest";
import type { Qualification } from "../study/qualification-schema";
import { deduplicateQualifications } from "../study/qualifications";
import { formatPlural } from "../util/format";
import type { StudyWriter } from "../study/writer";
import type { StudyConfig } from "../study/config-schema";
import { type CollectedLogs, TrajectoryCollector, type FindStoredId } from "./collector";
import { rejectCopiedFiles } from "./copied-files";
import { groupRepeatedNotes } from "./group-notes";
import type { ImportFile } from "./inputs";
import { type FileOutcome, ImportContext } from "./context";
import type { FilePlan } from "./mapping/file-selection";
import { RuleReader } from "./mapping/rule-reader";
import { type ImportPool, type WorkerFactory, createImportPool } from "./parallel/pool";
import { readSmallFilesAhead } from "./parallel/small-files";
import { createPathFactorGetter } from "./path-factors";
import { readInputFile } from "./read-file";
import { describeUnrecognizedFiles } from "./refusal";
import type { SourceTable } from "./tables/source-table";
import type { LogReporter } from "./trajectory";

export interface ImportProgress {
  file: string;
  /** The completed fraction of the import, from 0 to 1. */
  done: number;
  trajectories: number;
}

export interface LogImport extends CollectedLogs {
  provenance: Manifest["provenance"];
  sourceTables: SourceTable[];
}

/** What the import made of one input file. */
export interface FileResult {
  file: ImportFile;
  /** Undefined if the file's plan is not to read it. */
  outcome?: FileOutcome;
  trajectoryCount: number;
  sourceTables: SourceTable[];
}

export interface ReadOptions {
  setup?: StudyConfig;
  progress?: (progress: ImportProgress) => void;
  /** Called once, after the last file. */
  onFilesRead?: (results: FileResult[]) => void;
  findStoredId?: FindStoredId;
  /** Starts the threads that share the work of a large import. The result does not depend on them. */
  workers?: WorkerFactory;
}

export async function readLogs(files: ImportFile[], writer: StudyWriter, options: ReadOptions): Promise<LogImport> {
  const pool = createImportPool(
    files.filter(({ plan }) => plan?.kind !== "excluded"),
    options.workers,
  );
  writer.shardQueue.encoder = pool && {
    maxPendingCount: 2 * pool.workerCount,
    tryEncode: (rows) => pool.tryRun((api) => api.encodeShard(rows)),
  };
  try {
    return await readLogsWithPool(files, writer, options, pool);
  } finally {
    pool?.stop();
  }
}

async function readLogsWithPool(
  inputFiles: ImportFile[],
  writer: StudyWriter,
  { setup, progress, onFilesRead, findStoredId }: ReadOptions,
  pool: ImportPool | undefined,
): Promise<LogImport> {
  const results = inputFiles
    .toSorted(compareImportOrder)
    .map((file): FileResult => ({ file, trajectoryCount: 0, sourceTables: [] }));
  const selectResults = (...kinds: FilePlan<InputFile>["kind"][]): FileResult[] =>
    results.filter(({ file }) => kinds.includes(file.plan?.kind ?? "detected"));
  const readableResults = selectResults("detected", "mapped");
  let inherited: Qualification[] = [];
  const [logs, notices]: [LogRecord[], ImportDiagnostic[]] = [[], []];
  const collector = new TrajectoryCollector(writer, notices, findStoredId, setup);
  const context = new ImportContext(
    selectResults("detected", "mapped", "attachment").map(({ file }) => file),
    setup,
  );
  const ruleReaders = new Map<string, RuleReader>();
  const totalBytes = sum(readableResults, ({ file }) => file.size);
  let [bytesDone, trajectoryCount] = [0, 0];
  for await (const { item: result, converted } of readSmallFilesAhead(readableResults, context, pool)) {
    const { file } = result;
    const log: LogRecord = { path: file.path, format: "Inspect", created: null, trajectories: 0 };
    const report: LogReporter = {
      setFormat: (format, created) =>
        Object.assign(log, { format, created: typeof created === "string" ? created : null }),
      // Unrecognised files get one notice, below.
      addDiagnostic: (level, text) => level !== "skipped" && notices.push({ level, file: file.path, text }),
    };
    const reportProgress = (fraction: number): void =>
      progress?.({
        file: file.path,
        done: (bytesDone + fraction * file.size) / totalBytes,
        trajectories: trajectoryCount,
      });
    const { plan } = file;
    if (plan?.kind === "mapped" && !ruleReaders.has(plan.ruleKey))
      ruleReaders.set(plan.ruleKey, new RuleReader(plan.rule, plan.ruleKey));
    const items =
      plan?.kind === "mapped"
        ? ruleReaders.get(plan.ruleKey)!.read(file, plan, context, report, reportProgress)
        : readInputFile(file, context, report, reportProgress, { pool, converted });
    for await (const item of items) {
      if ("columnNames" in item) {
        result.sourceTables.push({ ...item, idSalt: file.fullPath });
        continue;
      }
      await collector.add(file.path, item);
      if (item.qualifications?.length) inherited = deduplicateQualifications([...inherited, ...item.qualifications]);
      result.trajectoryCount++;
      trajectoryCount++;
    }
    if (result.trajectoryCount > 0) logs.push({ ...log, trajectories: result.trajectoryCount });
    bytesDone += file.size;
  }
  await writer.shardQueue.drain();
  // The workers' memory is released before the table is built, which is when an import uses the most.
  pool?.stop();
  for (const result of readableResults) result.outcome = context.outcomes.get(result.file.path);
  onFilesRead?.(results);

  // The collector holds this array.
  for (const notice of groupRepeatedNotes(notices.splice(0))) notices.push(notice);
  const collected = await collector.finish();
  if (setup?.deduplicate === undefined) rejectCopiedFiles(collected.records, createPathFactorGetter(setup ?? {}));
  for (const reader of ruleReaders.values()) notices.push(...reader.listNotices());
  const excludedPaths = selectResults("excluded").map(({ file }) => file.path);
  if (excludedPaths.length > 0) {
    const text = `the set-up excludes ${formatPlural(excludedPaths.length, "file")}, such as ${excludedPaths[0]}`;
    notices.push({ level: "note", file: null, text });
  }
  const unrecognizedFiles = readableResults.flatMap(({ file, outcome }) =>
    outcome?.kind === "unrecognized" ? [{ file, reason: outcome.reason }] : [],
  );
  if (unrecognizedFiles.length > 0) notices.push(describeUnrecognizedFiles(unrecognizedFiles));
  const provenance = { logs, notices, ...(inherited.length > 0 && { inherited }) };
  return { ...collected, provenance, sourceTables: results.flatMap(({ sourceTables }) => sourceTables) };
}

/**
 * By path, so that the study does not depend on the order in which a system lists files.
 * Logs come first because they hold more data, then Petri's transcript files, then Bloom's judgments.
 */
function compareImportOrder(a: InputFile, b: InputFile): number {
  const getRank = ({ path }: InputFile): number =>
    /(^|\/)judgment\.json$/.test(path) ? 2 : Number(/(^|\/)transcript_[^/]*\.json$/.test(path));
  return getRank(a) - getRank(b) || (a.path < b.path ? -1 : 1);
}
