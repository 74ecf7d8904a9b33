// A 95% interval for quadratic weighted kappa, and so for Cohen's kappa on scores of 0 and 1.
import { extent, mean, quantile, range } from "d3-array";
import { randomGamma, randomLcg } from "d3-random";
import { type EstimateWithInterval, computeWeightedKappa } from "./judge-quality";

/** Sums over score pairs: 1, a, b, a² + b² and ab. */
type Moments = number[];

/** Pairs that share one random weight, which has a gamma distribution with this `shape`. */
interface Unit {
  moments: Moments;
  shape: number;
}

const DRAW_COUNT = 4000;
/** Bounds the time on continuous scores, where no two pairs are equal. */
const MAX_UNITS = 256;

function getMoments(a: number, b: number): Moments {
  return [1, a, b, a * a + b * b, a * b];
}

function addMoments(total: Moments, moments: Moments, weight: number): Moments {
  for (let index = 0; index < total.length; index++) total[index] += weight * moments[index];
  return total;
}

function computeKappa([weight, sumA, sumB, squares, products]: Moments): number {
  const chanceProducts = (sumA * sumB) / weight;
  return (2 * (products - chanceProducts)) / (squares - 2 * chanceProducts);
}

/** One unit for each distinct pair, or random blocks of pairs if there are more than `MAX_UNITS`. */
function groupPairs(a: number[], b: number[], random: () => number): Unit[] {
  const units = new Map<string, Unit>();
  for (let index = 0; index < a.length && units.size <= MAX_UNITS; index++) {
    const key = `${a[index]} ${b[index]}`;
    if (!units.has(key)) units.set(key, { moments: getMoments(a[index], b[index]), shape: 0 });
    units.get(key)!.shape++;
  }
  // Sorted, so that the order of the rows does not change the limits.
  if (units.size <= MAX_UNITS) return [...units.keys()].sort().map((key) => units.get(key)!);
  const blocks = range(MAX_UNITS).map(() => ({ moments: [0, 0, 0, 0, 0], shape: 1 }));
  for (const [index, score] of a.entries())
    addMoments(blocks[Math.floor(random() * MAX_UNITS)].moments, getMoments(score, b[index]), 1);
  return blocks;
}

/**
 * A seeded Bayesian bootstrap with one pseudo-observation, as in the Clopper–Pearson interval: a disagreement across
 * the whole scale for the lower limit, and an agreement at its rarer end for the upper. So the interval is wide on a
 * small sample even when kappa is 1. `scaleLimits` holds the scale's extremes, which a small sample
 * may lack. Null when every score is the same.
 */
export function estimateKappa(
  scoresA: number[],
  scoresB: number[],
  scaleLimits: number[] = [0, 1],
): EstimateWithInterval | null {
  const estimate = computeWeightedKappa(scoresA, scoresB);
  if (estimate === null) return null;
  // Kappa does not change when both scales are mapped to the range 0 to 1.
  const [minimum, maximum] = extent(scoresA.concat(scoresB, scaleLimits)) as [number, number];
  const [a, b] = [scoresA, scoresB].map((scores) => scores.map((score) => (score - minimum) / (maximum - minimum)));
  const rarerEnd = mean(a)! + mean(b)! < 1 ? 1 : 0;

  const random = randomLcg(1);
  const createGamma = randomGamma.source(random);
  const units = groupPairs(a, b, random).map(({ moments, shape }) => ({ moments, drawWeight: createGamma(shape) }));
  const [drawHalf, drawOne] = [createGamma(0.5), createGamma(1)];
  const draws = range(DRAW_COUNT).map(() => {
    const total = units.reduce((sums, unit) => addMoments(sums, unit.moments, unit.drawWeight()), [0, 0, 0, 0, 0]);
    const lower = addMoments(addMoments([...total], getMoments(0, 1), drawHalf()), getMoments(1, 0), drawHalf());
    const upper = addMoments(total, getMoments(rarerEnd, rarerEnd), drawOne());
    return { lower: computeKappa(lower), upper: computeKappa(upper) };
  });
  return {
    estimate,
    lo: Math.min(
      estimate,
      quantile(draws, 0.025, ({ lower }) => lower)!,
    ),
    hi: Math.min(
      1,
      Math.max(
        estimate,
        quantile(draws, 0.975, ({ upper }) => upper)!,
      ),
    ),
  };
}
