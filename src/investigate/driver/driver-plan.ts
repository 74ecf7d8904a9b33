import type { JobRunner } from "../../batch/job";
import { computeSha256 } from "../../util/hash";
import { shortlistCodec } from "../codecs";
import { BASELINE_ARM_NAME } from "../environment";
import { type Trial, getTrialOutcome, runArms, runTrials, runStep } from "../trials";
import type { DriverPlan } from "../plans";
import { SHORTLIST_JOB_ID } from "../results";
import type { Arm } from "../variants";
import { type AblationRunner, type Shortlist, formatArmName, runAblationSearch } from "./ablation-search";
import { removePassages } from "./passages";

export const SCREENING_ARM_NAME = "screening";

export function buildCandidateArms({ environment, passages }: DriverPlan, { candidates }: Shortlist): Arm[] {
  const arms = candidates.map((candidate) => ({
    name: formatArmName(candidate),
    environment: removePassages(
      environment,
      candidate.passages.map((i) => passages[i]),
    ),
  }));
  return [{ name: BASELINE_ARM_NAME, environment }, ...arms];
}

export async function executeDriverPlan(plan: DriverPlan, batch: JobRunner): Promise<void> {
  const { environment, passages, budget } = plan;
  let epoch = 0;
  const runner: AblationRunner = {
    screen(dropped) {
      const trials = dropped.map((passageIndexes): Trial => ({
        name: SCREENING_ARM_NAME,
        phase: "screening",
        epoch: ++epoch,
        environment: removePassages(
          environment,
          passageIndexes.map((i) => passages[i]),
        ),
        metadata: { dropped_passages: passageIndexes.map((i) => i + 1) },
      }));
      return runTrials(batch, plan, trials, (run) => getTrialOutcome(plan, run));
    },
    async confirm(proposed) {
      const shortlist = await runStep(batch, SHORTLIST_JOB_ID, shortlistCodec, async () => proposed);
      return runArms(batch, plan, buildCandidateArms(plan, shortlist), shortlist.runs);
    },
  };
  await runAblationSearch(passages.length, budget, runner, Number.parseInt(computeSha256(plan.seed).slice(0, 8), 16));
}
