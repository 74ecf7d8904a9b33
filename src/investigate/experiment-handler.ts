import type { BatchHandler } from "../batch/batch-handler";
import { writeRuns } from "../audit/run-study";
import type { StudyConfig } from "../study/config-schema";
import { runInvestigation } from "./agent/investigate";
import { executeDriverPlan } from "./driver/driver-plan";
import { runArms } from "./trials";
import { type ExperimentPlan, getMaxRunCount } from "./plans";
import { type ExperimentReport, readExperimentReport } from "./report";
import { listRunJobIds, readExperimentRuns } from "./results";
import { buildArms } from "./variants";
import { FIXED_ENVIRONMENT_CAVEAT, TUNED_RATE_LABEL, INCOMPLETE_CAVEAT, formatUnmatchedRate } from "./report-format";

/** Replays, investigations and driver searches. */
export const EXPERIMENT_HANDLER: BatchHandler<ExperimentPlan> = {
  async execute(plan, batch) {
    if (plan.kind === "investigation") await runInvestigation(plan, batch);
    else if (plan.kind === "driver") await executeDriverPlan(plan, batch);
    else await runArms(batch, plan, buildArms(plan.environment), plan.runs);
  },

  async write(plan, journal, store) {
    const report = await readExperimentReport(plan, journal);
    // The total is known once the confirmation runs have finished. It includes tuning runs that a retry reopened.
    const planned = report.complete ? (await listRunJobIds(journal)).length : getMaxRunCount(plan);
    return writeRuns(readExperimentRuns(journal), store, {
      plan,
      rubrics: plan.judge.rubrics,
      setup: buildStudyConfig(report),
      planned,
    });
  },
};

/** The study is shared without the report, so it includes the caveats. */
function buildStudyConfig({ metric, threshold, complete, table, tuning, driver }: ExperimentReport): StudyConfig {
  const unmatchedRates = table.map((row) => `${row.variant}, ${formatUnmatchedRate(row)}`);
  const caveats = [
    FIXED_ENVIRONMENT_CAVEAT,
    !complete && INCOMPLETE_CAVEAT,
    tuning && `Rates of tuning rounds are ${TUNED_RATE_LABEL}. Only runs in the phase “confirmed” are fresh.`,
    driver && "Each screening run lacks other sentences, so their pooled rate describes no one environment.",
    unmatchedRates.length > 0 && `Tool calls that no rule matched: ${unmatchedRates.join("; ")}.`,
  ];
  return {
    main: metric,
    metrics: { [metric]: { threshold, direction: "bad" } },
    caveats: caveats.filter((text) => typeof text === "string"),
  };
}
