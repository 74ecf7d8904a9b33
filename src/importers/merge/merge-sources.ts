// Builds one study's contents from sources whose rows are assigned and whose transcripts are written.
import { group } from "d3-array";
import { type Table, type Value, isCoreColumn, getScoreColumn } from "../../study/columns";
import type { ImportDiagnostic } from "../../study/manifest";
import { withScoreRange } from "../../study/rewrite";
import type { StudyConfig } from "../../study/config-schema";
import type { Transcript } from "../../study/transcript";
import { formatTrajectoryCount } from "../../util/format";
import type { StudyContents, StudyWriter } from "../../study/writer";
import { findColumnName } from "../field-factors";
import type { ImportState } from "../import-state";
import { validateMetricCount } from "../study-limits";
import { mergeConstantFields, mergeFactors } from "./factors";
import { listRowsWithoutRetried, mergeRowValues, splitScenarios } from "./identity";
import { MergedMetrics, type MetricScores } from "./metrics";
import { deduplicateLogPaths, mergeProvenance } from "./provenance";
import type { MergedRows } from "./rows";
import { appendDistinct, mergeSourceConfigs, preserveDerivedValues } from "./configs";
import type { TranscriptAnnotations, MappedMergeSource } from "./source";
import type { AddNote } from "../notes";

export interface MergedContents extends StudyContents {
  summaries: string[];
  state: ImportState;
}

/** The first study gives the title. `config` replaces the set-ups of all sources. */
export async function mergeSources(
  rows: MergedRows,
  writer: StudyWriter,
  config?: StudyConfig,
): Promise<MergedContents> {
  const { sources, ids, shards } = rows;
  const rowCount = ids.length;
  const notices: ImportDiagnostic[] = [];
  const addNote = (text: string): void => void notices.push({ level: "note", file: null, text });
  const firstStudy = sources.find(({ finished }) => finished)!;
  for (const source of sources) if (source !== firstStudy) describeSource(source, addNote);
  for (const text of rows.notes) addNote(text);
  // A rule that reads paths must see them as they are.
  if (!(config ? [config] : sources.map(({ setup }) => setup)).some(usesLogPaths)) deduplicateLogPaths(sources);

  const table = mergeFactors(sources, rowCount, addNote).set("id", ids).set("shard", shards);
  const retryKeys = mergeRowValues(sources, rowCount, ({ state }) => state.retryKeys);
  const retainedRows = listRowsWithoutRetried(table, sources, retryKeys, notices).filter(
    (row) => !rows.discardedRows.has(row),
  );
  const constants = mergeConstantFields(table, sources, retryKeys, retainedRows);
  const metrics = new MergedMetrics(rowCount, addNote);
  for (const source of sources) metrics.addSource(source, config ?? source.setup);
  validateMetricCount(metrics.scores.size);
  addScoreColumns(table, [...metrics.scores.values()], addNote);
  await updateTranscripts(rows, writer, metrics, new Set(retainedRows));

  const selectRetained = <T>(values: T[]): T[] => retainedRows.map((row) => values[row]);
  const mergeRetained = (getValues: (source: MappedMergeSource) => (string | null)[]): (string | null)[] =>
    selectRetained(mergeRowValues(sources, rowCount, getValues));
  const state: ImportState = {
    ids: selectRetained(ids),
    retryKeys: selectRetained(retryKeys),
    aliases: mergeRetained((source) => source.state.aliases),
    seedHashes: mergeRetained((source) => source.state.seedHashes),
    constants,
  };
  const retainedTable: Table = new Map([...table].map(([name, values]) => [name, selectRetained(values)]));
  retainedTable.set("scenario", splitScenarios(retainedTable.get("scenario")!, state.seedHashes, addNote));
  const imported = {
    table: retainedTable,
    metrics: [...metrics.scores.values()].map(({ metric }) => withScoreRange(metric, retainedTable)),
  };

  const { manifest } = firstStudy.finished!.study;
  const rowIndexes = new Map(retainedRows.map((row, index) => [row, index]));
  const configured = config
    ? { imported, setup: config }
    : preserveDerivedValues(imported, mergeSourceConfigs(sources, metrics, addNote), { sources, rowIndexes }, addNote);
  return {
    imported: configured.imported,
    setup:
      config || manifest.setup.title === undefined ? configured.setup : { title: manifest.title, ...configured.setup },
    title: manifest.title,
    provenance: mergeProvenance(sources, retainedTable.get("log")!, notices),
    summaries: mergeRetained((source) => source.summaries).map((summary) => summary ?? ""),
    state,
  };
}

export function usesLogPaths({ factors = {}, scenario, tables = {}, sources = [] }: StudyConfig): boolean {
  const columns = [
    scenario,
    ...Object.values(factors).map((rule) => rule.from),
    ...Object.values(tables).flatMap((rule) => Object.values(rule.on ?? {})),
  ];
  return sources.length > 0 || columns.includes("folder") || columns.includes("log");
}

function describeSource({ name, finished, targetRows, firstNewRow }: MappedMergeSource, addNote: AddNote): void {
  const repeatedCount = targetRows.filter((row) => row < firstNewRow).length;
  if (finished)
    addNote(`merged the study "${finished.study.manifest.title}", of ${formatTrajectoryCount(targetRows.length)}`);
  if (repeatedCount > 0)
    addNote(`${formatTrajectoryCount(repeatedCount)} from ${name} already in the study, counted once`);
}

function addScoreColumns(table: Table, allScores: MetricScores[], addNote: AddNote): void {
  const metricNames = new Set(allScores.flatMap(({ metric }) => [metric.name, `judge_${metric.name}`]));
  for (const [name, values] of [...table].filter(([name]) => metricNames.has(name) && !isCoreColumn(name))) {
    const newName = findColumnName(
      { origin: "meta", key: name },
      (other) => table.has(other) || metricNames.has(other),
    );
    table.set(newName, values).delete(name);
    addNote(`the factor ${name} is named like a metric, and is kept as ${newName}`);
  }

  const rowJudges = table.get("judge")!;
  for (const { metric, values, judges, hasJudgeColumn } of allScores) {
    const scoringJudges = [...new Set(judges.filter((_, row) => values[row] !== null))];
    const matchesRowJudge = (value: Value, row: number): boolean => value === null || judges[row] === rowJudges[row];
    if (!hasJudgeColumn && values.every(matchesRowJudge)) continue;
    // A row from a source without this metric counts as excluded from the rate of its only judge.
    const getJudge = (row: number): Value =>
      values[row] !== null
        ? judges[row]
        : (judges[row] ?? (scoringJudges.length === 1 ? scoringJudges[0] : rowJudges[row]));
    table.set(`judge_${metric.name}`, [...values.keys()].map(getJudge));
  }
  for (const { metric, values } of allScores) table.set(getScoreColumn(metric.name), values);
}

/** Adds the judgments behind later scores to the stored transcripts, and removes the runs that a retry replaced. */
async function updateTranscripts(
  { sources, ids, shards, redundantTranscripts }: MergedRows,
  writer: StudyWriter,
  metrics: MergedMetrics,
  retainedRows: Set<number>,
): Promise<void> {
  const rescorings = sources.flatMap((source) =>
    [...metrics.rescoredRows.get(source)!].map((rowIndex) => ({ source, rowIndex, row: source.targetRows[rowIndex] })),
  );
  const rescoringsByRow = group(rescorings, ({ row }) => row);
  const changedRows = [...ids.keys()].filter(
    (row) => shards[row] !== null && (!retainedRows.has(row) || rescoringsByRow.has(row)),
  );
  const rowsByShard = group(changedRows, (row) => shards[row]!);
  const redundantByShard = group(redundantTranscripts, ({ shard }) => shard);
  for (const shard of new Set([...rowsByShard.keys(), ...redundantByShard.keys()])) {
    const additions = new Map<string, TranscriptAnnotations[] | undefined>(
      redundantByShard.get(shard)?.map(({ id }) => [id, undefined]),
    );
    for (const row of rowsByShard.get(shard) ?? []) {
      const annotations = (rescoringsByRow.get(row) ?? []).map(({ source, rowIndex }) =>
        readRenamedAnnotations(source, rowIndex, metrics.renames.get(source)!),
      );
      additions.set(ids[row], retainedRows.has(row) ? await Promise.all(annotations) : undefined);
    }
    await writer.editShard(shard, (id, transcript) =>
      additions.has(id) ? additions.get(id)?.reduce(addAnnotations, transcript) : transcript,
    );
  }
}

/** A study's later judgments are named after their metric, and follow it. A log's keep the name of their scorer. */
async function readRenamedAnnotations(
  source: MappedMergeSource,
  rowIndex: number,
  renames: Map<string, string>,
): Promise<TranscriptAnnotations> {
  const { judgments, metadata } = await source.readAnnotations(rowIndex);
  if (!source.finished) return { judgments, metadata };
  return {
    judgments: judgments.map((judgment) => ({ ...judgment, scorer: renames.get(judgment.scorer) ?? judgment.scorer })),
    metadata,
  };
}

function addAnnotations(transcript: Transcript, { judgments, metadata }: TranscriptAnnotations): Transcript {
  const scoringRecords = [transcript.metadata, metadata].map(({ judged_again: records }) =>
    Array.isArray(records) ? records : [],
  );
  const rejudgeRecords = appendDistinct(scoringRecords[0], scoringRecords[1]);
  return {
    ...transcript,
    judgments: appendDistinct(transcript.judgments, judgments),
    metadata: { ...transcript.metadata, ...(rejudgeRecords.length > 0 && { judged_again: rejudgeRecords }) },
  };
}
