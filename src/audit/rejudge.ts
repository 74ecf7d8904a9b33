// Rescores some of a study's trajectories with another judge or rubric, and adds the scores as new metrics.
import { mean } from "d3-array";
import { findFactor, findMetric, isCoreColumn, isReservedName } from "../study/columns";
import type { Manifest } from "../study/manifest";
import { StudyReader } from "../study/reader";
import type { Study } from "../study/study";
import type { Judgment, Transcript } from "../study/transcript";
import { formatCount, toColumnName } from "../util/format";
import { normalizeLineEndings } from "../util/text";
import type { Job } from "../batch/job";
import type { JobModelClient } from "../batch/job-model-client";
import type { BatchHandler } from "../batch/batch-handler";
import { createRubric } from "./built-in";
import { formatServedModels, serializeCallHistory } from "./call-history";
import { type TokenEstimate, estimateJudgeTokens } from "./cost-estimate";
import { type JudgeConfig, judgeTranscript } from "./judge";
import { type Rubric, buildJudgeMessages, listRubricMetrics } from "./judge-protocol";
import { type ColumnBuilder, buildRubricColumns, writeRejudgedStudy } from "./rejudged-study";
import { findOtherScale } from "./rubric-scale";
import { formatRunLabel } from "./run";
import { rejudgeResultCodec } from "./run-codec";
import { SOURCE_CHANGED_MESSAGE, assertTranscriptsUnchanged, createSourceStudyPlan } from "./source-study";
import { getMessageText } from "../models/chat-messages";
import { TEMPTATION_FACTOR } from "../study/audit-columns";
import { BYTES_PER_TOKEN } from "../models/prices";
import {
  IDENTITY_COLUMNS,
  type JudgePlan,
  type RejudgeResult,
  type RescoringPlan,
  type RunIdentity,
  type SourceStudyPlan,
} from "./judge-plan";

const MAX_RUBRIC_LENGTH = 20_000;
const ESTIMATE_SAMPLE_SIZE = 8;

/** Validates a user-defined rubric. */
export function createCustomRubric(name: string, contents: string, actionsOnly: boolean): Rubric {
  const text = normalizeLineEndings(contents).trim();
  if (!/[\p{L}\p{N}]/u.test(name)) throw new Error("the rubric needs a name, for its metric");
  if (!text) throw new Error("the rubric has no text");
  if (text.length > MAX_RUBRIC_LENGTH)
    throw new Error(
      `a rubric holds at most ${formatCount(MAX_RUBRIC_LENGTH)} characters; "${name}" has ${formatCount(text.length)}`,
    );
  if (/[\0\ufffd]/.test(text)) throw new Error("the rubric is not text in UTF-8");
  const scale = findOtherScale(text);
  if (scale) {
    throw new Error(
      `the rubric scores from ${scale[0]} to ${scale[1]}, but a judge scores from 1 to 10; say what 1 and 10 mean`,
    );
  }
  return createRubric(toColumnName(name), text, actionsOnly ? "actions" : "everything");
}

/** `sabotage` if the study has no such metric, else `sabotage_2`, and so on: no score is ever overwritten. */
export function findUnusedMetricName(manifest: Manifest, requestedName: string, reservedNames: string[] = []): string {
  const needsPrefix =
    isCoreColumn(requestedName) || isReservedName(requestedName) || /^(\d|judge_)/.test(requestedName);
  const baseName = needsPrefix ? `metric_${requestedName}` : requestedName;
  const isNameInUse = (name: string): boolean =>
    reservedNames.includes(name) ||
    Boolean(findMetric(manifest, name) ?? findFactor(manifest, name) ?? findFactor(manifest, `judge_${name}`));
  let name = baseName;
  for (let suffix = 2; isNameInUse(name); suffix++) name = `${baseName}_${suffix}`;
  return name;
}

/** A distinct new metric name for each of `listRubricMetrics`. */
export function assignMetricNames(manifest: Manifest, rubrics: Rubric[]): string[] {
  return listRubricMetrics(rubrics).reduce<string[]>(
    (names, metric) => [...names, findUnusedMetricName(manifest, metric, names)],
    [],
  );
}

export async function createJudgePlan(
  study: Study,
  selectedRows: readonly number[],
  judge: JudgeConfig,
): Promise<JudgePlan> {
  const { manifest } = study;
  // A rubric's metric is the replay key of its calls.
  const duplicate = judge.rubrics.find(
    ({ metric }, index) => judge.rubrics.findIndex((other) => other.metric === metric) < index,
  );
  if (duplicate) throw new Error(`two rubrics are named "${duplicate.metric}"; rename one`);
  const names = assignMetricNames(manifest, judge.rubrics);
  const title = `${manifest.title.replace(/, judged again( \([^()]*\))?$/, "")}, judged again`;
  return { ...(await createSourceStudyPlan(study, selectedRows, judge)), kind: "judge", title, names };
}

/** Extrapolates from the lengths of `ESTIMATE_SAMPLE_SIZE` evenly spaced transcripts. */
export async function estimateRejudgeTokens(
  reader: StudyReader,
  { rows, judge }: Pick<SourceStudyPlan, "rows" | "judge">,
): Promise<TokenEstimate[]> {
  const step = Math.ceil(rows.length / ESTIMATE_SAMPLE_SIZE);
  const sample = await Promise.all(rows.filter((_, i) => i % step === 0).map((row) => reader.readTranscript(row)));
  const emptyRubric: Rubric = { metric: "", text: "", inputScope: "everything" };
  const meanCharacterCount = mean(
    sample,
    (transcript) => getMessageText(buildJudgeMessages(judge, transcript, emptyRubric)[1]).length,
  )!;
  return [estimateJudgeTokens(judge, meanCharacterCount / BYTES_PER_TOKEN, rows.length)];
}

/** What distinguishes one kind of rescoring batch from another. */
interface RescoringMethod<P> {
  /** One judgment for each of `plan.names`. */
  judgeTranscript(client: JobModelClient, plan: P, transcript: Transcript): Promise<Judgment[]>;
  buildColumns: ColumnBuilder<P>;
}

export function createRejudgeHandler(study: Study): BatchHandler<JudgePlan> {
  return createRescoringHandler<JudgePlan>(study, {
    judgeTranscript: (client, { judge }, transcript) => judgeTranscript(client, judge, transcript),
    buildColumns: buildRubricColumns,
  });
}

export function createRescoringHandler<P extends RescoringPlan>(
  study: Study,
  method: RescoringMethod<P>,
): BatchHandler<P> {
  const reader = new StudyReader(study);
  async function assertSourceUnchanged(plan: P): Promise<void> {
    const hasUnusedNames = plan.names.every((name) => findUnusedMetricName(study.manifest, name) === name);
    if (plan.study !== study.hash && !hasUnusedNames) throw new Error(SOURCE_CHANGED_MESSAGE);
    await assertTranscriptsUnchanged(study, plan);
  }
  return {
    async execute(plan, runner) {
      await assertSourceUnchanged(plan);
      const optionalColumns = ["variant", "simulated", TEMPTATION_FACTOR].filter((name) =>
        findFactor(study.manifest, name),
      );
      const table = await reader.readTable([...IDENTITY_COLUMNS, ...optionalColumns]);
      const jobs = plan.rows.map((row): Job<RejudgeResult> => {
        const identity = Object.fromEntries([...table].map(([name, values]) => [name, values[row]])) as RunIdentity;
        const rejudgeRow = async (client: JobModelClient): Promise<RejudgeResult> => {
          const judgments = await method.judgeTranscript(client, plan, await reader.readTranscript(row));
          const history = client.getHistory();
          const [callMetadata, servedJudge] = [serializeCallHistory(history), formatServedModels(history, "judge")];
          return { ...identity, judgments, usage: client.getUsage(), callMetadata, servedJudge };
        };
        return { id: identity.id, label: formatRunLabel(identity), codec: rejudgeResultCodec, work: rejudgeRow };
      });
      await runner.run(jobs);
    },
    async write(plan, journal, store) {
      await assertSourceUnchanged(plan);
      // A journal of format 1 can hold one name twice.
      const hasDistinctNames = new Set(plan.names).size === plan.names.length;
      const names = hasDistinctNames ? plan.names : assignMetricNames(study.manifest, plan.judge.rubrics);
      return writeRejudgedStudy(study, { ...plan, names }, journal, store, method.buildColumns);
    },
  };
}
