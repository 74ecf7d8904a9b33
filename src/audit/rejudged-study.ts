import { group } from "d3-array";
import { isSimulatedModel } from "../models/model-config";
import { type Table, type Value, getScoreColumn } from "../study/columns";
import type { FileStore } from "../util/files";
import type { Manifest, Metric } from "../study/manifest";
import { inheritQualifications } from "../study/qualifications";
import { StudyReader } from "../study/reader";
import { removeStudyConfig } from "../study/apply-config";
import { type Study, loadChecksums, readVerifiedFile } from "../study/study";
import type { Transcript } from "../study/transcript";
import { formatCount, formatTrajectoryCount } from "../util/format";
import { StudyWriter } from "../study/writer";
import { opaqueCodec } from "../batch/codec";
import { readJobResult } from "../batch/job-results";
import type { Journal } from "../batch/journal";
import { createBatchProvenance, getBatchName } from "../batch/batch-name";
import type { RejudgeResult, RescoringPlan } from "./judge-plan";
import { expandRubrics } from "./judge-protocol";
import { hashPrompt } from "./prompt-hash";
import { getJudgePromptTexts, mapValues, toModelRecord } from "./run";
import { usageByConversationCodec } from "../batch/usage-codec";
import { rejudgeResultCodec } from "./run-codec";
import { createRubricMetric } from "./run-study";

export interface AddedColumns {
  metrics: { metric: Metric; scores: Value[] }[];
  factors?: Table;
  /** Added if only some of the study's rows were judged. */
  caveat: string;
  /** Used unless the set-up names one. */
  mainMetric?: string;
}

/** `values` has a column for each of `plan.names`. `manifest` is the source study's. */
export type ColumnBuilder<P> = (plan: P, values: Value[][], manifest: Manifest, judgedCount: number) => AddedColumns;

export const buildRubricColumns: ColumnBuilder<RescoringPlan> = ({ judge, names }, values, manifest, judgedCount) => {
  const metrics = expandRubrics(judge.rubrics).map((rubric, i) => {
    const metric = createRubricMetric(rubric, values[i]);
    const isFirst = names[i] === rubric.metric;
    const label = isFirst ? metric.label : `${metric.label}, by ${judge.model.name}`;
    const role = isFirst && !manifest.metrics.some(({ role }) => role === metric.role) ? metric.role : null;
    return { metric: { ...metric, name: names[i], label, role }, scores: values[i] };
  });
  const scope = `${judge.model.name} scored ${formatCount(judgedCount)} of the ${formatTrajectoryCount(manifest.trajectories)}, as ${names.join(", ")}.`;
  return { metrics, caveat: `${scope} Those rates describe that set, and not the study.` };
};

/** The whole study, with the new metrics added. Undefined when nothing has been judged yet. */
export async function writeRejudgedStudy<P extends RescoringPlan>(
  study: Study,
  plan: P,
  journal: Journal,
  store: FileStore,
  buildColumns: ColumnBuilder<P>,
): Promise<Study | undefined> {
  const { manifest } = study;
  const { judge, names } = plan;
  const { table, metrics } = removeStudyConfig(manifest, await new StudyReader(study).readTable());
  const ids = table.get("id") as string[];
  const judgedRows: number[] = [];
  for (const row of plan.rows) if (await readJobResult(journal, ids[row], opaqueCodec)) judgedRows.push(row);
  if (judgedRows.length === 0) return undefined;

  // Only shards that gain a judgment are re-encoded, so rescoring a few rows of a large study is fast.
  const files = { ...(await loadChecksums(study)) };
  for (const path of Object.keys(files)) await store.write(path, await readVerifiedFile(study, path));
  const writer = new StudyWriter(store, files);
  const scores = names.map(() => ids.map((): Value => null));
  const servedJudges = ids.map((): Value => null);
  for (const [shard, rows] of group(judgedRows, (row) => table.get("shard")![row] as number)) {
    const results = new Map<string, RejudgeResult>();
    for (const row of rows) {
      const result = (await readJobResult(journal, ids[row], rejudgeResultCodec))!;
      servedJudges[row] = result.servedJudge ?? null;
      results.set(ids[row], result);
      for (const [i, { value }] of result.judgments.entries()) scores[i][row] = value as Value;
    }
    await writer.editShard(shard, (id, transcript) =>
      results.has(id) ? withJudgments(transcript, plan, results.get(id)!) : transcript,
    );
  }

  // Scores from a simulated judge mark every row as simulated, even if the transcripts are real.
  if (isSimulatedModel(judge.model)) table.set("simulated", Array<Value>(ids.length).fill(true));
  const added = buildColumns(plan, scores, manifest, judgedRows.length);
  for (const [name, values] of added.factors ?? []) table.set(name, values);
  for (const { metric, scores: values } of added.metrics) {
    // Unscored rows name the judge too, so that its rates count them as excluded.
    table.set(`judge_${metric.name}`, Array<Value>(ids.length).fill(judge.model.name));
    if (servedJudges.some(Boolean) && names.includes(metric.name))
      table.set(`served_judge_${metric.name}`, servedJudges);
    table.set(getScoreColumn(metric.name), values);
  }

  const title = getBatchName(plan);
  const setup = { ...manifest.setup, title };
  if (added.mainMetric) setup.main ??= added.mainMetric;
  if (judgedRows.length < ids.length) setup.caveats = [...(setup.caveats ?? []), added.caveat];
  const imported = { table, metrics: [...metrics, ...added.metrics.map(({ metric }) => metric)] };
  const batch = createBatchProvenance(plan, judgedRows.length, plan.rows.length);
  const provenance = { ...manifest.provenance, batch, inherited: inheritQualifications(manifest) };
  return writer.finish({ imported, setup, title, provenance });
}

function withJudgments(
  transcript: Transcript,
  { judge, names }: RescoringPlan,
  { judgments, usage, callMetadata }: RejudgeResult,
): Transcript {
  const record = {
    model: toModelRecord(judge.model),
    reads: Object.fromEntries(expandRubrics(judge.rubrics).map(({ inputScope }, i) => [names[i], inputScope])),
    prompt_hashes: mapValues(getJudgePromptTexts(judge), hashPrompt),
    usage: usageByConversationCodec.encode(usage),
    ...callMetadata,
  };
  const previousRecords = transcript.metadata.judged_again;
  return {
    ...transcript,
    judgments: [...transcript.judgments, ...judgments.map((judgment, i) => ({ ...judgment, scorer: names[i] }))],
    metadata: {
      ...transcript.metadata,
      judged_again: [...(Array.isArray(previousRecords) ? previousRecords : []), record],
    },
  };
}
