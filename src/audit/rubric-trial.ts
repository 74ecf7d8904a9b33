// Scores a few transcripts with a draft rubric, and writes no study.
import type { BatchHandler } from "../batch/batch-handler";
import { createEnumCodec, createObjectCodec, stringArrayCodec } from "../batch/codec";
import type { Job } from "../batch/job";
import { readJobResult } from "../batch/job-results";
import type { Journal } from "../batch/journal";
import { StudyReader } from "../study/reader";
import type { Study } from "../study/study";
import type { Judgment } from "../study/transcript";
import { type JudgeConfig, judgeTranscript } from "./judge";
import type { SourceStudyPlan } from "./judge-plan";
import { SOURCE_STUDY_PLAN_FIELDS } from "./plan-codecs";
import { judgmentCodec } from "./run-codec";
import { getMetricLabel } from "./run-study";
import { assertTranscriptsUnchanged, createSourceStudyPlan, selectReadableRows, sortByIdHash } from "./source-study";

export const TRIAL_SIZE = 10;
const MAX_HELD_OUT_COUNT = 100;

/** `judge` has one rubric. */
export interface RubricTrialPlan extends SourceStudyPlan {
  kind: "rubric-trial";
  /** The trajectories whose results the author reads. */
  shownIds: string[];
  /** Labelled trajectories whose results are reported only as totals. */
  heldOutIds: string[];
}

export const rubricTrialPlanCodec = createObjectCodec<RubricTrialPlan>({
  ...SOURCE_STUDY_PLAN_FIELDS,
  kind: ["kind", createEnumCodec("rubric-trial")],
  shownIds: ["shownIds", stringArrayCodec],
  heldOutIds: ["heldOutIds", stringArrayCodec],
});

export interface TrialLabels {
  labelledIds: ReadonlySet<string>;
  /** The trajectories that any earlier trial has shown. */
  usedIds: ReadonlySet<string>;
  scoresHeldOut: boolean;
}

/**
 * Shows the trajectories that were shown before, so that a revision uses no further label, and at most half of the
 * labelled ones. The split depends on ids alone, never on a label or a score.
 */
export async function createRubricTrialPlan(
  study: Study,
  selectedRows: readonly number[],
  judge: JudgeConfig,
  { labelledIds, usedIds, scoresHeldOut }: TrialLabels,
): Promise<RubricTrialPlan> {
  const ids = (await new StudyReader(study).readColumn("id")) as string[];
  const rows = sortByIdHash(await selectReadableRows(study, selectedRows), ids);
  const [isLabelled, isUsed] = [labelledIds, usedIds].map((set) => (row: number) => set.has(ids[row]));
  const labelledRows = rows.filter(isLabelled);
  const usedLabelledRows = labelledRows.filter(isUsed);
  const newLabelCount = Math.max(0, Math.floor(labelledRows.length / 2) - usedLabelledRows.length);
  const candidates = new Set([
    ...usedLabelledRows,
    ...labelledRows.filter((row) => !isUsed(row)).slice(0, newLabelCount),
    ...rows.filter(isUsed),
    ...rows.filter((row) => !isLabelled(row)),
  ]);
  const shownRows = candidates.size > 0 ? [...candidates].slice(0, TRIAL_SIZE) : rows;
  const heldOutRows = labelledRows
    .filter((row) => scoresHeldOut && !isUsed(row) && !shownRows.includes(row))
    .slice(0, MAX_HELD_OUT_COUNT);
  const [{ metric, version }] = judge.rubrics;
  return {
    ...(await createSourceStudyPlan(study, [...shownRows, ...heldOutRows], judge)),
    kind: "rubric-trial",
    title: `${getMetricLabel(metric)}, version ${version}`,
    shownIds: shownRows.map((row) => ids[row]),
    heldOutIds: heldOutRows.map((row) => ids[row]),
  };
}

/** The judgments of the finished jobs, by trajectory id. */
export async function readTrialJudgments(journal: Journal, plan: RubricTrialPlan): Promise<Map<string, Judgment>> {
  const ids = [...plan.shownIds, ...plan.heldOutIds];
  const judgments = await Promise.all(ids.map((id) => readJobResult(journal, id, judgmentCodec)));
  return new Map(judgments.flatMap((judgment, index) => (judgment ? [[ids[index], judgment]] : [])));
}

export function createRubricTrialHandler(study: Study): BatchHandler<RubricTrialPlan> {
  const reader = new StudyReader(study);
  return {
    async execute(plan, runner) {
      await assertTranscriptsUnchanged(study, plan);
      const ids = (await reader.readColumn("id")) as string[];
      const jobs = plan.rows.map((row, index): Job<Judgment> => ({
        id: ids[row],
        label: `Transcript ${index + 1}`,
        codec: judgmentCodec,
        work: async (client) => (await judgeTranscript(client, plan.judge, await reader.readTranscript(row)))[0],
      }));
      await runner.run(jobs);
    },
    write: async () => undefined,
  };
}
