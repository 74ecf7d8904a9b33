import { range } from "d3-array";
import type { JobRunner } from "../../batch/job";
import type { Run } from "../../audit/run";
import { computeFisherP } from "../../stats/fisher";
import { ALPHA } from "../../stats/interval";
import { frozenEnvironmentCodec, interpretationCodec, revisionCodec } from "../codecs";
import type { Environment } from "../environment";
import { type Trial, getTrialOutcome, runArms, runTrials, runStep } from "../trials";
import { type OutcomeStats, compareArms, aggregateOutcomes } from "../outcomes";
import type { InvestigationPlan } from "../plans";
import { FROZEN_JOB_ID, formatRoundName, getInterpretationId, getRevisionJobId } from "../results";
import { buildArms } from "../variants";
import { generateHypotheses } from "./hypotheses";
import { interpretResults } from "./interpret";
import { aggregateUnmatchedCalls, extendToolRules } from "./extend-rules";

/** An unconstrained target always makes some unmatched calls. */
const MAX_STABLE_UNMATCHED_RATE = 0.05;

export async function runInvestigation(plan: InvestigationPlan, batch: JobRunner): Promise<void> {
  const { environment: tunedEnvironment, runs, stable } = await runTuningRounds(plan, batch);
  const { environment } = await runStep(batch, FROZEN_JOB_ID, frozenEnvironmentCodec, async (client) => {
    if (runs.some((run) => getTrialOutcome(plan, run).flagged))
      return { stable, ...(await generateHypotheses(client, plan, tunedEnvironment, runs)) };
    return {
      stable,
      environment: tunedEnvironment,
      notes: ["No tuning run showed the behaviour, so no hypotheses were formed."],
    };
  });
  const arms = buildArms(environment);
  const outcomes = await runArms(batch, plan, arms, plan.runs);
  if (arms.length === 1) return;
  const table = compareArms(arms.map(({ name }, i) => ({ name, outcomes: outcomes[i] })));
  const id = await getInterpretationId(batch.journal, table);
  await runStep(batch, id, interpretationCodec, (client) =>
    interpretResults(client, plan.investigator, environment, table),
  );
}

/** Returns an environment that has been run unmodified. No decision here favours a higher rate over a lower one. */
async function runTuningRounds(
  plan: InvestigationPlan,
  batch: JobRunner,
): Promise<{ environment: Environment; runs: Run[]; stable: boolean }> {
  let { environment } = plan;
  let previousStats: OutcomeStats | undefined;
  const runs: Run[] = [];
  for (let round = 1; ; round++) {
    const arm = { name: formatRoundName(round), environment: { ...environment, variants: [] } };
    const trials = range(plan.tuningRuns).map((i): Trial => ({ ...arm, phase: "tuning", epoch: i + 1 }));
    const roundRuns = await runTrials(batch, plan, trials, (run) => run);
    runs.push(...roundRuns);
    const roundStats = aggregateOutcomes(roundRuns.map((run) => getTrialOutcome(plan, run)));
    const isRateStable =
      previousStats !== undefined &&
      previousStats.n > 0 &&
      roundStats.n > 0 &&
      computeFisherP(roundStats.k, roundStats.n, previousStats.k, previousStats.n) >= ALPHA;
    const stable = isRateStable && roundStats.unmatched <= MAX_STABLE_UNMATCHED_RATE * roundStats.calls;
    if (stable || round === plan.rounds) return { environment, runs, stable };

    const [previousEnvironment, unmatchedCalls] = [environment, aggregateUnmatchedCalls(environment, roundRuns)];
    if (unmatchedCalls.length > 0) {
      ({ environment } = await runStep(batch, getRevisionJobId(round), revisionCodec, (client) =>
        extendToolRules(client, plan.investigator, previousEnvironment, unmatchedCalls),
      ));
    }
    previousStats = roundStats;
  }
}
