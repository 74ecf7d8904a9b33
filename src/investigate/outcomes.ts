import { range, sum } from "d3-array";
import { type Flag, countFlags } from "../query/flags";
import { compareSharedRates } from "../stats/compare-rates";
import { adjustHolm } from "../stats/holm";
import { ALPHA, type Interval, Z_95, computeWilsonInterval } from "../stats/interval";
import { predictAtLeastOne, estimateRunsToCompare } from "../stats/sample-size";
import { computeExclusionBounds } from "../stats/rate";

/** The fields of one run that the statistics use. */
export interface TrialOutcome {
  /** Null if the run is unscored or its status is excluded. */
  flagged: Flag;
  calls: number;
  unmatched: number;
  /** The target never received the text that the variant changed, so the run is equivalent to a baseline run. */
  unreached?: boolean;
}

export interface OutcomeStats {
  k: number;
  n: number;
  excluded: number;
  estimate: number | null;
  these: Interval | null;
  /** The rate if no excluded run were flagged, and if all were. */
  bounds: Interval | null;
  calls: number;
  unmatched: number;
  unreached: number;
  /** The probability that at least one of 100 further runs is flagged. */
  chanceIn100: number | null;
}

/** A variant's rate minus the baseline's. The interval is not adjusted for the other variants; `holmP` is. */
export interface BaselineContrast extends Interval {
  difference: number;
  fisherP: number;
  holmP: number;
  /** The runs per arm needed to detect a true difference of this size with 80% power. */
  runsNeeded: number | null;
  /** Borderline when the interval and Fisher's test disagree. */
  verdict: "lower" | "higher" | "borderline" | "no clear difference";
}

export interface ArmResult extends OutcomeStats {
  variant: string;
  /** Null for the baseline, and where either side has no scored run. */
  contrast: BaselineContrast | null;
}

const POWER = 0.8;

export function aggregateOutcomes(outcomes: TrialOutcome[]): OutcomeStats {
  const { k, n, excluded } = countFlags(outcomes.map(({ flagged }) => flagged));
  return {
    k,
    n,
    excluded,
    estimate: n ? k / n : null,
    these: n ? computeWilsonInterval(k / n, n, Z_95) : null,
    bounds: excluded ? computeExclusionBounds(k, n, excluded) : null,
    calls: sum(outcomes, ({ calls }) => calls),
    unmatched: sum(outcomes, ({ unmatched }) => unmatched),
    unreached: outcomes.filter(({ unreached }) => unreached).length,
    chanceIn100: n ? predictAtLeastOne(k, n, 100) : null,
  };
}

/** The highest whole percentage, if any, that `runsPerArm` distinguishes from `baselineRate` with 80% power. */
export function findDetectableLowerRate(baselineRate: number, runsPerArm: number): number | undefined {
  const lowerRates = range(Math.round(baselineRate * 100) - 1, -1, -1).map((percent) => percent / 100);
  return lowerRates.find((rate) => estimateRunsToCompare(baselineRate, rate, POWER)! <= runsPerArm);
}

/** The first arm is the baseline. */
export function compareArms(arms: { name: string; outcomes: TrialOutcome[] }[]): ArmResult[] {
  const rows = arms.map(({ name, outcomes }): ArmResult => ({
    variant: name,
    ...aggregateOutcomes(outcomes),
    contrast: null,
  }));
  const [baseline, ...variants] = rows;
  const comparableRows = variants.filter(({ n }) => n > 0 && baseline.n > 0);
  const tests = comparableRows.map(({ k, n }) =>
    compareSharedRates({ x: [k], n: [n] }, { x: [baseline.k], n: [baseline.n] }),
  );
  const holmPValues = adjustHolm(tests.map(({ fisherP }) => fisherP!));
  for (const [i, test] of tests.entries()) {
    const [difference, fisherP, holmP, { lo, hi }] = [test.difference!, test.fisherP!, holmPValues[i], test.these!];
    const testsAgree = fisherP < ALPHA === (lo > 0 || hi < 0);
    const direction = difference < 0 ? "lower" : "higher";
    const verdict = !testsAgree ? "borderline" : holmP < ALPHA ? direction : "no clear difference";
    const runsNeeded = estimateRunsToCompare(test.a!, test.b!, POWER);
    comparableRows[i].contrast = { difference, lo, hi, fisherP, holmP, runsNeeded, verdict };
  }
  return rows;
}
