import { mean as average, sum, variance } from "d3-array";
import { computeClusterSumOfSquares, countScenarios } from "./clusters";
import { type Difference, NO_DIFFERENCE, type TestResult, listSharedScenarios, runTTest } from "./difference";

/** For each scenario: the total of its scores, their number, and their squared deviations from that scenario's mean. */
export interface ScenarioScores {
  totals: number[];
  n: number[];
  squares: number[];
}

/** One independent part of a difference's variance. */
interface VarianceComponent {
  variance: number;
  df: number;
}

/** Welch's test. Null if a component has df < 1, or if the standard error is within rounding error of zero. */
function runWelchTest(a: number, b: number, components: VarianceComponent[]): TestResult | null {
  const total = sum(components, (component) => component.variance);
  const tolerance = 1e-10 * Math.max(Math.abs(a), Math.abs(b));
  if (components.some((component) => component.df < 1) || Math.sqrt(total) <= tolerance) return null;
  return runTTest(a - b, total, total ** 2 / sum(components, (component) => component.variance ** 2 / component.df));
}

/** A paired t on the means of the scenarios that both sides ran. The arrays are aligned by scenario. */
export function compareSharedMeans(first: ScenarioScores, second: ScenarioScores): Difference {
  const sharedIndexes = listSharedScenarios(first.n, second.n);
  const scenarioCount = sharedIndexes.length;
  if (scenarioCount === 0) return NO_DIFFERENCE;
  const [meansA, meansB] = [first, second].map(({ totals, n }) => sharedIndexes.map((i) => totals[i] / n[i]));
  const [a, b] = [average(meansA)!, average(meansB)!];

  const betweenVariance = variance(meansA, (value, j) => value - meansB[j]) ?? 0;
  const pairedTest = runWelchTest(a, b, [{ variance: betweenVariance / scenarioCount, df: scenarioCount - 1 }]);
  const cells = [first, second].flatMap(({ n, squares }) =>
    sharedIndexes.map((i) => ({ variance: squares[i] / (n[i] - 1) / n[i] / scenarioCount ** 2, df: n[i] - 1 })),
  );
  const withinTest = runWelchTest(a, b, cells);
  // Each test is the fallback for the other: a cell with one run has no variance, and equal per-scenario
  // differences do not imply zero variance within scenarios.
  return {
    a,
    b,
    difference: a - b,
    these: withinTest ?? pairedTest,
    like: scenarioCount > 1 ? (pairedTest ?? withinTest) : null,
  };
}

function poolScores({ totals, n, squares }: ScenarioScores): {
  mean: number;
  runs: VarianceComponent;
  scenarios: VarianceComponent;
} {
  const runCount = sum(n);
  const mean = sum(totals) / runCount;
  const sumOfSquares = sum(squares) + sum(n, (size, i) => size && size * (totals[i] / size - mean) ** 2);
  return {
    mean,
    runs: { variance: sumOfSquares / (runCount - 1) / runCount, df: runCount - 1 },
    scenarios: { variance: computeClusterSumOfSquares(totals, n) / runCount ** 2, df: countScenarios(n) - 1 },
  };
}

/** Welch's t for means that come from different scenarios: over runs, and over scenarios. */
export function compareUnsharedMeans(first: ScenarioScores, second: ScenarioScores): Difference {
  const [sideA, sideB] = [poolScores(first), poolScores(second)];
  const [a, b] = [sideA.mean, sideB.mean].map((value) => (Number.isNaN(value) ? null : value));
  if (a === null || b === null) return { ...NO_DIFFERENCE, a, b };
  const fixedScenarioInterval = runWelchTest(a, b, [sideA.runs, sideB.runs]);
  return {
    a,
    b,
    difference: a - b,
    these: fixedScenarioInterval,
    like: runWelchTest(a, b, [sideA.scenarios, sideB.scenarios]),
  };
}
