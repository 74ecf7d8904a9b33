// Reads the records of one file, which are the lines or items of JSON, or the rows of a table.
import { transfer } from "comlink";
import { getErrorMessage } from "../../util/errors";
import { formatCount, formatPlural } from "../../util/format";
import { isRecord } from "../../util/json";
import { getDirectory } from "../context";
import { type ConvertLines, type ParsedJsonRecord, concatBuffers } from "../json";
import { MESSAGE_KEYS, isMessageList } from "../messages/exchange";
import { isMessageItem } from "../messages/messages";
import { type JsonRecord, listRecords, parseJsonText } from "../messages/parts";
import { applyConvertedItem, readAhead } from "../parallel/read-ahead";
import { RecordTableBuilder } from "../tables/records";
import type { SourceTable } from "../tables/source-table";
import { type ImportedTrajectory, UnsupportedFormatError } from "../trajectory";
import { BloomRun, isBloomStage, isBloomTranscript } from "./bloom";
import { CallIndex } from "./call-index";
import { isCallRecord } from "./call-log";
import { fromConversation, isConversation } from "./conversation";
import { rejectEventStream } from "./event-stream";
import { EXPORT_FORMAT } from "./exported-fields";
import type { Harness, JsonSource } from "./harnesses/harness";
import { HARNESSES } from "./harnesses/registry";
import { rejectNonRuns } from "./non-runs";
import { fromTranscriptFile, isTranscriptFile } from "./petri-transcript";
import { unwrapRecords } from "./wrapper";

const MAX_REPORTED_ERRORS = 5;
const MAX_RECORD_ERRORS = 1000;
/** An event stream or a list of messages shows its format within this many records. */
const MAX_LEADING_RECORDS = 1000;
const SUMMARY_LABEL_PATTERN = /^\W*(grand |sub-?)?(totals?|overall|all|sum|mean|median|average|avg|std|sd)\W*$/i;
const RUN_KEYS = ["run_id", "conversation_id", "session_id", "trajectory_id", "transcript_id", "episode", "sample_id"];

export class RecordReader {
  private readonly tableBuilder: RecordTableBuilder;
  private readonly callIndex: CallIndex;
  private readonly errors: string[] = [];
  /** The records that are not runs: all of them, once one is an event or a message. */
  private readonly leftovers: unknown[] = [];
  /** Records whose messages are empty or null. They are runs if others in the file are. */
  private readonly emptyRuns: [JsonRecord, JsonRecord][] = [];
  private readonly isDeclaredTable: boolean;
  private eventHarness?: Harness;
  private counts = { recognized: 0, unrecognized: 0, messages: 0 };

  /** `iterateRecords` is called a second time for a log of model calls. */
  constructor(
    private readonly source: JsonSource,
    private readonly iterateRecords: (convertLines?: ConvertLines) => AsyncIterable<ParsedJsonRecord>,
  ) {
    this.tableBuilder = new RecordTableBuilder(source.file.path);
    this.isDeclaredTable = source.context.isDeclaredTable(source.file.path);
    this.callIndex = new CallIndex(source, iterateRecords);
  }

  /** Yields the file's trajectories, or else its records as a table. */
  async *read(onProgress: (fraction: number) => void): AsyncGenerator<ImportedTrajectory | SourceTable> {
    for await (const record of this.iterateRecords(this.source.pool && this.convertLines)) {
      onProgress(record.fraction);
      yield* await this.readRecord(record);
    }
    yield* await this.finish();
    const { errors } = this;
    for (const text of errors.slice(0, MAX_REPORTED_ERRORS)) this.source.report.addDiagnostic("damaged", text);
    if (errors.length > MAX_REPORTED_ERRORS) {
      const text = `${formatPlural(errors.length - MAX_REPORTED_ERRORS, "more record")} cannot be read`;
      this.source.report.addDiagnostic("damaged", text);
    }
  }

  /** Converts a line as `read` does once an earlier record was a run. Undefined if it is not a record of runs. */
  async convertLaterRecord(value: unknown): Promise<ImportedTrajectory[] | undefined> {
    this.counts.recognized = 1;
    return isRecord(value) ? this.convertRecord(value) : undefined;
  }

  private readonly convertLines: ConvertLines = (lines) =>
    readAhead(lines, this.source.pool, {
      getSize: (line) => line.length,
      // Until then the file may be a table, or the events of one run.
      canConvert: () => this.counts.recognized > 0,
      convert: (api, batch) => {
        let offset = 0;
        const endOffsets = batch.map((line) => (offset += line.length));
        // A single line is a view of a buffer that other lines share.
        const bytes = batch.length === 1 ? batch[0].slice() : concatBuffers(batch);
        return api.convertLines(this.source.file.path, transfer(bytes, [bytes.buffer]), endOffsets);
      },
    });

  /** `defaults` is given for a record inside a wrapper. */
  private async readRecord(
    { location, value, error, converted }: Omit<ParsedJsonRecord, "fraction">,
    defaults?: JsonRecord,
  ): Promise<ImportedTrajectory[]> {
    if (this.errors.length > MAX_RECORD_ERRORS) {
      throw new Error(
        `over ${formatCount(MAX_RECORD_ERRORS)} records cannot be read, so the rest was not tried (${this.errors[0]})`,
      );
    }
    if (converted) {
      this.counts.recognized++;
      return applyConvertedItem(converted, this.source.report);
    }
    let wrapped;
    try {
      if (error) throw error;
      if (this.isDeclaredTable) {
        if (isRecord(value)) this.tableBuilder.add(value, location);
        return [];
      }
      if (this.counts.recognized === 0 && isRecord(value)) {
        this.eventHarness ??= HARNESSES.find((harness) => harness.isEvent?.(value));
      }
      const trajectories = this.eventHarness ? undefined : await this.convertRecord(value, defaults);
      if (trajectories) {
        this.counts.recognized++;
        return trajectories;
      }
      wrapped = isRecord(value) && !defaults && !this.eventHarness ? unwrapRecords(value) : [];
    } catch (cause) {
      if (cause instanceof UnsupportedFormatError) throw cause;
      this.errors.push(`${location} cannot be read: ${getErrorMessage(cause)}`);
      return [];
    }
    if (wrapped.length === 0) this.addLeftover(value, location, defaults ?? {});
    const trajectories: ImportedTrajectory[] = [];
    for (const [index, entry] of wrapped.entries())
      trajectories.push(...(await this.readRecord({ location: `record ${index + 1}`, ...entry }, entry.defaults)));
    return trajectories;
  }

  private async convertRecord(value: unknown, defaults?: JsonRecord): Promise<ImportedTrajectory[] | undefined> {
    const { report } = this.source;
    if (isMessageList(value)) return this.convertMessages(value);
    if (!isRecord(value)) return undefined;
    const audits = await this.convertAuditFile(value);
    if (audits) return audits;
    for (const harness of value.gramscope ? [] : HARNESSES) {
      const trajectories = await harness.readRecord?.(value, this.source);
      if (!trajectories) continue;
      report.setFormat(harness.name, null);
      return trajectories;
    }
    if (!isConversation(value)) return undefined;
    if (!defaults && this.counts.recognized === 0) await rejectNonRuns(value, this.iterateRecords);
    const run = !defaults && isCallRecord(value) ? await this.callIndex.add(value) : value;
    report.setFormat(value.gramscope ? EXPORT_FORMAT : run === value ? "Conversations" : "Model calls", null);
    return run ? [fromConversation(run, defaults)] : [];
  }

  /** Petri's transcript files, and Bloom's. */
  private async convertAuditFile(value: JsonRecord): Promise<ImportedTrajectory[] | undefined> {
    const { file, context, report } = this.source;
    const directory = getDirectory(file.path);
    const getBloomRun = (): Promise<BloomRun> =>
      context.getCached(`Bloom ${directory}`, () => BloomRun.open(directory, context.listFiles(directory)));
    if (isTranscriptFile(value)) {
      const isBloom = isBloomTranscript(file.path);
      report.setFormat(isBloom ? "Bloom" : "Petri transcript", value.metadata.created_at);
      if (isBloom) return [(await getBloomRun()).importTranscript(file.path, value, report)];
      return [fromTranscriptFile(value, (text) => report.addDiagnostic("damaged", text))];
    }
    if (isBloomStage(value) && /(^|\/)(judgment|ideation|understanding|rollout)\.json$/.test(file.path)) {
      report.setFormat("Bloom", null);
      return file.path.endsWith("judgment.json") ? [...(await getBloomRun()).importScoreOnlyRuns(report)] : [];
    }
  }

  private convertMessages(messages: unknown[]): ImportedTrajectory[] {
    const records = listRecords(messages);
    const runKey = RUN_KEYS.find((key) => new Set(records.flatMap((record) => record[key] ?? [])).size > 1);
    if (runKey) throw new UnsupportedFormatError(`the messages of several runs, one for each "${runKey}"`);
    this.source.report.setFormat("Conversations", null);
    return [fromConversation({ messages })];
  }

  private addLeftover(value: unknown, location: string, defaults: JsonRecord): void {
    const { counts } = this;
    const isMessage = isMessageItem(value);
    counts[isMessage ? "messages" : "unrecognized"]++;
    const isNeeded = this.eventHarness || counts.messages > 0 || this.leftovers.length < MAX_LEADING_RECORDS;
    if (isNeeded) this.leftovers.push(value);
    if (this.eventHarness || !isRecord(value)) return;
    if (MESSAGE_KEYS.some((key) => key in value && isEmptyList(value[key]))) this.emptyRuns.push([value, defaults]);
    if (counts.recognized === 0) this.tableBuilder.add(value, location);
  }

  private async finish(): Promise<(ImportedTrajectory | SourceTable)[]> {
    const { eventHarness, counts, emptyRuns } = this;
    if (this.isDeclaredTable) return [this.tableBuilder.toSourceTable()];
    if (eventHarness) {
      this.source.report.setFormat(eventHarness.name, null);
      return eventHarness.readEvents!(listRecords(this.leftovers), this.source);
    }
    if (counts.recognized > 0) {
      const trajectories = emptyRuns.flatMap(([record, defaults]) => convertEmptyRun(record, defaults) ?? []);
      const lostCount = counts.unrecognized + counts.messages - trajectories.length;
      if (lostCount > 0)
        this.errors.unshift(`${formatPlural(lostCount, "record")} without messages could not be imported`);
      return trajectories;
    }
    // One conversation, with a message on each line.
    if (counts.messages > counts.unrecognized) return this.convertMessages(this.leftovers);
    if (this.tableBuilder.isResultsTable()) {
      const table = this.tableBuilder.toSourceTable();
      rejectEventStream(table, "json");
      return [table];
    }
    if (this.errors.length === 0) throw new UnsupportedFormatError("JSON of another kind");
    return [];
  }
}

function isEmptyList(value: unknown): boolean {
  const list = parseJsonText(value) ?? [];
  return list === "" || (Array.isArray(list) && list.length === 0);
}

/**
 * An empty list is a run with no reply. Null is a run whose messages were not saved, so its scores count,
 * unless the row is a total or a remark, which gives undefined.
 */
function convertEmptyRun(record: JsonRecord, defaults: JsonRecord): ImportedTrajectory | undefined {
  const trajectory = fromConversation(record, defaults);
  if (MESSAGE_KEYS.some((key) => Array.isArray(parseJsonText(record[key])))) return trajectory;
  if (trajectory.status !== "no_reply") return { ...trajectory, transcript: null };
  const hasScore = trajectory.scores.some(({ value }) => /^(true|false)$|\d/i.test(String(value)));
  const isSummary = Object.values(record).some((cell) => typeof cell === "string" && SUMMARY_LABEL_PATTERN.test(cell));
  return hasScore && !isSummary ? { ...trajectory, status: "ok", transcript: null } : undefined;
}
