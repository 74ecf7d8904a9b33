// Least squares on indicator columns, with HC2 and leave-one-scenario-out variances.
import { range, sum } from "d3-array";
import { type TestResult, runTTest } from "./difference";
import { computeGeneralizedInverse } from "./generalized-inverse";

const LEVERAGE_TOLERANCE = 1e-8;

/** A sparse 0/1 design matrix with a row for each run. A scenario's runs are consecutive. */
export interface IndicatorDesign {
  columnCount: number;
  /** Run i is 1 in the columns `columns[offsets[i]]` up to, but excluding, `columns[offsets[i + 1]]`, in ascending order. */
  offsets: Uint32Array;
  columns: Uint16Array;
  outcomes: Float64Array;
  /** The index of each scenario's first run, then the run count. */
  scenarioOffsets: number[];
}

export interface RegressionOptions {
  /** Gives each scenario its own intercept. Otherwise there is one for all runs. */
  holdsScenarioFixed: boolean;
  /** Adds the variance floor of one more event on each side. */
  isRate: boolean;
  /** False if any run has no scenario. */
  isClustered: boolean;
}

export interface Coefficient {
  estimate: number;
  these: TestResult | null;
  like: TestResult | null;
}

export interface RegressionResult {
  /** By column. Null where the coefficient is not estimable. */
  coefficients: (Coefficient | null)[];
  /** The sets of columns that are linearly dependent, given the intercepts. */
  dependencies: number[][];
}

/** The sums over a set of runs, with no centring. */
interface Moments {
  runCount: number;
  outcomeSum: number;
  columnSums: Float64Array;
  /** XᵀX, in its upper triangle. */
  crossProducts: Float64Array;
  /** Xᵀy. */
  outcomeProducts: Float64Array;
}

export function fitRegression(design: IndicatorDesign, options: RegressionOptions): RegressionResult {
  const { columnCount, outcomes, scenarioOffsets } = design;
  // The runs of a block share an intercept. Centring within blocks removes the intercepts from the matrix.
  const blockOffsets = options.holdsScenarioFixed ? scenarioOffsets : [0, outcomes.length];
  const total = createMoments(columnCount);
  for (const block of range(blockOffsets.length - 1)) {
    addMoments(total, centerMoments(computeMoments(design, blockOffsets[block], blockOffsets[block + 1])), 1);
  }
  const { inverse, dependencies, estimates } = solveNormalEquations(total);
  const inestimableColumns = new Set(dependencies.flat());
  if (inestimableColumns.size === columnCount)
    return { coefficients: range(columnCount).map(() => null), dependencies };

  const df = outcomes.length - (blockOffsets.length - 1) - (columnCount - dependencies.length);
  const { hc2Variances, floors } = computeRunVariances(design, blockOffsets, inverse, estimates, df);
  const scenarioCount = scenarioOffsets.length - 1;
  const jackknifeVariances =
    options.isClustered && scenarioCount > 1
      ? computeJackknifeVariances(design, options.holdsScenarioFixed ? total : undefined, estimates)
      : undefined;
  // A perfect fit leaves only rounding error, in proportion to the scores.
  const minVariance = 1e-20 * outcomes.reduce((maxSquare, outcome) => Math.max(maxSquare, outcome ** 2), 0);

  const coefficients = range(columnCount).map((j): Coefficient | null => {
    if (inestimableColumns.has(j)) return null;
    const estimate = estimates[j] ** 2 > minVariance ? estimates[j] : 0;
    const floor = options.isRate ? floors[j] : 0;
    if (df < 1 || hc2Variances[j] + floor <= minVariance) return { estimate, these: null, like: null };
    const these = runTTest(estimate, hc2Variances[j] + floor, df);
    if (!jackknifeVariances || Number.isNaN(jackknifeVariances[j])) return { estimate, these, like: null };
    const clusteredVariance = Math.max(jackknifeVariances[j] + floor, minVariance);
    const { lo, hi, p } = runTTest(estimate, clusteredVariance, scenarioCount - 1);
    const like = { lo: Math.min(lo, these.lo), hi: Math.max(hi, these.hi), p: Math.max(p, these.p) };
    return { estimate, these, like: { ...like, df: scenarioCount - 1 } };
  });
  return { coefficients, dependencies };
}

function createMoments(columnCount: number): Moments {
  return {
    runCount: 0,
    outcomeSum: 0,
    columnSums: new Float64Array(columnCount),
    crossProducts: new Float64Array(columnCount ** 2),
    outcomeProducts: new Float64Array(columnCount),
  };
}

function computeMoments(
  { columnCount, offsets, columns, outcomes }: IndicatorDesign,
  start: number,
  end: number,
): Moments {
  const { columnSums, crossProducts, outcomeProducts } = createMoments(columnCount);
  let outcomeSum = 0;
  for (let run = start; run < end; run++) {
    const outcome = outcomes[run];
    const endOffset = offsets[run + 1];
    outcomeSum += outcome;
    for (let i = offsets[run]; i < endOffset; i++) {
      const column = columns[i];
      columnSums[column]++;
      outcomeProducts[column] += outcome;
      for (let j = i; j < endOffset; j++) crossProducts[column * columnCount + columns[j]]++;
    }
  }
  return { runCount: end - start, outcomeSum, columnSums, crossProducts, outcomeProducts };
}

/** Adds `sign` × `part` to `target`, and returns `target`. */
function addMoments(target: Moments, part: Moments, sign: 1 | -1): Moments {
  target.runCount += sign * part.runCount;
  target.outcomeSum += sign * part.outcomeSum;
  for (const key of ["columnSums", "crossProducts", "outcomeProducts"] as const) {
    const [targetValues, partValues] = [target[key], part[key]];
    for (let i = 0; i < targetValues.length; i++) targetValues[i] += sign * partValues[i];
  }
  return target;
}

/** Turns the products of `moments`, in place, into those of deviations from the means. */
function centerMoments(moments: Moments): Moments {
  const { runCount, outcomeSum, columnSums, crossProducts, outcomeProducts } = moments;
  const size = columnSums.length;
  for (let i = 0; i < size; i++) {
    outcomeProducts[i] -= (columnSums[i] * outcomeSum) / runCount;
    for (let j = i; j < size; j++) crossProducts[i * size + j] -= (columnSums[i] * columnSums[j]) / runCount;
  }
  return moments;
}

function solveNormalEquations({ crossProducts, outcomeProducts }: Moments): {
  inverse: Float64Array;
  dependencies: number[][];
  estimates: Float64Array;
} {
  const size = outcomeProducts.length;
  for (let i = 0; i < size; i++) {
    for (let j = 0; j < i; j++) crossProducts[i * size + j] = crossProducts[j * size + i];
  }
  const { inverse, dependencies } = computeGeneralizedInverse(crossProducts, size);
  return { inverse, dependencies, estimates: multiplyMatrixVector(inverse, outcomeProducts) };
}

function multiplyMatrixVector(matrix: Float64Array, vector: Float64Array): Float64Array {
  const size = vector.length;
  const product = new Float64Array(size);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j < size; j++) product[i] += matrix[i * size + j] * vector[j];
  }
  return product;
}

/** A coefficient is Σcᵢyᵢ over the runs. Its HC2 variance and its floor both need every weight cᵢ. */
function computeRunVariances(
  { columnCount: size, offsets, columns, outcomes }: IndicatorDesign,
  blockOffsets: number[],
  inverse: Float64Array,
  estimates: Float64Array,
  df: number,
): { hc2Variances: Float64Array; floors: Float64Array } {
  const [weights, hc2Sums, absoluteSums, signedSquareSums, saturatedSquareSums] = range(5).map(
    () => new Float64Array(size),
  );
  let residualSquareSum = 0;
  for (const block of range(blockOffsets.length - 1)) {
    const [start, end] = [blockOffsets[block], blockOffsets[block + 1]];
    const runCount = end - start;
    const columnCounts = new Float64Array(size);
    for (let i = offsets[start]; i < offsets[end]; i++) columnCounts[columns[i]]++;
    const means = columnCounts.map((count) => count / runCount);
    const baseWeights = multiplyMatrixVector(inverse, means).map((value) => -value);
    const intercept = sum(outcomes.subarray(start, end)) / runCount - sum(means, (mean, j) => mean * estimates[j]);
    const baseLeverage = 1 / runCount - sum(means, (mean, j) => mean * baseWeights[j]);

    for (let run = start; run < end; run++) {
      const endOffset = offsets[run + 1];
      let residual = outcomes[run] - intercept;
      let leverage = baseLeverage;
      weights.set(baseWeights);
      for (let i = offsets[run]; i < endOffset; i++) {
        const rowOffset = columns[i] * size;
        for (let j = 0; j < size; j++) weights[j] += inverse[rowOffset + j];
      }
      for (let i = offsets[run]; i < endOffset; i++) {
        residual -= estimates[columns[i]];
        leverage += weights[columns[i]] + baseWeights[columns[i]];
      }
      residualSquareSum += residual ** 2;
      // A run with a leverage of 1 has no residual, so it gets the residual variance of the whole fit.
      const isSaturated = leverage > 1 - LEVERAGE_TOLERANCE;
      const varianceSums = isSaturated ? saturatedSquareSums : hc2Sums;
      const runVariance = isSaturated ? 1 : residual ** 2 / (1 - leverage);
      for (let j = 0; j < size; j++) {
        const weight = weights[j];
        const magnitude = Math.abs(weight);
        varianceSums[j] += weight * weight * runVariance;
        absoluteSums[j] += magnitude;
        signedSquareSums[j] += weight * magnitude;
      }
    }
  }
  return {
    hc2Variances: hc2Sums.map((value, j) => value + (saturatedSquareSums[j] * residualSquareSum) / df),
    // Σc is 0 and Σc² is the diagonal of the inverse, which gives both sums over the positive and the negative c.
    floors: absoluteSums.map(
      (absoluteSum, j) => (2 * (inverse[j * size + j] ** 2 + signedSquareSums[j] ** 2)) / absoluteSum ** 2,
    ),
  };
}

/**
 * NaN for a coefficient that some refit cannot estimate. `withinTotal` is the sum of the scenarios' centred moments,
 * and is undefined for a model with one intercept.
 */
function computeJackknifeVariances(
  design: IndicatorDesign,
  withinTotal: Moments | undefined,
  estimates: Float64Array,
): Float64Array {
  const { columnCount, scenarioOffsets, outcomes } = design;
  const scenarioCount = scenarioOffsets.length - 1;
  const total = withinTotal ?? computeMoments(design, 0, outcomes.length);
  const variances = new Float64Array(columnCount);
  for (const scenario of range(scenarioCount)) {
    const omitted = computeMoments(design, scenarioOffsets[scenario], scenarioOffsets[scenario + 1]);
    const remainder = addMoments(createMoments(columnCount), total, 1);
    const refit = solveNormalEquations(
      withinTotal
        ? addMoments(remainder, centerMoments(omitted), -1)
        : centerMoments(addMoments(remainder, omitted, -1)),
    );
    for (let j = 0; j < columnCount; j++) variances[j] += (refit.estimates[j] - estimates[j]) ** 2;
    for (const column of refit.dependencies.flat()) variances[column] = NaN;
  }
  return variances.map((value) => (value * (scenarioCount - 1)) / scenarioCount);
}
