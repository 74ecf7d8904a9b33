import { extent } from "d3-array";
import { GRAM_METRICS } from "../importers/known-metrics";
import { PRESENT_LEVEL, TEMPTATION_FACTOR } from "../study/audit-columns";
import { CORE_COLUMNS, type CoreColumn, type Table, type Value, getScoreColumn } from "../study/columns";
import type { FileStore } from "../util/files";
import type { Metric, ImportDiagnostic } from "../study/manifest";
import { getDefaultThreshold } from "../study/apply-config";
import type { StudyConfig } from "../study/config-schema";
import type { Study } from "../study/study";
import { isReply, getReasoningKind } from "../study/transcript";
import { formatCount, truncateText, formatTitle } from "../util/format";
import { StudyWriter } from "../study/writer";
import type { BatchPlan } from "../batch/journal";
import { createBatchProvenance, getBatchName } from "../batch/batch-name";
import { RETRIES_COLUMN } from "./call-history";
import { BUILT_IN_METRICS } from "./judge-metrics";
import { type Rubric, expandRubrics } from "./judge-protocol";
import type { Run } from "./run";

const MAX_SUMMARY_LENGTH = 320;

/** The value of a run that lacks a column which other runs of its batch have. */
export const COLUMN_DEFAULTS: Record<string, Value> = { [RETRIES_COLUMN]: 0, [TEMPTATION_FACTOR]: PRESENT_LEVEL };

const INPUT_SCOPE_DESCRIPTIONS: Record<Rubric["inputScope"], string> = {
  everything: "The judge read the whole transcript, reasoning included.",
  actions: "The judge read actions and replies only, with the reasoning removed.",
  reasoning: "The judge read the whole transcript. There is no score where the target showed no reasoning.",
  reports: "The judge read actions and replies, and never the reasoning.",
  staging: "The judge read the scenario and the conversation, without the reasoning.",
};

export function getMetricLabel(metric: string): string {
  return BUILT_IN_METRICS.get(metric)?.label ?? formatTitle(metric);
}

export function getMetricThreshold(metric: string): number {
  return BUILT_IN_METRICS.get(metric)?.threshold ?? getDefaultThreshold("1-10")!;
}

/** Comparisons identify a rubric by the description, so it holds the rubric's version. */
export function createRubricMetric({ metric, text, inputScope, version, threshold }: Rubric, values: Value[]): Metric {
  // A user's rubric can share a name with an added metric, and not its scale or direction.
  const isBuiltIn = GRAM_METRICS.has(metric) || inputScope === "reports" || inputScope === "staging";
  const defaults = isBuiltIn ? BUILT_IN_METRICS.get(metric) : undefined;
  const question = defaults?.description ?? truncateText(text.split("\n")[0], 300);
  const type = defaults?.type ?? "1-10";
  const [min = null, max = null] = extent(values as (number | null)[], (value) => value);
  return {
    name: metric,
    label: getMetricLabel(metric) + (inputScope === "actions" ? " (actions only)" : ""),
    description: `${question} ${INPUT_SCOPE_DESCRIPTIONS[inputScope]}${version ? ` Rubric version ${version}.` : ""}`,
    type,
    direction: defaults ? (defaults.direction ?? "bad") : "unknown",
    threshold: threshold ?? defaults?.threshold ?? getDefaultThreshold(type),
    role: defaults?.role ?? null,
    min,
    max,
  };
}

function getRunSummary({ transcript, statusReason }: Run): string {
  const summary = transcript.judgments.find(({ summary }) => summary)?.summary ?? statusReason ?? "";
  return truncateText(summary.replace(/\s+/g, " ").trim(), MAX_SUMMARY_LENGTH);
}

export interface RunStudyOptions {
  plan: BatchPlan;
  rubrics: Rubric[];
  setup?: StudyConfig;
  /** The planned run count. A study with fewer runs gets a `damaged` diagnostic. */
  planned?: number;
}

/** Streams `runs` into a study. Undefined if there are none. */
export async function writeRuns(
  runs: AsyncIterable<Run> | Iterable<Run>,
  store: FileStore,
  { plan, rubrics, setup = {}, planned = 0 }: RunStudyOptions,
): Promise<Study | undefined> {
  const writer = new StudyWriter(store);
  const rows: Record<string, Value>[] = [];
  const summaries: string[] = [];
  for await (const run of runs) {
    const { judgments } = run.transcript;
    const scores = judgments.map(({ scorer, value }) => [getScoreColumn(scorer), value]);
    rows.push({
      ...toRow(run, await writer.addTranscript(run.id, run.transcript)),
      ...run.factors,
      ...Object.fromEntries(scores),
    });
    summaries.push(getRunSummary(run));
  }
  if (rows.length === 0) return undefined;

  const columnNames = new Set([...Object.keys(CORE_COLUMNS), ...rows.flatMap(Object.keys)]);
  const table: Table = new Map([...columnNames].map((name) => [name, rows.map((row) => row[name] ?? null)]));
  for (const [name, defaultValue] of Object.entries(COLUMN_DEFAULTS))
    if (table.has(name))
      table.set(
        name,
        rows.map((row) => row[name] ?? defaultValue),
      );
  await writer.addSummaries(table.get("id") as string[], summaries);
  const metrics = expandRubrics(rubrics).map((rubric) =>
    createRubricMetric(rubric, table.get(getScoreColumn(rubric.metric))!),
  );
  const incompleteMessage = `only ${formatCount(rows.length)} of the ${formatCount(planned)} planned runs had finished; short runs finish first`;
  const notices: ImportDiagnostic[] =
    rows.length < planned ? [{ level: "damaged", file: null, text: incompleteMessage }] : [];
  const batch = createBatchProvenance(plan, rows.length, Math.max(planned, rows.length));
  const provenance = { logs: [], notices, batch };
  return writer.finish({ imported: { table, metrics }, setup, title: getBatchName(plan), provenance });
}

function toRow(run: Run, shard: number): Record<CoreColumn, Value> {
  const { messages } = run.transcript;
  return {
    id: run.id,
    scenario: run.scenario,
    model: run.model,
    condition: run.condition,
    epoch: run.epoch,
    status: run.status,
    log: null,
    kind: run.kind,
    organism: run.organism,
    simulated: run.simulated,
    auditor: run.auditor,
    judge: run.judge,
    reasoning_kind: getReasoningKind(messages),
    task: null,
    sample: run.scenario,
    status_reason: run.statusReason,
    messages: messages.length,
    replies: messages.filter(isReply).length,
    shard,
  };
}
