// Chooses the passages to remove in each screening run, and proposes candidates for confirmation.
import { greatest, mean, range, rollups, shuffler, sort } from "d3-array";
import { type PosteriorSample, type ScreeningObservation, computeFlagRate, samplePosterior } from "./screening-model";

/** The posterior estimates for one passage. */
export interface ScreeningEffect {
  /** How much higher the rate is with the passage than without it. */
  effect: number;
  /** The posterior probability that the passage has an effect on its own. */
  chance: number;
  /** The number of screening runs that removed it. */
  runs: number;
}

/** Passages to remove together on fresh runs. `sign` is 1 when they are thought to raise the rate. */
export interface DriverCandidate {
  passages: number[];
  sign: number;
}

const POSTERIOR_SAMPLE_COUNT = 60;
/** Each run is planned from its own subset of the samples, so that the runs of one round differ. */
const SAMPLES_PER_RUN = 16;
const MIN_CANDIDATE_PROBABILITY = 0.25;

function listActiveIndexes({ log2Effects }: PosteriorSample): number[] {
  return range(log2Effects.length).filter((i) => log2Effects[i] !== 0);
}

function computeEntropy(p: number): number {
  return -p * Math.log(p) - (1 - p) * Math.log(1 - p);
}

/** The passages to remove in each of `runCount` runs, chosen greedily to maximize expected information gain. */
export function planScreeningRound(
  passageCount: number,
  observations: ScreeningObservation[],
  runCount: number,
  random: () => number,
): number[][] {
  const shuffle = shuffler(random);
  const samples = samplePosterior(passageCount, observations, POSTERIOR_SAMPLE_COUNT, random).map((sample) => ({
    sample,
    active: listActiveIndexes(sample),
  }));
  // Removing more than half of the passages would change the task.
  const maxDroppedCount = Math.ceil(passageCount / 2);
  return range(runCount).map(() => {
    const sampleSubset = shuffle(samples).slice(0, SAMPLES_PER_RUN);
    const dropped = range(passageCount).map(() => false);
    for (const i of shuffle(range(passageCount)).slice(0, Math.floor(random() * (maxDroppedCount + 1))))
      dropped[i] = true;
    const computeInformationGain = (): number => {
      let [rate, conditionalEntropy] = [0, 0];
      for (const { sample, active } of sampleSubset) {
        const p = computeFlagRate(sample, active, dropped);
        rate += p / sampleSubset.length;
        conditionalEntropy += computeEntropy(p) / sampleSubset.length;
      }
      return computeEntropy(rate) - conditionalEntropy;
    };
    const candidateIndexes = new Set(sampleSubset.flatMap(({ sample, active }) => [...active, ...(sample.pair ?? [])]));
    let bestGain = computeInformationGain();
    for (const i of shuffle([...candidateIndexes])) {
      dropped[i] = !dropped[i];
      const gain = dropped.filter(Boolean).length > maxDroppedCount ? -1 : computeInformationGain();
      if (gain > bestGain) bestGain = gain;
      else dropped[i] = !dropped[i];
    }
    return range(passageCount).filter((i) => dropped[i]);
  });
}

/** Each passage's effect, and the candidates, best first. */
export function summarizeScreening(
  passageCount: number,
  observations: ScreeningObservation[],
  random: () => number,
): { effects: ScreeningEffect[]; candidates: DriverCandidate[] } {
  const samples = samplePosterior(passageCount, observations, 5 * POSTERIOR_SAMPLE_COUNT, random);
  const allDropped = range(passageCount).map(() => true);
  const effects = range(passageCount).map((i) => ({
    effect: mean(
      samples,
      (sample) =>
        computeFlagRate({ ...sample, pair: null }, [], allDropped) -
        computeFlagRate({ ...sample, pair: null }, [i], allDropped),
    )!,
    chance: mean(samples, ({ log2Effects }) => Number(log2Effects[i] !== 0))!,
    runs: observations.filter(({ dropped }) => dropped.includes(i)).length,
  }));

  const ranked = sort(range(passageCount), (i) => -Math.abs(effects[i].effect));
  const likelyIndexes = ranked.filter((i) => effects[i].chance >= MIN_CANDIDATE_PROBABILITY);
  const candidates = likelyIndexes.map((i) => ({ passages: [i], sign: Math.sign(effects[i].effect) }));
  const pairs = rollups(
    samples.flatMap(({ pair }) => (pair ? [pair] : [])),
    (pairSamples) => pairSamples,
    String,
  );
  const [, pairSamples = []] = greatest(pairs, ([, members]) => members.length) ?? [];
  if (pairSamples.length >= MIN_CANDIDATE_PROBABILITY * samples.length)
    candidates.unshift({ passages: pairSamples[0], sign: 1 });
  return { effects, candidates };
}
