// Groups a table's rows into trajectories and assigns their ids.
import { range } from "d3-array";
import { type Value, isCoreColumn } from "../../study/columns";
import { type Dictionary, createColumn, encodeIntegers, getDictionary, mapDistinct } from "../../study/dictionary";
import { computeShortId, computeShortIdOfColumns } from "../../util/hash";
import { formatPlural } from "../../util/format";
import type { TableResults } from "./results";
import type { AddNote } from "../notes";

type Groups = Dictionary<unknown>;

/** A UUID, long or in the 22 characters that Inspect uses. */
const UUID_PATTERN = /^([\da-f]{8}-?([\da-f]{4}-?){3}[\da-f]{12}|(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d]{22})$/;
const PER_SCORE_COLUMN_PATTERN =
  /^(judge|status|status_reason|metric|explanation|justification|reason(ing)?|answer|confidence|judge_.*)$/;

/** The study's id for each row, if the table's ids are the same in every table and log. */
export function getStableIds({ factors, columns }: TableResults): string[] | undefined {
  const column = columns.find(({ role }) => role === "id");
  const ids = factors.get("id") as string[];
  const matchesAllIds = (pattern: RegExp): boolean => column!.distinct.every((id) => pattern.test(String(id)));
  if (!column || column.distinct.includes(null)) return undefined;
  // Our own export. A sample id such as "escalation01" has the same shape, but seldom by chance in every row.
  if (matchesAllIds(/^[0-9a-v]{12}$/) && factors.has("reasoning_kind")) return ids;
  return matchesAllIds(UUID_PATTERN) || column.name === "uuid" ? mapDistinct(ids, toShortId) : undefined;
}

export function toShortId(id: Value): string {
  return computeShortId(id);
}

/** The trajectory id of each row. A different `salt` gives an equal table different ids. */
export function assignRowIds(results: TableResults, salt: string, addNote: AddNote): string[] {
  const stableIds = getStableIds(results);
  if (stableIds) return stableIds;
  const { factors, scores } = results.hashedContent;
  // Hashes the parsed values, so that a copy in another format has the same ids.
  const contentHash = computeShortIdOfColumns(
    salt,
    [...factors],
    scores.map(({ metric, values }) => [metric.name, values]),
  );
  const { distinct, codes } = groupRows({ ...results, factors }, addNote);
  return createColumn({ distinct: distinct.map((_, group) => computeShortId(contentHash, group)), codes });
}

/** The groups are numbered in order of first appearance. */
function groupRows({ factors, scores, lineNumbers, trialCounts }: TableResults, addNote: AddNote): Groups {
  const [metrics, judges] = [factors.get("metric"), factors.get("judge")];
  const rowCount = lineNumbers.length;
  const separateRows = (): Groups => ({ distinct: range(rowCount), codes: new Int32Array(range(rowCount)) });
  if (trialCounts) return separateRows();
  const singleGroup = encodeIntegers(new Int32Array(rowCount), 1);
  const encodeColumn = (cells: Value[] | undefined): Groups => (cells ? getDictionary(cells) : singleGroup);
  const byMetric = encodeColumn(metrics);
  const scoreGroups = refineGroups(byMetric, encodeColumn(judges));
  const isUnique = (groups: Groups): boolean => countGroups(refineGroups(groups, scoreGroups)) === rowCount;

  const [keyColumns, fallbackColumns]: Groups[][] = [[], []];
  for (const [role, cells] of factors) {
    const column = encodeColumn(cells);
    // Such as the family that each metric belongs to.
    const isMetricAttribute =
      !isCoreColumn(role) && countGroups(refineGroups(byMetric, column)) === countGroups(byMetric);
    if (PER_SCORE_COLUMN_PATTERN.test(role) || isMetricAttribute) continue;
    // A measurement or timestamp can vary within a trajectory, so it joins the key only if the key is not yet unique.
    (isCoreColumn(role) || countGroups(column) <= 30 ? keyColumns : fallbackColumns).push(column);
  }
  let groups = refineGroups(singleGroup, ...keyColumns);
  for (const column of fallbackColumns) if (!isUnique(groups)) groups = refineGroups(groups, column);
  if (isUnique(groups)) return groups;

  const refinedGroups = refineGroups(groups, scoreGroups);
  const duplicateRow = refinedGroups.codes.findIndex((groupIndex, row) => groupIndex < row);
  const pair = `rows ${lineNumbers[refinedGroups.codes[duplicateRow]]} and ${lineNumbers[duplicateRow]}`;
  if (metrics && scores.length > 1) {
    throw new Error(
      `${pair} both give ${metrics[duplicateRow]} for what looks like one trajectory; add an id or epoch column`,
    );
  }
  if (factors.has("epoch") || factors.has("id") || new Set(judges).size > 1) {
    const duplicateCountText = formatPlural(lineNumbers.length - countGroups(refinedGroups), "row");
    addNote(
      `${duplicateCountText} cannot be told from an earlier one but by the scores, as ${pair}; each counts as a trajectory`,
    );
  }
  return separateRows();
}

function countGroups({ distinct }: Groups): number {
  return distinct.length;
}

/** Two rows share a group of the result if they share one in each of `groupings`. */
function refineGroups(...groupings: Groups[]): Groups {
  const pending = groupings.filter((groups) => countGroups(groups) > 1);
  while (pending.length > 1) {
    // As many as fit in one safe integer, as its digits.
    const digits: Groups[] = [];
    let keyLimit = 1;
    while (pending.length > 0 && Number.isSafeInteger(keyLimit * countGroups(pending[0]))) {
      keyLimit *= countGroups(pending[0]);
      digits.push(pending.shift()!);
    }
    const keys = new Float64Array(digits[0].codes.length);
    for (const { distinct, codes } of digits)
      for (let row = 0; row < keys.length; row++) keys[row] = keys[row] * distinct.length + codes[row];
    pending.unshift(encodeIntegers(keys, keyLimit));
  }
  return pending[0] ?? groupings[0];
}
