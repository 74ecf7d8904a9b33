// How often the interval for kappa covers the true value, on seeded samples.
import { range } from "d3-array";
import { randomLcg, randomNormal } from "d3-random";
import { computeWeightedKappa } from "../../src/stats/judge-quality";
import { estimateKappa } from "../../src/stats/kappa-interval";

/** Two judges with flag rates `rateA` and `rateB`, and agreement `kappa`. */
export function createVerdictModel(rateA, rateB, kappa) {
  const bothFlagRate = rateA * rateB + (kappa * (rateA + rateB - 2 * rateA * rateB)) / 2;
  const drawPair = (random) => {
    const value = random();
    return value < bothFlagRate
      ? [1, 1]
      : value < rateA
        ? [1, 0]
        : value < rateA + rateB - bothFlagRate
          ? [0, 1]
          : [0, 0];
  };
  return { kappa, drawPair, isBinary: true };
}

/** Scores from 1 to 10 that are mostly low, with independent noise and a second judge who is `bias` points lower. */
export function createScoreModel(noise, bias, isRounded = true) {
  const drawPair = (random) => {
    const [trueScore, drawNoise] = [1 + 9 * random() ** 4, randomNormal.source(random)(0, noise)];
    const scores = [trueScore + drawNoise(), trueScore + drawNoise() - bias];
    return isRounded ? scores.map((score) => Math.min(10, Math.max(1, Math.round(score)))) : scores;
  };
  return { kappa: computeWeightedKappa(...drawScores(drawPair, 100_000, randomLcg(2))), drawPair, isBinary: false };
}

function drawScores(drawPair, sampleSize, random) {
  const pairs = range(sampleSize).map(() => drawPair(random));
  return [pairs.map(([a]) => a), pairs.map(([, b]) => b)];
}

const intervalCache = new Map();

/** Returns the coverage among the samples on which kappa is defined. */
export function measureCoverage({ kappa, drawPair, isBinary }, sampleSize, trialCount) {
  const random = randomLcg(sampleSize);
  const intervals = range(trialCount).flatMap(() => {
    const [a, b] = drawScores(drawPair, sampleSize, random);
    if (!isBinary) return estimateKappa(a, b, [1, 10]) ?? [];
    const cellCounts = String(range(4).map((cell) => a.filter((score, index) => 2 * score + b[index] === cell).length));
    if (!intervalCache.has(cellCounts)) intervalCache.set(cellCounts, estimateKappa(a, b));
    return intervalCache.get(cellCounts) ?? [];
  });
  return intervals.filter(({ lo, hi }) => lo <= kappa + 1e-9 && kappa - 1e-9 <= hi).length / intervals.length;
}
