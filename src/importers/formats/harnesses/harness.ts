// The interface of a harness's reader, and the file access that readers share.
import type { Status } from "../../../study/columns";
import type { InputFile } from "../../../util/files";
import { MAX_ENTRY_BYTES, formatMebibytes } from "../../../util/limits";
import { getErrorMessage } from "../../../util/errors";
import { decompressFile, stripCompressionSuffix } from "../../compression";
import { type ImportContext, getDirectory } from "../../context";
import { sanitizeError } from "../../fields";
import { iterateJsonRecords, parsePythonJson } from "../../json";
import { type JsonRecord, toRecord } from "../../messages/parts";
import type { ImportPool } from "../../parallel/pool";
import type { ImportedTrajectory, LogReporter } from "../../trajectory";
import { fromConversation } from "../conversation";

export interface JsonSource {
  /** As it is in `context`, so possibly compressed. */
  file: InputFile;
  context: ImportContext;
  report: LogReporter;
  /** With a pool, a trajectory may have `serializedTranscript` in place of `transcript`. */
  pool?: ImportPool;
}

/**
 * A reader turns its harness's records into the record that `fromConversation` reads. It returns no trajectory for a
 * file that is read with another file's run.
 */
export interface Harness {
  name: string;
  /** Called before `file` is opened, for files that only their location identifies. */
  isSideFile?(file: InputFile, context: ImportContext): Promise<boolean>;
  /** Undefined if `record` is not of this harness. */
  readRecord?(record: JsonRecord, source: JsonSource): Promise<ImportedTrajectory[] | undefined>;
  /** Whether `record` shows that its file is this harness's stream of events. */
  isEvent?(record: JsonRecord): boolean;
  readEvents?(events: JsonRecord[], source: JsonSource): Promise<ImportedTrajectory[]>;
}

/** The last segment of the file's path, without a compression suffix. */
export function getFileName({ path }: InputFile): string {
  return stripCompressionSuffix(path.slice(getDirectory(path).length));
}

/** The directory that holds `directory`. Both are empty or end in a slash. */
export function getParentDirectory(directory: string): string {
  return getDirectory(directory.slice(0, -1));
}

export async function readText(file: InputFile): Promise<string> {
  return new TextDecoder().decode(await readBytes(file));
}

/** The error names `file`, since it is reported for the file that refers to it. */
export async function readJsonObject(file: InputFile): Promise<JsonRecord> {
  try {
    return toRecord(parsePythonJson(await readBytes(file)));
  } catch (cause) {
    throw new Error(`${file.path}: ${getErrorMessage(cause)}`, { cause });
  }
}

/** For probing. An unreadable file gives an empty object, and is reported when it is read as an input. */
export async function peekJsonObject(file: InputFile | undefined): Promise<JsonRecord> {
  return file ? readJsonObject(file).catch(() => ({})) : {};
}

/** The first record of a JSON Lines file. Empty if it cannot be read. */
export async function peekFirstRecord(file: InputFile): Promise<JsonRecord> {
  const readFirst = async (): Promise<unknown> =>
    (await iterateJsonRecords(await decompressFile(file)).next()).value?.value;
  return toRecord(await readFirst().catch(() => undefined));
}

/** The records of a side file in JSON Lines. An invalid line is reported. */
export async function readJsonLines(file: InputFile, report: LogReporter): Promise<JsonRecord[]> {
  const records: JsonRecord[] = [];
  for await (const { location, value, error } of iterateJsonRecords(await decompressFile(file))) {
    if (error) report.addDiagnostic("damaged", `${file.path}: ${location} cannot be read: ${getErrorMessage(error)}`);
    else records.push(toRecord(value));
  }
  return records;
}

async function readBytes(file: InputFile): Promise<Uint8Array> {
  const content = await decompressFile(file);
  if (content.size > MAX_ENTRY_BYTES) {
    throw new Error(`the file is over the limit of ${formatMebibytes(MAX_ENTRY_BYTES)}`);
  }
  return content.read(0, content.size);
}

/**
 * For a harness whose records are also valid generic conversations. The id is that of the unconverted record, so that
 * links and labels from before the harness had a reader still apply.
 */
export function fromHarnessRecord(record: JsonRecord, converted: JsonRecord): ImportedTrajectory {
  const { id, identity } = fromConversation(record);
  return { ...fromConversation(converted), id, identity, retryKey: id };
}

/** The fields with which `fromConversation` gives a run this status. */
export function toStatusFields(status: Status, reason: string): JsonRecord {
  return status === "ok" ? {} : { status, status_reason: sanitizeError(reason) };
}

/** Adds marks, under the names that `parseMessageMarks` reads, to a source message. */
export function addMarks(item: unknown, marks: { sub_agent?: string; compaction?: boolean }): JsonRecord {
  const record = toRecord(item);
  return { ...record, metadata: { ...marks, ...toRecord(record.metadata) } };
}

export interface TimedItem {
  /** ISO 8601, or empty. */
  timestamp: string;
  item: JsonRecord;
}

/** Inserts each sub-agent's items, as one block, before the first item of `main` that is later than its start. */
export function insertSubAgents(main: TimedItem[], subAgents: TimedItem[][]): TimedItem[] {
  const pending = subAgents
    .filter((items) => items.length > 0)
    .sort((a, b) => Date.parse(a[0].timestamp) - Date.parse(b[0].timestamp));
  const merged = main.flatMap((entry) => {
    const laterIndex = pending.findIndex(([first]) => !(Date.parse(first.timestamp) < Date.parse(entry.timestamp)));
    return [...pending.splice(0, laterIndex < 0 ? pending.length : laterIndex).flat(), entry];
  });
  return [...merged, ...pending.flat()];
}
