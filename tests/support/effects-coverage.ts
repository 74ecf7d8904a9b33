// Coverage of the adjusted effect's intervals, on simulated studies with a confounded factor.
import { mean, range } from "d3-array";
import { randomLcg, randomNormal } from "d3-random";
import { fitRegression } from "../../src/stats/regression";

const logistic = (x) => 1 / (1 + Math.exp(-x));
/** The chance of the treatment at each level of the confounder. They mirror each other, so both levels get equal weight. */
const TREATMENT_PROBABILITIES = [0.25, 0.75];

/** Returns the shares of `studyCount` studies whose intervals cover the truth. `truth` is on the log-odds scale. */
export function simulateEffectCoverage({ scenarioCount, runCount, studyCount, truth, seed }) {
  const random = randomLcg(seed);
  const normal = randomNormal.source(random)();
  const drawScenario = () => {
    const intercept = truth.intercept + truth.interceptSd * normal();
    const slope = truth.effect + truth.effectSd * normal();
    const getRate = (treatment, confounder) => logistic(intercept + slope * treatment + confounder);
    return { getRate, effect: mean([0, 1], (confounder) => getRate(1, confounder) - getRate(0, confounder)) };
  };
  const populationEffect = mean(range(20_000), () => drawScenario().effect);

  const results = range(studyCount).map(() => {
    const scenarios = range(scenarioCount).map(drawScenario);
    const [offsets, columns, outcomes] = [[0], [], []];
    for (const { getRate } of scenarios) {
      for (let run = 0; run < runCount; run++) {
        const confounder = run % 2;
        const treatment = Number(random() < TREATMENT_PROBABILITIES[confounder]);
        offsets.push(columns.push(...(treatment ? [0] : []), ...(confounder ? [1] : [])));
        outcomes.push(Number(random() < getRate(treatment, confounder)));
      }
    }
    const design = {
      columnCount: 2,
      offsets: Uint32Array.from(offsets),
      columns: Uint16Array.from(columns),
      outcomes: Float64Array.from(outcomes),
      scenarioOffsets: range(scenarioCount + 1).map((scenario) => scenario * runCount),
    };
    const [{ these, like }] = fitRegression(design, {
      holdsScenarioFixed: true,
      isRate: true,
      isClustered: true,
    }).coefficients;
    const covers = ({ lo, hi }, value) => Number(lo <= value && value <= hi);
    return {
      these: covers(
        these,
        mean(scenarios, ({ effect }) => effect),
      ),
      like: covers(like, populationEffect),
    };
  });
  return { these: mean(results, ({ these }) => these), like: mean(results, ({ like }) => like) };
}
