// A claim's slice can hold runs that charts do not pool. This decides which figure the claim is checked against.
import { greatest, min, sort } from "d3-array";
import { matchesRounded } from "../../query/claims";
import type { GroupEstimate } from "../../query/estimates";
import type { GroupKey } from "../../query/groups";
import type { Claim } from "../../study/config-schema";
import { formatPlural } from "../../util/format";

const MAX_GROUPS_DESCRIBED = 6;

/** The runs that a figure is computed from. */
export interface ClaimGroup {
  /** Empty for the whole slice. */
  label: string;
  /** For each cell, the factor values that select it within its slice. */
  keys: GroupKey[][];
  /** One, or the two that a difference subtracts. Undefined where a slice has no run in the group. */
  cells: (GroupEstimate | undefined)[];
}

/** A claim's figure for one group, for one value of `allStatuses`. */
export interface RecomputedFigure extends ClaimGroup {
  value: number;
  /** To the reported precision. */
  text: string;
  holds: boolean;
  cells: GroupEstimate[];
}

export interface ClaimFigures {
  /** The figure over the whole slice. */
  pooled?: RecomputedFigure;
  /** The factors that charts split the slice on. Empty when it is one group. */
  factors: string[];
  /** The figure of each group that has one. */
  groups: RecomputedFigure[];
}

export function getReportedText({ reported, mean }: Claim): string {
  return (reported ?? mean)!;
}

export function computeFigures(
  claim: Claim,
  pooledCells: (GroupEstimate | undefined)[],
  groups: ClaimGroup[],
): ClaimFigures {
  const pooled = recomputeFigure(claim, { label: "", keys: pooledCells.map(() => []), cells: pooledCells });
  const valuesByFactor = Map.groupBy(
    groups.flatMap(({ keys }) => keys.flat()),
    ({ name }) => name,
  );
  const factors = [...valuesByFactor].filter(([, keys]) => new Set(keys.map(({ value }) => value)).size > 1);
  return {
    pooled,
    factors: factors.map(([name]) => name),
    groups: groups.flatMap((group) => recomputeFigure(claim, group) ?? []),
  };
}

/**
 * The figure that matches the claim: the pooled one, which its authors may have intended, or one group's. When none
 * matches, the largest group's, since no chart shows the pooled one.
 */
export function selectFigure(claim: Claim, { pooled, factors, groups }: ClaimFigures): RecomputedFigure | undefined {
  if (factors.length === 0) return pooled;
  const matches = [pooled ?? [], groups].flat().filter(({ holds }) => holds);
  const getSize = ({ cells }: RecomputedFigure): number => min(cells, ({ n }) => n)!;
  return (
    matches.find(({ cells }) => cells[0].n === claim.of) ??
    greatest(matches, getSize) ??
    greatest(groups, getSize) ??
    pooled
  );
}

/** Whether `figure` pools several strata, and the claim does not hold for each group alone. */
export function dependsOnPooling(figure: RecomputedFigure, { pooled, factors, groups }: ClaimFigures): boolean {
  return figure === pooled && factors.length > 0 && !(groups.length > 1 && groups.every(({ holds }) => holds));
}

/** Each group's figure, and which of them match. Undefined when the slice is one group. */
export function describeGroups(
  figure: RecomputedFigure,
  { pooled, factors, groups }: ClaimFigures,
): string | undefined {
  if (factors.length === 0) return undefined;
  const results = sort(groups, ({ holds }) => !holds)
    .slice(0, MAX_GROUPS_DESCRIBED)
    .map(({ label, text, holds }) => `${label} gives ${text}${holds ? ", as reported" : ""}`);
  if (groups.length > results.length) results.push(`and ${formatPlural(groups.length - results.length, "more group")}`);
  const strataDescription = `runs that differ in ${new Intl.ListFormat("en").format(factors)}`;
  const byGroup = results.length > 0 ? `By group: ${results.join("; ")}.` : "No group has runs in both slices.";
  return figure === pooled
    ? `This figure pools ${strataDescription}, which charts keep apart. ${byGroup}`
    : `The slice has ${strataDescription}, which are not pooled. ${byGroup} Pooled, it would be ${pooled!.text}.`;
}

function recomputeFigure(claim: Claim, group: ClaimGroup): RecomputedFigure | undefined {
  const { cells } = group;
  if (!cells.every((cell): cell is GroupEstimate => cell !== undefined && cell.n > 0)) return undefined;
  const [first, second] = cells;
  // Authors subtract the two totals; the test may weight them by scenario.
  const value = first.estimate! - (second?.estimate ?? 0);
  const figure = { ...group, value, cells };
  const reported = getReportedText(claim);
  if (reported.includes("/")) {
    const [k, n] = reported.split("/").map(Number);
    return second
      ? { ...figure, text: `${+(value * n).toFixed(2)}/${n}`, holds: Math.abs(value * n - k) < 1e-6 }
      : { ...figure, text: `${first.k}/${first.n}`, holds: first.k === k && first.n === n };
  }
  const [digits, unit] = reported.endsWith("%") ? [reported.slice(0, -1), "%"] : [reported, ""];
  const scaled = unit ? value * 100 : value;
  const holds = matchesRounded(scaled, digits);
  const decimals = Math.min(digits.split(".")[1]?.length ?? 0, 20);
  return { ...figure, holds, text: holds ? reported : scaled.toFixed(decimals) + unit };
}
