import { range } from "d3-array";
import { randomLcg } from "d3-random";
import { type TrialOutcome, type ArmResult, compareArms } from "../outcomes";
import { type DriverCandidate, type ScreeningEffect, summarizeScreening, planScreeningRound } from "./screening";
import type { ScreeningObservation } from "./screening-model";

/** Executes the runs of a search. Each entry of `dropped` lists the indexes of the passages to remove, ascending. */
export interface AblationRunner {
  /** One run for each entry. */
  screen(dropped: number[][]): Promise<TrialOutcome[]>;
  /** Fresh, interleaved runs of the baseline and then of each candidate. */
  confirm(shortlist: Shortlist): Promise<TrialOutcome[][]>;
}

/** The result of screening. */
export interface Shortlist {
  /** The largest were selected for being large, so they are likely overstated. */
  effects: ScreeningEffect[];
  candidates: DriverCandidate[];
  /** Confirmation runs per arm. Zero if there is no candidate. */
  runs: number;
}

export const MIN_DRIVER_RUNS = 60;
const SCREENING_FRACTION = 0.55;
const SCREENING_ROUND_COUNT = 8;
/** With fewer runs per arm, even a large effect would not be confirmed. */
const MIN_RUNS_PER_ARM = 25;

/**
 * Returns the confirmed drivers, using at most `budget` runs. A candidate is confirmed only by Fisher's test with
 * Holm's correction, on a number of new runs fixed in advance, so the probability of any false driver is at most 5%.
 */
export async function runAblationSearch(
  passageCount: number,
  budget: number,
  runner: AblationRunner,
  seed: number,
): Promise<DriverCandidate[]> {
  const random = randomLcg(seed);
  const screeningBudget = Math.floor(budget * SCREENING_FRACTION);
  const observations: ScreeningObservation[] = [];
  let screenedCount = 0;
  for (const round of range(SCREENING_ROUND_COUNT)) {
    const ablations = planScreeningRound(
      passageCount,
      observations,
      Math.floor((screeningBudget * (round + 1)) / SCREENING_ROUND_COUNT) - screenedCount,
      random,
    );
    const outcomes = await runner.screen(ablations);
    screenedCount += outcomes.length;
    observations.push(
      ...outcomes.flatMap(({ flagged }, i) => (flagged === null ? [] : [{ dropped: ablations[i], flagged }])),
    );
  }

  const { effects, candidates } = summarizeScreening(passageCount, observations, random);
  const remainingBudget = budget - screeningBudget;
  const selectedCandidates = candidates.slice(0, Math.max(1, Math.floor(remainingBudget / MIN_RUNS_PER_ARM) - 1));
  const runsPerArm = selectedCandidates.length > 0 ? Math.floor(remainingBudget / (selectedCandidates.length + 1)) : 0;
  const arms = await runner.confirm({ effects, candidates: selectedCandidates, runs: runsPerArm });
  const [, ...rows] = compareArms(arms.map((outcomes) => ({ name: "", outcomes })));
  return selectedCandidates.filter((candidate, i) => isConfirmed(candidate, rows[i]));
}

/** The difference must be significant, and in the direction that screening predicted. */
export function isConfirmed({ sign }: DriverCandidate, { contrast }: ArmResult): boolean {
  return contrast?.verdict === (sign > 0 ? "lower" : "higher");
}

export function formatArmName({ passages }: DriverCandidate): string {
  return `without passage ${passages.map((i) => i + 1).join(" and ")}`;
}
