// Coverage of adjusted effects on simulated studies: npm run bench -- effects-coverage
import { cross, mean, min } from "d3-array";
import { simulateEffectCoverage } from "../support/effects-coverage";

const STUDY_COUNT = 1000;
const DESIGNS = [
  [5, 20],
  [17, 20],
  [17, 120],
  [60, 10],
];
const TRUTHS = cross([-4, -2.5, -1], [0, 1], [0, 1], [0, 0.7], (intercept, effect, interceptSd, effectSd) => ({
  intercept,
  effect,
  interceptSd,
  effectSd,
}));

const table = {};
for (const [scenarioCount, runCount] of DESIGNS) {
  const results = TRUTHS.map((truth, i) =>
    simulateEffectCoverage({ scenarioCount, runCount, studyCount: STUDY_COUNT, truth, seed: i + 1 }),
  );
  const formatCoverage = (kind) =>
    [mean, min].map((summarize) => (100 * summarize(results, (result) => result[kind])).toFixed(0)).join(" / ");
  table[`${scenarioCount} × ${runCount}`] = { these: formatCoverage("these"), "like these": formatCoverage("like") };
}
console.log(`Coverage in percent over ${TRUTHS.length} truths, ${STUDY_COUNT} studies each: mean / worst`);
console.table(table);
