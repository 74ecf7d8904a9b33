// The Bayesian model of screening: few passages have an effect, and removing one multiplies the rate above a floor.
// Effects are on a log2 grid, so a run's likelihood is a table lookup and sampling takes milliseconds.
import { bisectRight, range } from "d3-array";

export interface ScreeningObservation {
  /** The indexes of the passages removed in this run. */
  dropped: number[];
  flagged: boolean;
}

/** One draw of the model parameters. */
export interface PosteriorSample {
  /** For each passage, how many times its removal halves the rate. Negative when removal raises it. */
  log2Effects: number[];
  /** Two redundant passages: only removing both has an effect. */
  pair: [number, number] | null;
  /** The rate for each total log2 effect, starting at `-MAX_TOTAL_LOG2_EFFECT`. */
  curve: number[];
}

/** A log2 effect large enough to reduce any rate to its floor. */
const FULL_LOG2_EFFECT = 6;
const MAX_TOTAL_LOG2_EFFECT = 8;
const LOG2_EFFECT_GRID = [FULL_LOG2_EFFECT, 2, 1, -2, -4];
const EFFECT_PRIOR_WEIGHTS = [0.5, 0.17, 0.13, 0.12, 0.08];
/** Priors: the expected number of causal passages, and the probability of a redundant pair. */
const EXPECTED_CAUSAL_COUNT = 1.5;
const PAIR_PRIOR_PROBABILITY = 0.2;

const BASE_RATE_GRID = [0.02, 0.04, 0.07, 0.11, 0.16, 0.22, 0.3, 0.4, 0.5, 0.62, 0.75, 0.87, 0.96];
const FLOOR_FRACTIONS = [0.01, 0.05, 0.15, 0.35];
const RATE_CURVES = BASE_RATE_GRID.flatMap((baseRate) =>
  FLOOR_FRACTIONS.map((floorFraction) =>
    range(-MAX_TOTAL_LOG2_EFFECT, MAX_TOTAL_LOG2_EFFECT + 1).map((total) =>
      Math.min(0.97, baseRate * (floorFraction + (1 - floorFraction) * 2 ** -total)),
    ),
  ),
);
const LOG_LIKELIHOODS = RATE_CURVES.map((curve) =>
  Float64Array.from(curve.flatMap((p) => [Math.log(1 - p), Math.log(p)])),
);

const CHAIN_COUNT = 6;
const BURN_IN_SWEEPS = 8;

function toCurveIndex(total: number): number {
  return total > MAX_TOTAL_LOG2_EFFECT
    ? 2 * MAX_TOTAL_LOG2_EFFECT
    : total < -MAX_TOTAL_LOG2_EFFECT
      ? 0
      : total + MAX_TOTAL_LOG2_EFFECT;
}

/** The sample's flag rate when the passages marked in `dropped` are removed. */
export function computeFlagRate(
  { log2Effects, pair, curve }: PosteriorSample,
  activeIndexes: number[],
  dropped: boolean[],
): number {
  let total = pair && dropped[pair[0]] && dropped[pair[1]] ? FULL_LOG2_EFFECT : 0;
  for (const i of activeIndexes) if (dropped[i]) total += log2Effects[i];
  return curve[toCurveIndex(total)];
}

/** Draws an index, and overwrites the weights. Plain loops, since most of a search's time is spent here. */
function sampleIndex(logWeights: Float64Array, random: () => number): number {
  let [maxLogWeight, total] = [-Infinity, 0];
  for (let i = 0; i < logWeights.length; i++) if (logWeights[i] > maxLogWeight) maxLogWeight = logWeights[i];
  for (let i = 0; i < logWeights.length; i++) {
    logWeights[i] = total += logWeights[i] < maxLogWeight - 20 ? 0 : Math.exp(logWeights[i] - maxLogWeight);
  }
  return bisectRight(logWeights, random() * total);
}

/** Draws from the posterior, by Gibbs sampling in several chains. */
export function samplePosterior(
  passageCount: number,
  runs: ScreeningObservation[],
  sampleCount: number,
  random: () => number,
): PosteriorSample[] {
  const runsByDroppedPassage = range(passageCount).map((): number[] => []);
  for (const [run, { dropped }] of runs.entries()) for (const i of dropped) runsByDroppedPassage[i].push(run);
  const flags = Uint8Array.from(runs, ({ flagged }) => Number(flagged));
  const causalProbability = Math.min(0.3, EXPECTED_CAUSAL_COUNT / passageCount);
  const effectValues = [0, ...LOG2_EFFECT_GRID];
  const logPriors = [1 - causalProbability, ...EFFECT_PRIOR_WEIGHTS.map((weight) => weight * causalProbability)].map(
    Math.log,
  );
  const effectWeights = new Float64Array(effectValues.length);
  const pairs = range(passageCount).flatMap((a) => range(a).map((b): [number, number] => [b, a]));

  return range(CHAIN_COUNT).flatMap(() => {
    const log2Effects = range(passageCount).map(() => 0);
    const totals = new Int32Array(runs.length);
    let [pair, curve] = [null as PosteriorSample["pair"], 0];
    const getLogLikelihood = (run: number, delta: number): number =>
      LOG_LIKELIHOODS[curve][2 * toCurveIndex(totals[run] + delta) + flags[run]];

    function sampleCurve(): void {
      const counts = new Float64Array(LOG_LIKELIHOODS[0].length);
      for (let run = 0; run < runs.length; run++) counts[2 * toCurveIndex(totals[run]) + flags[run]]++;
      const weights = new Float64Array(RATE_CURVES.length);
      for (let i = 0; i < counts.length; i++) {
        if (counts[i]) for (let k = 0; k < weights.length; k++) weights[k] += LOG_LIKELIHOODS[k][i] * counts[i];
      }
      curve = sampleIndex(weights, random);
    }

    function sampleEffect(i: number): void {
      effectWeights.set(logPriors);
      for (const run of runsByDroppedPassage[i]) {
        for (let k = 0; k < effectValues.length; k++)
          effectWeights[k] += getLogLikelihood(run, effectValues[k] - log2Effects[i]);
      }
      const change = effectValues[sampleIndex(effectWeights, random)] - log2Effects[i];
      log2Effects[i] += change;
      if (change) for (const run of runsByDroppedPassage[i]) totals[run] += change;
    }

    function addPairEffect(delta: number): void {
      for (const run of pair ? runsByDroppedPassage[pair[0]] : [])
        if (runs[run].dropped.includes(pair![1])) totals[run] += delta;
    }

    function samplePair(): void {
      addPairEffect(-FULL_LOG2_EFFECT);
      // The index after the last pair means no pair.
      const weights = new Float64Array(pairs.length + 1).fill(Math.log(PAIR_PRIOR_PROBABILITY / pairs.length));
      weights[pairs.length] = Math.log(1 - PAIR_PRIOR_PROBABILITY);
      for (const [run, { dropped }] of runs.entries()) {
        const gain = getLogLikelihood(run, FULL_LOG2_EFFECT) - getLogLikelihood(run, 0);
        for (let a = 1; a < dropped.length; a++) {
          const row = (dropped[a] * (dropped[a] - 1)) / 2;
          for (let b = 0; b < a; b++) weights[row + dropped[b]] += gain;
        }
      }
      pair = pairs[sampleIndex(weights, random)] ?? null;
      addPairEffect(FULL_LOG2_EFFECT);
    }

    const samples: PosteriorSample[] = [];
    for (let sweep = -BURN_IN_SWEEPS; sweep < sampleCount / CHAIN_COUNT; sweep++) {
      sampleCurve();
      if (sweep % 2 === 0) samplePair();
      const startIndex = Math.floor(random() * passageCount);
      for (let step = 0; step < passageCount; step++) sampleEffect((startIndex + step) % passageCount);
      if (sweep >= 0) samples.push({ log2Effects: [...log2Effects], pair, curve: RATE_CURVES[curve] });
    }
    return samples;
  });
}
