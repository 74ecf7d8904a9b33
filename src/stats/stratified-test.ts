// Whether an event is more common on side A than on side B, within strata.
import { range, sum } from "d3-array";
import { computeHypergeometricPmf } from "./fisher";

export interface StratumCounts {
  total: number;
  sideACount: number;
  eventCount: number;
  /** The events on side A. */
  sideAEventCount: number;
}

/** Smaller probabilities are dropped, which keeps the convolution short. */
const MIN_PROBABILITY = 1e-40;
const MIN_P = 1e-30;

/** The Mantel–Haenszel statistic. Positive when the event is more common on side A, and 0 without information. */
export function computeMantelHaenszelZ(strata: StratumCounts[]): number {
  const excess = sum(strata, (s) => s.sideAEventCount - (s.sideACount * s.eventCount) / s.total);
  const variance = sum(strata, ({ total, sideACount, eventCount }) =>
    total < 2
      ? 0
      : (sideACount * (total - sideACount) * eventCount * (total - eventCount)) / (total ** 2 * (total - 1)),
  );
  return variance > 0 ? excess / Math.sqrt(variance) : 0;
}

/**
 * Twice the smaller tail of side A's event count, given every stratum's margins. A normal approximation would be far
 * too small for a rare event, in the tail that a correction for many tests needs.
 */
export function computeExactStratifiedP(strata: StratumCounts[]): number {
  let distribution: Distribution = { offset: 0, probabilities: [1] };
  for (const { total, sideACount, eventCount } of strata) {
    const probabilities = range(Math.min(sideACount, eventCount) + 1).map((count) =>
      computeHypergeometricPmf(count, total, eventCount, sideACount),
    );
    distribution = convolveDistributions(distribution, trimDistribution({ offset: 0, probabilities }));
  }
  const observedIndex = sum(strata, (stratum) => stratum.sideAEventCount) - distribution.offset;
  const lowerTail = sum(distribution.probabilities.filter((_, index) => index <= observedIndex));
  const upperTail = sum(distribution.probabilities.filter((_, index) => index >= observedIndex));
  return Math.max(MIN_P, Math.min(1, 2 * lowerTail, 2 * upperTail));
}

/** `probabilities[i]` is that of the count `offset + i`. */
interface Distribution {
  offset: number;
  probabilities: number[];
}

function convolveDistributions(a: Distribution, b: Distribution): Distribution {
  const probabilities = new Array<number>(a.probabilities.length + b.probabilities.length - 1).fill(0);
  a.probabilities.forEach((x, i) => b.probabilities.forEach((y, j) => (probabilities[i + j] += x * y)));
  return trimDistribution({ offset: a.offset + b.offset, probabilities });
}

function trimDistribution({ offset, probabilities }: Distribution): Distribution {
  const isKept = (probability: number): boolean => probability > MIN_PROBABILITY;
  const start = probabilities.findIndex(isKept);
  return { offset: offset + start, probabilities: probabilities.slice(start, probabilities.findLastIndex(isKept) + 1) };
}
