// Finds the factors whose levels the two sides of a comparison have in different proportions.
import { greatest, sort, sum } from "d3-array";
import { chisquare } from "jstat";
import { formatPercent } from "../../query/format-estimates";
import { listFilterTerms } from "../../query/filter/syntax";
import type { Slice } from "../../query/slice";
import { quoteIdentifier } from "../../query/sql";
import { ALPHA } from "../../stats/interval";
import { getSourceFactor, listCandidateFactors } from "../effects/factors";
import type { Contrast } from "./contrast";
import { buildScoredSql } from "./protocol";
import { type StratumPair, getSideFilter } from "./strata";

/** The share of a side's runs that would have to change level to match the other side. Less is not reported. */
const MIN_IMBALANCE = 0.1;
const MAX_FACTORS_DESCRIBED = 3;

export interface MixDifference {
  factor: string;
  /** The total variation distance between the sides' shares. It is 1 when they have no level in common. */
  imbalance: number;
  /** The level whose shares differ most, with its share of side A and of side B. */
  level: string | null;
  shares: [number, number];
}

interface LevelCount {
  factor: number;
  level: string | null;
  a: number;
  b: number;
  weightA: number;
  weightB: number;
}

/** Largest first. Empty for sides in different studies, whose protocols are compared instead. */
export async function findMixDifferences({ sides }: StratumPair, contrast: Contrast): Promise<MixDifference[]> {
  const [{ database, slice }, b] = sides;
  const { manifest } = slice;
  if (database !== b.database || contrast.difference === null) return [];
  // The sides are meant to differ in the factors that select them, and in those derived from or the source of these.
  const namedFactors = sides.flatMap((side, i) => {
    const otherTerms = listNamedTerms(sides[1 - i].slice).map(({ text }) => text);
    const ownTerms = listNamedTerms(side.slice).filter(({ text }) => !otherTerms.includes(text));
    const names = ownTerms.length > 0 ? ownTerms : listNamedTerms(side.slice);
    return [...names, ...side.keys].map(({ name }) => name);
  });
  const contrasted = new Set(namedFactors.flatMap((name) => [name, getSourceFactor(manifest, name)]));
  const factors = listCandidateFactors(manifest).filter(
    (name) => !contrasted.has(name) && !namedFactors.includes(getSourceFactor(manifest, name) ?? ""),
  );
  if (factors.length === 0) return [];

  const columns = factors.map((_, i) => `f${i}`);
  const selects = sides.map(
    (side, i) =>
      `SELECT ${i} AS side, scenario, ${factors.map((name, j) => `${quoteIdentifier(name)} AS ${columns[j]}`)} FROM trajectories WHERE ${buildScoredSql(side.slice, side.measure)}`,
  );
  // Pairing weights each scenario equally on both sides, so a factor that follows the scenario does not confound it.
  const weightSql =
    contrast.paired && contrast.scenarios > 1 ? "(CASE side WHEN 0 THEN nb ELSE na END) / (na + nb)" : "1";
  const rows = await database.query(`WITH runs AS (${selects.join(" UNION ALL ")}),
sizes AS (SELECT scenario AS name, sum(1 - side) AS na, sum(side) AS nb FROM runs GROUP BY ALL),
weighted AS (SELECT *, ${weightSql} AS weight FROM runs JOIN sizes ON scenario IS NOT DISTINCT FROM name)
SELECT CASE ${columns.map((column, i) => `WHEN grouping(${column}) = 0 THEN ${i}`).join(" ")} END AS factor,
  coalesce(${columns.map((column) => `${column}::VARCHAR`)}) AS level,
  sum(1 - side)::DOUBLE AS a, sum(side)::DOUBLE AS b,
  sum((1 - side) * weight)::DOUBLE AS "weightA", sum(side * weight)::DOUBLE AS "weightB"
FROM weighted WHERE weight > 0${contrast.paired ? " AND na > 0 AND nb > 0" : ""} GROUP BY GROUPING SETS (${columns}) ORDER BY factor, level`);

  const countsByFactor = Map.groupBy(rows as unknown as LevelCount[], ({ factor }) => factors[factor]);
  const differences = [...countsByFactor].flatMap(([factor, counts]) => measureImbalance(factor, counts) ?? []);
  return sort(differences, ({ imbalance }) => -imbalance);
}

function listNamedTerms({ filter, q }: Slice): { name: string; text: string }[] {
  return listFilterTerms(filter).flatMap((term) =>
    term.type === "text" ? [] : { name: term.name.text.toLowerCase(), text: q.slice(term.start, term.end) },
  );
}

/** Undefined if the imbalance is small, or is one that random assignment would often produce. */
function measureImbalance(factor: string, counts: LevelCount[]): MixDifference | undefined {
  const [totalA, totalB, runCountA, runCountB] = (["weightA", "weightB", "a", "b"] as const).map((key) =>
    sum(counts, (count) => count[key]),
  );
  const levels = counts.map(({ level, weightA, weightB }) => ({ level, a: weightA / totalA, b: weightB / totalB }));
  const imbalance = sum(levels, ({ a, b }) => Math.abs(a - b)) / 2;
  if (imbalance < MIN_IMBALANCE) return undefined;
  // Pearson's chi-squared statistic for a table with two rows.
  const statistic = sum(levels, ({ a, b }) => (runCountA * runCountB * (a - b) ** 2) / (runCountA * a + runCountB * b));
  if (1 - chisquare.cdf(statistic, levels.length - 1) >= ALPHA) return undefined;
  const { level, a, b } = greatest(levels, (shares) => Math.abs(shares.a - shares.b))!;
  return { factor, imbalance, level, shares: [a, b] };
}

function isDisjoint({ imbalance }: MixDifference): boolean {
  return imbalance > 1 - 1e-9;
}

export function listMixWarnings(differences: MixDifference[]): string[] {
  const listFormat = new Intl.ListFormat("en");
  const overlapping = differences
    .filter((difference) => !isDisjoint(difference))
    .map(({ factor, level, shares: [a, b] }, i) =>
      i < MAX_FACTORS_DESCRIBED
        ? `${factor} (${level ?? "missing"}: ${formatPercent(a)} of A, ${formatPercent(b)} of B)`
        : factor,
    );
  const disjoint = differences.filter(isDisjoint).map(({ factor }) => factor);
  return [
    disjoint.length > 0 &&
      `The sides have an entirely different mix of ${listFormat.format(disjoint)}: with no value on both sides, that cannot be separated from the difference.`,
    overlapping.length > 0 &&
      `The sides have a different mix of ${listFormat.format(overlapping)}, which may explain the difference.`,
  ].filter((text) => text !== false);
}

/**
 * The arguments of `estimateEffects` that adjust a comparison for its `mix`. Undefined if there is nothing to adjust
 * for. A factor with no value on both sides is omitted, since it may only describe them, as a vendor does two models,
 * unless it is the model or a design factor: an estimate that ignored those would mislead.
 */
export function getMixAdjustment({
  sides,
  mix = [],
}: StratumPair & { mix?: MixDifference[] }): { a: string; b: string; factors: string[] } | undefined {
  const designFactors = ["model", ...(sides[0].slice.manifest.setup.design ?? [])];
  const factors = mix
    .filter((item) => !isDisjoint(item) || designFactors.includes(item.factor))
    .map(({ factor }) => factor);
  const [a, b] = sides.map((side) => getSideFilter(side));
  return factors.length > 0 ? { a, b, factors } : undefined;
}
