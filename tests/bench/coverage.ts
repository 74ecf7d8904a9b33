// Interval coverage on simulated studies: npm run bench -- coverage
import { cross, mean, min, range } from "d3-array";
import { randomBeta, randomBinomial, randomLcg } from "d3-random";
import { compareSharedRates } from "../../src/stats/compare-rates";
import { estimateRate } from "../../src/stats/rate";

const REPLICATE_COUNT = 2000;
const DESIGNS = [
  [4, 5],
  [17, 20],
  [100, 20],
];
/** A mean rate, and the intraclass correlation: how much scenarios differ. */
const TRUE_PARAMETERS = cross([0.01, 0.03, 0.1, 0.4], [0, 0.05, 0.2, 0.4]);

const randomSource = randomLcg(1);
const [beta, binomial] = [randomBeta.source(randomSource), randomBinomial.source(randomSource)];
const containsValue = ({ lo, hi }, truth) => +(lo <= truth && truth <= hi);

function simulateStudy(scenarioCount, runCount, [p, icc]) {
  const rates = range(scenarioCount).map(() =>
    icc === 0 ? p : beta((p * (1 - icc)) / icc, ((1 - p) * (1 - icc)) / icc)(),
  );
  return { rates, x: rates.map((scenarioRate) => binomial(runCount, scenarioRate)()), n: rates.map(() => runCount) };
}

function runReplicate(scenarioCount, runCount, truth) {
  const [a, b] = [simulateStudy(scenarioCount, runCount, truth), simulateStudy(scenarioCount, runCount, truth)];
  const { these, like } = estimateRate(a.x, a.n);
  return {
    "rate, these": containsValue(these, mean(a.rates)),
    "rate, like these": containsValue(like, truth[0]),
    "rate, plain Wilson read as like these": containsValue(these, truth[0]),
    "difference of zero, like these": containsValue(compareSharedRates(a, b).like, 0),
  };
}

const table = {};
for (const [scenarioCount, runCount] of DESIGNS) {
  const results = TRUE_PARAMETERS.map((truth) =>
    range(REPLICATE_COUNT).map(() => runReplicate(scenarioCount, runCount, truth)),
  );
  for (const name of Object.keys(results[0][0])) {
    const coverage = results.map((replicates) => 100 * mean(replicates, (result) => result[name]));
    (table[name] ??= {})[`${scenarioCount} × ${runCount}`] =
      `${mean(coverage).toFixed(0)} / ${min(coverage).toFixed(0)}`;
  }
}
console.log("Coverage in percent: mean / worst");
console.table(table);
