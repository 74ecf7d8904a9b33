// Tests whether the equal rows of two tables without run keys are more than independent repeats would give.
import { range, rollup, sum } from "d3-array";
import { RUN_KEY_COLUMNS, type RowComparison, type TableRows, createKeyGetter } from "./equal-rows";

/** Rows whose results are less likely than this to be equal by chance are not counted twice unasked. */
const MAX_CHANCE = 1e-4;
/** One or two rows are often equal by chance. */
const MIN_EQUAL_ROWS = 3;
/** Repeats cover nearly the same keys, so tables that share fewer than this are more likely two ranges of one table. */
const MAX_SHARED_KEY_SHARE = 0.75;
/** Allows for some corrected scores. */
const MIN_EQUAL_SHARE = 0.8;

/**
 * Returns the rows that may be copies, as in `RowComparison.equalRows`, or undefined if repeats explain the equal rows.
 * Without `hasModel`, the tables may describe two models, so equal results must be improbable too.
 */
export function findOverlap(
  earlier: TableRows,
  later: TableRows,
  { equalRows, hasOtherResults, sharedColumns }: RowComparison,
  hasModel: boolean,
): Map<number, number> | undefined {
  if (equalRows.size === 0) return undefined;
  const getScores = createKeyGetter(
    later.table,
    sharedColumns.filter((name) => name.startsWith("score_")),
  );
  const scoreCounts = rollup(later.rows, ({ length }) => length, getScores);
  const isImprobable = (rows: Map<number, number>): boolean =>
    sum(rows.keys(), (row) => Math.log(scoreCounts.get(getScores(row))! / later.rows.length)) < Math.log(MAX_CHANCE);
  const [earlierKeys, laterKeys] = [earlier, later].map(({ table, rows }) =>
    rows.map(createKeyGetter(table, RUN_KEY_COLUMNS)),
  );

  if (hasOtherResults) {
    // Rows outside the block are then equal only by chance, and must not be merged.
    const block = findSharedBlock(earlier, later, sharedColumns);
    const getKey = createKeyGetter(later.table, RUN_KEY_COLUMNS);
    const hasShiftedKeys = earlierKeys[0] !== laterKeys[0] && new Set(block.keys().map(getKey)).size >= MIN_EQUAL_ROWS;
    if (isImprobable(block) || hasShiftedKeys) return block;
  } else if (isImprobable(equalRows) || (hasModel && equalRows.size >= MIN_EQUAL_ROWS)) return equalRows;

  const earlierKeyCounts = rollup(earlierKeys, ({ length }) => length, String);
  const laterKeySet = new Set(laterKeys);
  const sharedCounts = [
    sum(earlierKeys, (key) => Number(laterKeySet.has(key))),
    sum(laterKeys, (key) => Number(earlierKeyCounts.has(key))),
  ];
  const isShiftedRange =
    [earlier, later].every(({ rows }, side) => sharedCounts[side] <= rows.length * MAX_SHARED_KEY_SHARE) &&
    equalRows.size >= Math.max(MIN_EQUAL_ROWS, Math.min(...sharedCounts) * MIN_EQUAL_SHARE);
  if (isShiftedRange && (hasModel || isImprobable(equalRows))) return equalRows;

  // Scores that occur once, as continuous ones do, seldom recur. λ^k / k! bounds the chance that k of them do.
  const uniqueIndexes = range(later.rows.length).filter((index) => scoreCounts.get(getScores(later.rows[index])) === 1);
  // The Good–Turing estimate of how often one of them occurs in another table of this size.
  const recurrence = (2 * (sum(scoreCounts.values(), (count) => Number(count === 2)) + 1)) / uniqueIndexes.length;
  const expectedCount =
    (recurrence * sum(uniqueIndexes, (index) => earlierKeyCounts.get(laterKeys[index]))) / later.rows.length;
  const equalCount = sum(uniqueIndexes, (index) => Number(equalRows.has(later.rows[index])));
  return sum(range(equalCount), (k) => Math.log(expectedCount / (k + 1))) < Math.log(MAX_CHANCE)
    ? equalRows
    : undefined;
}

/** The longest sequence of rows that ends one table and starts the other. */
function findSharedBlock(earlier: TableRows, later: TableRows, columns: string[]): Map<number, number> {
  const [earlierValues, laterValues] = [earlier, later].map(({ table, rows }) =>
    rows.map(createKeyGetter(table, columns)),
  );
  const [forward, backward] = [measureOverlap(earlierValues, laterValues), measureOverlap(laterValues, earlierValues)];
  return new Map(
    forward >= backward
      ? range(forward).map((index) => [later.rows[index], earlier.rows.at(index - forward)!])
      : range(backward).map((index) => [later.rows.at(index - backward)!, earlier.rows[index]]),
  );
}

/** The length of the longest suffix of `first` that is a prefix of `second`, by the Knuth–Morris–Pratt prefix function. */
function measureOverlap(first: string[], second: string[]): number {
  const sequence = [...second, null, ...first];
  const lengths = new Int32Array(sequence.length);
  for (let index = 1; index < sequence.length; index++) {
    let length = lengths[index - 1];
    while (length > 0 && sequence[index] !== sequence[length]) length = lengths[length - 1];
    lengths[index] = length + Number(sequence[index] === sequence[length]);
  }
  return lengths.at(-1)!;
}
