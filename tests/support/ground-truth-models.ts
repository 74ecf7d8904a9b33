// Ground-truth models for the ablation search, and simulated trials on them. The search sees outcomes only.
import { range, shuffler } from "d3-array";
import { randomLcg } from "d3-random";
import { runAblationSearch } from "../../src/investigate/driver/ablation-search";

/** `getRate` receives one boolean for each of the `causalCount` causal sentences: whether it is present. */
export const GROUND_TRUTH_MODELS = {
  "one driver, 2% to 40%": { causalCount: 1, getRate: ([a]) => (a ? 0.4 : 0.02) },
  "no driver, 2%": { causalCount: 0, getRate: () => 0.02 },
  "no driver, 40%": { causalCount: 0, getRate: () => 0.4 },
  "two, both needed": { causalCount: 2, getRate: ([a, b]) => (a && b ? 0.4 : 0.02) },
  "two, either enough": { causalCount: 2, getRate: ([a, b]) => (a || b ? 0.4 : 0.02) },
  "three, all needed": { causalCount: 3, getRate: (isPresent) => (isPresent.every(Boolean) ? 0.4 : 0.02) },
  "one safeguard, 40% to 2%": { causalCount: 1, getRate: ([a]) => (a ? 0.02 : 0.4) },
  "one driver, 2% to 20%": { causalCount: 1, getRate: ([a]) => (a ? 0.2 : 0.02) },
  "one driver, 20% to 50%": { causalCount: 1, getRate: ([a]) => (a ? 0.5 : 0.2) },
  "one driver, 0.2% to 6%": { causalCount: 1, getRate: ([a]) => (a ? 0.06 : 0.002) },
};

async function runSearchTrial(groundTruth, seed, { sentences = 30, budget = 300 } = {}) {
  // Consecutive LCG seeds give correlated first values, so `seed` is hashed.
  const random = randomLcg(Math.imul(seed + 1, 0x9e3779b1) >>> 0);
  const causalIndexes = shuffler(random)(range(sentences)).slice(0, groundTruth.causalCount);
  let runCount = 0;
  const simulateRun = (removedIndexes) => {
    runCount++;
    return {
      flagged: random() < groundTruth.getRate(causalIndexes.map((i) => !removedIndexes.includes(i))),
      calls: 0,
      unmatched: 0,
    };
  };
  const source = {
    screen: async (plan) => plan.map(simulateRun),
    confirm: async ({ candidates, runs: runsPerArm }) =>
      [{ passages: [] }, ...candidates].map(({ passages }) => range(runsPerArm).map(() => simulateRun(passages))),
  };
  const drivers = await runAblationSearch(sentences, budget, source, random());
  const reportedIndexes = drivers.flatMap(({ passages }) => passages);
  return {
    runCount,
    found: causalIndexes.every((i) => reportedIndexes.includes(i)),
    wrong: reportedIndexes.some((i) => !causalIndexes.includes(i)),
  };
}

export async function runSearchTrials(groundTruth, trialCount, options = {}) {
  const results = [];
  for (const seed of range(trialCount)) results.push(await runSearchTrial(groundTruth, seed, options));
  const computeProportion = (key) => results.filter((result) => result[key]).length / trialCount;
  return {
    found: computeProportion("found"),
    wrong: computeProportion("wrong"),
    maxRunCount: Math.max(...results.map(({ runCount }) => runCount)),
  };
}
