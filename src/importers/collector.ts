import { group, sum } from "d3-array";
import { CORE_COLUMNS, type CoreColumn, type Table, type Value, getScoreColumn } from "../study/columns";
import { computeShortId } from "../util/hash";
import { parseJudgmentsCell } from "../study/shards";
import { MAX_TABLE_COLUMNS } from "../util/limits";
import type { ImportDiagnostic } from "../study/manifest";
import type { ImportedTable } from "../study/apply-config";
import type { StudyConfig } from "../study/config-schema";
import type { Judgment, Transcript } from "../study/transcript";
import { formatCount, formatPlural, formatTrajectoryCount } from "../util/format";
import type { StudyWriter } from "../study/writer";
import { addFieldFactors } from "./field-factors";
import { formatEqualRecordsNote } from "./identity";
import type { ConstantField, ImportState } from "./import-state";
import { buildJudgeColumns } from "./judge-columns";
import { toMetrics } from "./metrics";
import { separateMixedMetrics } from "./mixed-metrics";
import { createPathFactorGetter } from "./path-factors";
import { type FindStoredId, type LogRunRecord, RunIndex, getRetainedRecord, isFailedAttempt } from "./run-index";
import { removeRetriedRuns } from "./retries";
import { type ImportRow, toImportRow } from "./row";
import { SEED_HASH_LENGTH, buildScenarioColumn } from "./scenarios";
import { serializeTranscript } from "./serialized-transcript";
import { SparseColumns } from "./sparse-columns";
import { validateTrajectoryCount } from "./study-limits";
import type { ImportedTrajectory } from "./trajectory";

/** Shared by all records. `LogRunRecord.judgments` is replaced, and never changed. */
const NO_JUDGMENTS: Judgment[] = [];

export interface CollectedLogs {
  imported: ImportedTable;
  /** In row order. */
  summaries: string[];
  state: ImportState;
  /** In row order. */
  records: LogRunRecord[];
}

export type { FindStoredId };

/** Collects trajectories, and counts the records of one run once. Transcripts are written to `writer` immediately. */
export class TrajectoryCollector {
  private readonly columns = new SparseColumns();
  private readonly runs: RunIndex;

  constructor(
    private readonly writer: StudyWriter,
    private readonly notices: ImportDiagnostic[],
    private readonly findStoredId?: FindStoredId,
    private readonly setup: StudyConfig = {},
  ) {
    this.runs = new RunIndex(createPathFactorGetter(setup), findStoredId);
  }

  async add(log: string, trajectory: ImportedTrajectory): Promise<void> {
    const transcript = trajectory.transcript
      ? serializeTranscript(trajectory.transcript)
      : trajectory.serializedTranscript;
    const row = toImportRow(trajectory, transcript, log, this.runs.records.length);
    const record: LogRunRecord = {
      row,
      statedId: trajectory.id,
      identity: trajectory.identity ?? { scope: "global" },
      fingerprint: transcript?.fingerprint ?? null,
      judgments: NO_JUDGMENTS,
    };
    const isStored = await this.runs.add(record);
    validateTrajectoryCount(this.runs.runCount);
    if (transcript && !isStored) row.shard = await this.writer.addTranscriptCells(row.id as string, transcript.cells);
    // A record that may be a further scoring of another record's run contributes its judgments.
    // Within one import they are read back from the shard instead, so that memory does not grow with their text.
    if (transcript && (isStored || (this.findStoredId && record.identity.scope !== "global")))
      record.judgments = parseJudgmentsCell(transcript.cells);
    this.columns.add(row.index, trajectory.scores, trajectory.fields);
  }

  async finish(): Promise<CollectedLogs> {
    await this.runs.matchContentRecords((index) => this.columns.getFields(index));
    if (this.setup.deduplicate) this.runs.matchEqualRecords();
    await this.removeReplacedTranscripts();
    const addedJudgments = this.mergeCopies();
    if (this.columns.overflowed) {
      const text = `the logs have over ${formatCount(MAX_TABLE_COLUMNS)} metrics or metadata fields; later ones are only in the transcripts`;
      this.notices.push({ level: "damaged", file: null, text });
    }
    this.reportReusedIds();
    if (this.setup.deduplicate === undefined) this.reportEqualRecords();
    const rows = removeRetriedRuns(
      this.runs.records.flatMap(({ row, replacement }) => (replacement ? [] : row)),
      (file, text) => this.addNote(file, text),
    );
    await this.updateShards(new Set(rows), addedJudgments);
    const { imported, constants } = this.buildTable(rows);
    const state: ImportState = {
      ids: rows.map((row) => row.id as string),
      retryKeys: rows.map((row) => (row.retryKey === row.id ? null : computeShortId(row.retryKey))),
      aliases: rows.map((row) => row.alias),
      seedHashes: rows.map((row) => row.seedHash.slice(0, SEED_HASH_LENGTH) || null),
      constants,
    };
    const records = rows.map(({ index }) => this.runs.records[index]);
    return { imported, summaries: rows.map((row) => row.summary), state, records };
  }

  private buildTable(rows: ImportRow[]): { imported: ImportedTable; constants: ConstantField[] } {
    const addNote = (text: string): void => this.addNote(null, text);
    const selectRowValues = (values: Value[]): Value[] => rows.map((row) => values[row.index] ?? null);
    const table: Table = new Map(
      Object.keys(CORE_COLUMNS).map((name) => [name, rows.map((row) => row[name as CoreColumn])]),
    );
    table.set("scenario", buildScenarioColumn(rows, addNote));

    // A column that only a replaced record has is not part of the study.
    const retainedIndexes = new Set(rows.map(({ index }) => index));
    const scores = [...this.columns.scores.values()].filter(({ values }) =>
      values.some((_, index) => retainedIndexes.has(index)),
    );
    const scoreColumns = scores.map(({ otherHints, ...column }) => ({
      ...column,
      values: selectRowValues(column.values),
      judges: selectRowValues(column.judges),
      hasMixedHints: otherHints.size > 0,
      getHints: (row: number) => otherHints.get(rows[row].index) ?? column.hints,
    }));
    const metricColumns = toMetrics(
      separateMixedMetrics(scoreColumns, table.get("log")!, this.setup, addNote),
      addNote,
    );
    const constants = addFieldFactors(
      table,
      [...this.columns.fields.values()].map((field) => ({ ...field, values: selectRowValues(field.values) })),
      new Set(metricColumns.flatMap(({ metric }) => [metric.name, `judge_${metric.name}`])),
    );
    if (table.has("meta_scenario")) {
      addNote('scenarios are taken from sample ids; to use the metadata\'s own, set up "scenario: meta_scenario"');
    }
    for (const [name, judges] of buildJudgeColumns(rows, metricColumns)) table.set(name, judges);
    for (const { metric, values } of metricColumns) table.set(getScoreColumn(metric.name), values);
    return { imported: { table, metrics: metricColumns.map(({ metric }) => metric) }, constants };
  }

  /** Adds each copy's scores to its run. Returns the judgments behind the added scores. */
  private mergeCopies(): Map<LogRunRecord, Judgment[]> {
    const addedJudgments = new Map<LogRunRecord, Judgment[]>();
    const replacedRecords = this.runs.records.filter(({ replacement }) => replacement);
    for (const [log, records] of group(replacedRecords, ({ row }) => row.log as string)) {
      const [copies, failures] = [[], []] as [LogRunRecord[], LogRunRecord[]];
      for (const record of records) (isFailedAttempt(record) ? failures : copies).push(record);
      if (failures.length > 0) {
        const retryLog = getRetainedRecord(failures[0]).row.log;
        this.addNote(log, `${formatPlural(failures.length, "failed run")} replaced by the retry in ${retryLog}`);
      }
      if (copies.length === 0) continue;
      const runs = copies.map(getRetainedRecord);
      const scorers = this.columns.copyScores(copies.map(({ row }, i) => ({ from: row.index, to: runs[i].row.index })));
      for (const [i, run] of runs.entries()) {
        const judgments = copies[i].judgments.filter(({ scorer }) => scorers[i].has(scorer));
        if (judgments.length === 0) continue;
        addedJudgments.set(run, [...(addedJudgments.get(run) ?? []), ...judgments]);
        run.judgments = [...run.judgments, ...judgments];
      }
      const rescoredCount = scorers.filter(({ size }) => size > 0).length;
      const scores = rescoredCount
        ? `; its other scores for ${formatCount(rescoredCount)} are kept too, under names ending _2 where they clash`
        : "";
      const otherLogs = runs.some(({ row }) => row.log !== runs[0].row.log) ? " and other logs" : "";
      this.addNote(
        log,
        `${formatTrajectoryCount(copies.length)} already in ${runs[0].row.log}${otherLogs}, counted once${scores}`,
      );
    }
    return addedJudgments;
  }

  private reportReusedIds(): void {
    const records = this.runs.records.filter(
      ({ identity, row, statedId, replacement }) =>
        identity.scope === "global" && row.id !== statedId && !row.alias && !replacement,
    );
    for (const [log, { length }] of group(records, ({ row }) => row.log as string)) {
      const cause = "the identifier of a run with another model or other replies";
      this.addNote(
        log,
        `${formatPlural(length, "record has", "records have")} ${cause}; each counts as a separate run`,
      );
    }
  }

  private reportEqualRecords(): void {
    const records = this.runs.records.filter(
      ({ identity, replacement }) => identity.scope !== "global" && !replacement,
    );
    const firstLogById = new Map<string, Value>();
    const equalCount = sum(records, ({ statedId, row }) => {
      if (!firstLogById.has(statedId)) firstLogById.set(statedId, row.log);
      return Number(firstLogById.get(statedId) !== row.log);
    });
    if (equalCount > 0) this.addNote(null, formatEqualRecordsNote(equalCount));
  }

  private async removeReplacedTranscripts(): Promise<void> {
    const replacedRecords = this.runs.records.filter(({ replacement }) => replacement);
    await this.editTranscripts(replacedRecords, (record, { judgments }) => {
      if (record.identity.scope !== "global") record.judgments = judgments;
      record.row.shard = null;
      return undefined;
    });
  }

  /** Adds the judgments that came later, and removes the transcripts of runs that a retry replaced. */
  private async updateShards(
    retainedRows: Set<ImportRow>,
    addedJudgments: Map<LogRunRecord, Judgment[]>,
  ): Promise<void> {
    const changedRecords = this.runs.records.filter(
      (record) => !retainedRows.has(record.row) || addedJudgments.has(record),
    );
    await this.editTranscripts(changedRecords, (record, transcript) =>
      retainedRows.has(record.row)
        ? { ...transcript, judgments: [...transcript.judgments, ...addedJudgments.get(record)!] }
        : undefined,
    );
  }

  /** Skips the records that are in no shard. A transcript is removed if `edit` returns undefined. */
  private async editTranscripts(
    records: LogRunRecord[],
    edit: (record: LogRunRecord, transcript: Transcript) => Transcript | undefined,
  ): Promise<void> {
    for (const [shard, shardRecords] of group(records, ({ row }) => row.shard as number | null)) {
      if (shard === null) continue;
      const recordById = new Map(shardRecords.map((record) => [record.row.id, record]));
      await this.writer.editShard(shard, (id, transcript) =>
        recordById.has(id) ? edit(recordById.get(id)!, transcript) : transcript,
      );
    }
  }

  private addNote(file: string | null, text: string): void {
    this.notices.push({ level: "note", file, text });
  }
}
