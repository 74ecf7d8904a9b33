import { getErrorMessage } from "../util/errors";
import type { InputFile } from "../util/files";
import { isZip, listZipEntries } from "../util/zip";
import { decompressFile } from "./compression";
import type { FileOutcome, ImportContext } from "./context";
import { sanitizeError } from "./fields";
import { rejectEventStream } from "./formats/event-stream";
import type { JsonSource } from "./formats/harnesses/harness";
import { HARNESSES } from "./formats/harnesses/registry";
import { isEvalArchive, readEvalLog, readJsonLog } from "./formats/inspect/log";
import { isScoutDatabase, readScoutDatabase } from "./formats/inspect/scout-database";
import { iterateJsonItems } from "./formats/json-file";
import { RecordReader } from "./formats/record-reader";
import {
  cleanTableCells,
  hasParquetConversations,
  hasTableConversations,
  iterateParquetRecords,
  iterateTableRecords,
} from "./formats/table-conversations";
import { reportUnrecognizedContent } from "./messages/conservation";
import type { ImportPool } from "./parallel/pool";
import { type ConvertedItem, applyConvertedItem } from "./parallel/read-ahead";
import { readDelimited } from "./tables/delimited";
import { readParquetTable } from "./tables/parquet";
import { openParquetFile } from "./tables/parquet-file";
import type { SourceTable } from "./tables/source-table";
import { isWorkbook, readWorkbook } from "./tables/workbook";
import { type LogReporter, UnsupportedFormatError, type ImportedTrajectory } from "./trajectory";

type ImportItems = AsyncGenerator<ImportedTrajectory | SourceTable>;
type OnProgress = (fraction: number) => void;

/**
 * Detects the format of `file` from its content, and yields its trajectories or its tables. Records the result in
 * `context.outcomes`. An error in the file becomes a notice. An error in the caller's loop, such as a full disk,
 * propagates. `converted` is the file's content, if a worker has read it.
 */
export async function* readInputFile(
  file: InputFile,
  context: ImportContext,
  fileReport: LogReporter,
  onProgress: OnProgress,
  { pool, converted }: { pool?: ImportPool; converted?: ConvertedItem } = {},
): ImportItems {
  let [format, itemCount, hasDiagnostics] = [undefined as string | undefined, 0, false];
  const report: LogReporter = {
    setFormat: (name, created) => fileReport.setFormat((format = name), created),
    addDiagnostic(level, text) {
      hasDiagnostics = true;
      fileReport.addDiagnostic(level, text);
    },
  };
  const setOutcome = (outcome: FileOutcome): void => void context.outcomes.set(file.path, outcome);
  if (file.size === 0 && /\.(txt|log|out|err)$/i.test(file.path)) {
    return setOutcome({ kind: "ignored", reason: "the file is empty" });
  }
  try {
    for (const harness of context.isDeclaredTable(file.path) ? [] : HARNESSES)
      if (await harness.isSideFile?.(file, context)) return setOutcome({ kind: "side_file", format: harness.name });
    if (converted) onProgress(1);
    const items = converted
      ? applyConvertedItem(converted, report)
      : readContent({ file, context, report, pool }, onProgress);
    for await (const item of reportUnrecognizedContent(items, report)) {
      itemCount++;
      yield item;
    }
    const isSideFile = format && itemCount === 0 && !hasDiagnostics;
    setOutcome({
      kind: isSideFile ? "side_file" : "recognized",
      format: format ?? (itemCount > 0 ? "Table" : "Inspect"),
    });
  } catch (error) {
    // The system's own messages name the file by its full path.
    const reason = sanitizeError(getErrorMessage(error));
    const isUnsupported = error instanceof UnsupportedFormatError && !/\.eval$/i.test(file.path);
    setOutcome({ kind: isUnsupported ? "unrecognized" : "damaged", reason });
    if (!isUnsupported) report.addDiagnostic("damaged", reason);
  }
}

export async function* readContent(source: JsonSource, onProgress: OnProgress): ImportItems {
  const file = await decompressFile(source.file);
  if (file.size === 0) throw new UnsupportedFormatError("the file is empty");
  const headBytes = await file.read(0, Math.min(1024, file.size));
  const head = new TextDecoder().decode(headBytes);
  if (head.startsWith("version https://git-lfs")) throw new Error('the file is a Git LFS pointer; run "git lfs pull"');
  if (headBytes.subarray(0, 4).join() === "208,207,17,224") {
    throw new UnsupportedFormatError('an Excel 97 or password-protected workbook; save it as .xlsx or "CSV UTF-8"');
  }
  if (head.startsWith("PAR1")) yield* readParquet(file, source, onProgress);
  else if (/^\s*(\{|\[\s*[^a-z\s])/i.test(head)) yield* readJson(file, head, source, onProgress);
  else if (await isZip(file)) yield* readZip(file, source, onProgress);
  else if (/\.jsonl?$/i.test(file.path)) throw new Error("the file does not start with { or [, as JSON in UTF-8 does");
  else yield* readTable({ ...(await readDelimited(file)), path: source.file.path }, source, onProgress);
}

async function* readParquet(file: InputFile, source: JsonSource, onProgress: OnProgress): ImportItems {
  const parquet = await openParquetFile(file);
  if (isScoutDatabase(parquet.columnNames)) yield* readScoutDatabase(parquet, source.report, onProgress);
  else if (!source.context.isDeclaredTable(source.file.path) && (await hasParquetConversations(parquet))) {
    yield* new RecordReader(source, () => iterateParquetRecords(parquet)).read(onProgress);
  } else yield* readTable({ ...(await readParquetTable(file)), path: source.file.path }, source, onProgress);
}

async function* readZip(file: InputFile, source: JsonSource, onProgress: OnProgress): ImportItems {
  const members = await listZipEntries(file);
  if (isEvalArchive(members)) return yield* readEvalLog(members, source.report, onProgress, source.pool);
  if (!isWorkbook(members)) throw new UnsupportedFormatError("a zip with no Inspect header");
  for (const table of await readWorkbook(file, members, source.report)) yield* readTable(table, source, onProgress);
}

async function* readJson(file: InputFile, head: string, source: JsonSource, onProgress: OnProgress): ImportItems {
  // An Inspect log can be too large to parse whole, so its streaming reader runs first. It yields nothing for
  // other JSON.
  try {
    if (/^\s*\{/.test(head)) return yield* readJsonLog(file, source.report, onProgress, source.pool);
  } catch (error) {
    if (!(error instanceof UnsupportedFormatError)) throw error;
  }
  yield* new RecordReader(source, (convertLines) => iterateJsonItems(file, convertLines)).read(onProgress);
}

async function* readTable(table: SourceTable, source: JsonSource, onProgress: OnProgress): ImportItems {
  if (source.context.isDeclaredTable(table.path)) return yield table;
  if (await hasTableConversations(table)) {
    const cleanTable = cleanTableCells(table);
    return yield* new RecordReader(source, () => iterateTableRecords(cleanTable)).read(onProgress);
  }
  rejectEventStream(table, "table");
  yield table;
}
