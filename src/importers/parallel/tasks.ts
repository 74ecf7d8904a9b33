// What a worker of the import pool runs. It uses the same readers as the importing thread, and gives no result for an
// item that is damaged or depends on another file, which that thread then reads itself.
import type { Value } from "../../study/columns";
import type { Bytes, InputFile } from "../../util/files";
import { STREAMING_THRESHOLD_BYTES } from "../../util/limits";
import { type CompressedEntry, decompressEntry, isZip, listZipEntries } from "../../util/zip";
import { ImportContext } from "../context";
import type { JsonSource } from "../formats/harnesses/harness";
import { readSample } from "../formats/inspect/log";
import type { InspectHeader } from "../formats/inspect/types";
import { RecordReader } from "../formats/record-reader";
import { parsePythonJson } from "../json";
import { readContent } from "../read-file";
import { serializeTranscript } from "../serialized-transcript";
import type { SourceTable } from "../tables/source-table";
import type { ImportedTrajectory, LogReporter } from "../trajectory";
import type { ConvertedItem } from "./read-ahead";

export { encodeShard } from "../../study/shard-queue";

type BatchResult = Promise<(ConvertedItem | undefined)[]>;
type ImportItem = ImportedTrajectory | SourceTable;

/** Each of `samples` is JSON, or a zip entry that holds it. */
export function convertSamples(header: InspectHeader, samples: (Bytes | CompressedEntry)[]): BatchResult {
  return convertEach(samples, async (sample, report) => {
    const loadSample = async (): Promise<unknown> =>
      parsePythonJson("entry" in sample ? await decompressEntry(sample) : sample);
    // The name is only used in messages about damage.
    const trajectory = await readSample(header, loadSample, "", report);
    return trajectory && [trajectory];
  });
}

/** `lines` are of the JSON Lines file at `path`, after a record that was a run. They end at `endOffsets`. */
export function convertLines(path: string, lines: Bytes, endOffsets: number[]): BatchResult {
  const context = new IsolatedContext();
  const file: InputFile = { path, size: 0, read: () => context.rejectAccess() };
  return convertEach([...endOffsets.keys()], async (index, report) => {
    context.wasAccessed = false;
    const reader = new RecordReader({ file, context, report }, () => context.rejectAccess());
    const value = parsePythonJson(lines.subarray(endOffsets[index - 1] ?? 0, endOffsets[index]));
    const trajectories = await reader.convertLaterRecord(value);
    return context.wasAccessed ? undefined : trajectories;
  });
}

export function convertFiles(files: { path: string; bytes: Bytes }[]): BatchResult {
  return convertEach(files, async ({ path, bytes }, report) => {
    const file: InputFile = { path, size: bytes.length, read: async (start, end) => bytes.subarray(start, end) };
    // A small zip can hold a sample that is too large to parse in every worker at once.
    const members = (await isZip(file)) ? await listZipEntries(file) : [];
    if (members.some(({ size }) => size > STREAMING_THRESHOLD_BYTES)) return undefined;
    const context = new IsolatedContext();
    const source: JsonSource = { file, context, report };
    const items = await Array.fromAsync(readContent(source, () => {}));
    return context.wasAccessed ? undefined : items;
  });
}

async function convertEach<Input>(
  inputs: Input[],
  convert: (input: Input, report: LogReporter) => Promise<ImportItem[] | undefined>,
): BatchResult {
  const deduplicate = createDeduplicator();
  const toMessageForm = ({ transcript, ...trajectory }: ImportedTrajectory): ImportedTrajectory => ({
    ...trajectory,
    fields: trajectory.fields.map(deduplicate),
    scores: trajectory.scores.map(deduplicate),
    transcript: null,
    serializedTranscript: transcript ? serializeTranscript(transcript) : undefined,
  });
  const results: Awaited<BatchResult> = [];
  for (const input of inputs) {
    const converted: ConvertedItem = { trajectories: [] };
    let isDamaged = false;
    const report: LogReporter = {
      setFormat: (...format) => (converted.format = format),
      addDiagnostic: (level, text) => (level === "note" ? (converted.notes ??= []).push(text) : (isDamaged = true)),
    };
    const items = await convert(input, report).catch(() => undefined);
    const isComplete = items && !isDamaged && items.every((item) => "transcript" in item);
    if (isComplete) converted.trajectories = items.map(toMessageForm);
    results.push(isComplete ? converted : undefined);
  }
  return results;
}

/** Returns one object for equal fields or scores. A message holds each object once, however often it is referenced. */
function createDeduplicator(): <T extends { value: Value }>(item: T) => T {
  const itemsByJson = new Map<string, unknown>();
  return (item) => {
    // JSON cannot represent these.
    if (typeof item.value === "number" && (!Number.isFinite(item.value) || Object.is(item.value, -0))) return item;
    const json = JSON.stringify(item);
    return (itemsByJson.get(json) ?? itemsByJson.set(json, item).get(json)) as typeof item;
  };
}

/** Has no files. Records any attempt to read one, since a reader may catch the error. */
class IsolatedContext extends ImportContext {
  wasAccessed = false;

  constructor() {
    super([]);
  }

  rejectAccess(): never {
    this.wasAccessed = true;
    throw new Error("a worker cannot read the import's other files");
  }

  override findFile = this.rejectAccess;
  override listFiles = this.rejectAccess;
  override getCached = this.rejectAccess;
}
