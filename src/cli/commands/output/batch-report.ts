// The output of the commands that run a batch. The JSON keys are public, and are written out here.
import { join } from "node:path";
import { type SpendingLimit, type Spending, describeSpending } from "../../../batch/budget";
import type { InterruptReason } from "../../../batch/interrupted-error";
import type { BatchPlan } from "../../../batch/journal";
import { getBatchName } from "../../../batch/batch-name";
import { AWAITING_DIRECTORY } from "../../../importers/inputs";
import { isSimulatedStudy, getScoreColumn } from "../../../study/columns";
import { serializeQualification } from "../../../study/qualification-schema";
import { getStudyQualifications } from "../../../study/qualifications";
import { StudyReader } from "../../../study/reader";
import { formatCount, formatPlural, formatTrajectoryCount } from "../../../util/format";
import type { BatchFlags, BatchOutcome } from "../batch";
import { printResult } from "../../node/output";

const RESUME_ADVICE: Record<InterruptReason, string> = {
  paused: "The same command resumes.",
  stopped: "The same command resumes.",
  cap: "To go on, repeat the command with a higher --max-cost or --max-tokens.",
  account:
    "Fix the cause and repeat the command. It may correct the URL, the key, or a model that has not replied yet.",
  unreachable: "The same command resumes.",
};

function serializeAmount(amount: SpendingLimit): object {
  return { dollars: amount.dollars ?? null, tokens: amount.tokens ?? null };
}

function serializeSpending(spent: Spending): object {
  return {
    ...serializeAmount(spent),
    calls: spent.calls,
    unpriced: spent.unpriced,
    lost: serializeAmount(spent.unconfirmedUsage),
  };
}

/** A failed judge leaves no score, which the statuses do not show. */
export async function describeUnscored(
  { study, progress }: BatchOutcome<BatchPlan>,
  metrics: string[],
): Promise<string[]> {
  if (!study) return [];
  const table = await new StudyReader(study).readTable(metrics.map(getScoreColumn));
  const missingCounts = metrics.flatMap((metric) => {
    const missingCount = progress.done - table.get(getScoreColumn(metric))!.filter((score) => score !== null).length;
    return missingCount > 0 ? [`${metric} ${formatCount(missingCount)}`] : [];
  });
  return missingCounts.length > 0
    ? [`Left without a score: ${missingCounts.join(", ")}. Each trajectory gives the reason.`]
    : [];
}

/** Prints the outcome with the command's own `json` fields or `lines`. Throws if the batch ended early. */
export async function reportBatch(
  flags: BatchFlags,
  { plan, study, awaitingCount, spendingLimit, progress, interruption }: BatchOutcome<BatchPlan>,
  json: object = {},
  lines: string[] = [],
): Promise<void> {
  const statusCounts: Record<string, number> = {};
  for (const status of study ? ((await new StudyReader(study).readColumn("status")) as string[]) : [])
    statusCounts[status] = (statusCounts[status] ?? 0) + 1;
  const trajectoryCount = study?.manifest.trajectories ?? 0;
  const hasSimulatedData = study ? isSimulatedStudy(study.manifest) : false;
  const failedCount = progress.failed ?? 0;
  const summary = {
    out: flags.out,
    name: getBatchName(plan),
    created: plan.created ?? null,
    hash: study?.hash ?? null,
    trajectories: trajectoryCount,
    statuses: statusCounts,
    simulated: hasSimulatedData,
    qualifications: study ? getStudyQualifications(study.manifest).map(serializeQualification) : [],
    done: progress.done,
    total: progress.total,
    failed: failedCount,
    awaiting_judge: awaitingCount,
    spent: serializeSpending(progress.spent),
    cap: serializeAmount(spendingLimit),
    halted: interruption?.reason ?? null,
  };
  const statusList = Object.entries(statusCounts).map(([status, runCount]) => `${formatCount(runCount)} ${status}`);
  const summaryLines = [
    study
      ? `Wrote ${formatTrajectoryCount(trajectoryCount)} to ${flags.out}: ${statusList.join(", ")}.`
      : "Nothing has finished yet.",
    `Used ${describeSpending(progress.spent)}.`,
    hasSimulatedData && "This study holds simulated data.",
    awaitingCount > 0 &&
      `Awaiting the judge: ${formatPlural(awaitingCount, "conversation")}, in the study ${join(flags.out, AWAITING_DIRECTORY)}.`,
    failedCount > 0 &&
      `A call failed in ${formatPlural(failedCount, "run")}. To retry, repeat the command with --retry-failed.`,
  ];
  printResult(flags, { ...summary, ...json }, () => [...summaryLines.filter((line) => line !== false), ...lines]);
  if (!interruption) return;
  const position = `after ${formatCount(progress.done)} of ${formatCount(progress.total)}`;
  throw new Error(`${flags.out}, ${position}: ${interruption.message} ${RESUME_ADVICE[interruption.reason]}`);
}
