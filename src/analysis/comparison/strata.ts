// Splits the two sides of a comparison by their unpooled factors, and pairs the corresponding strata.
import { cross, group, sort } from "d3-array";
import { type Database, runQuery } from "../../query/database";
import { type GroupEstimate, buildEstimateQuery } from "../../query/estimates";
import { addTerms } from "../../query/filter/edit";
import { type GroupKey, createFieldDimension } from "../../query/groups";
import { UNPOOLED_FACTORS } from "../../query/pooling";
import type { Measure, Slice } from "../../query/slice";
import { joinWithAnd, quoteIdentifier, toSqlLiteral } from "../../query/sql";
import { type Value, findFactor } from "../../study/columns";
import { compareValues } from "../../study/factors";
import {
  type ProtocolSummary,
  type ProtocolRow,
  buildProtocolQuery,
  resolveProtocolColumn,
  summarizeProtocol,
} from "./protocol";
import { type ScenarioAggregates, buildAggregateQuery } from "../health/score-aggregates";

/** One side of a comparison. The two may be in different studies. */
export interface ComparisonSide {
  database: Database;
  slice: Slice;
  measure: Measure;
}

/** One stratum of a side. `slice` is narrowed to it. */
export interface MeasuredSide extends ComparisonSide {
  /** The factor values that select the stratum. */
  keys: GroupKey[];
  /** Undefined where the stratum has no trajectories. */
  cell?: GroupEstimate;
  aggregates: ScenarioAggregates;
  protocol: ProtocolSummary;
}

export interface StratumPair {
  /** The factor values that both sides were narrowed to. */
  sharedKeys: GroupKey[];
  sides: [MeasuredSide, MeasuredSide];
}

/**
 * An unpooled factor with a value on both sides is matched: each value is compared with itself. One with no value in
 * common is what the sides contrast, so each value of one side is compared with each value of the other.
 */
export async function pairStrata(a: ComparisonSide, b: ComparisonSide): Promise<StratumPair[]> {
  const sides = [a, b];
  const protocolRows = await Promise.all(
    sides.map(({ database, slice, measure }) => runQuery(database, buildProtocolQuery(slice, measure))),
  );
  const protocols = protocolRows.map(summarizeProtocol);
  const unpooled = UNPOOLED_FACTORS.filter((name) => a.slice.stratifyBy.includes(name));
  const varying = protocols.map((protocol) => unpooled.filter((name) => protocol[name].length > 1));
  const matched = unpooled.filter(
    (name) => varying.flat().includes(name) && protocols[0][name].some((value) => protocols[1][name].includes(value)),
  );
  const strata = await Promise.all(
    sides.map((side, i) => measureStrata(side, [...new Set([...matched, ...varying[i]])], protocolRows[i])),
  );

  const getMatchedValues = (row: Partial<ProtocolRow>): Value[] => matched.map((name) => row[name] ?? null);
  const getMatchId = (row: Partial<ProtocolRow>): string => JSON.stringify(getMatchedValues(row));
  const strataByMatch = strata.map((list) => group(list, ({ values }) => getMatchId(values)));
  const matches = new Map((matched.length > 0 ? protocolRows.flat() : [{}]).map((row) => [getMatchId(row), row]));
  const orderedMatches = sort(matches.values(), (first, second) => {
    const [x, y] = [first, second].map(getMatchedValues);
    return x.reduce<number>((order, value, i) => order || compareValues(value, y[i]), 0);
  });
  return orderedMatches.flatMap((match) => {
    const sharedKeys = sides.map((side) => createKeys(side, matched, match));
    const [first, second] = sides.map((side, i) => {
      const candidates = (strataByMatch[i].get(getMatchId(match)) ?? []).map(({ stratum }) => stratum);
      const counted = candidates.filter(({ cell }) => cell!.n > 0);
      // A stratum with only excluded runs is still shown opposite one that has counted runs.
      return counted.length > 0 ? counted : [candidates[0] ?? narrowSide(side, sharedKeys[i])];
    });
    // A side whose study lacks a factor has no key for it.
    const keys = sharedKeys[sharedKeys[1].length > sharedKeys[0].length ? 1 : 0];
    return cross(first, second).map((pair) => ({ sharedKeys: keys, sides: pair }));
  });
}

/** The filter that selects the stratum, and any further `terms`. It is never empty. */
export function getSideFilter({ slice, keys }: Pick<MeasuredSide, "slice" | "keys">, terms: string[] = []): string {
  return addTerms(slice.q, [...keys.map(({ term }) => term), ...terms]) || "has:id";
}

/** Two grouped queries give every stratum, so a study with hundreds of variants costs no more queries than one. */
async function measureStrata(
  side: ComparisonSide,
  factors: string[],
  protocolRows: ProtocolRow[],
): Promise<{ values: Partial<ProtocolRow>; stratum: MeasuredSide }[]> {
  const { database, measure } = side;
  const slice = { ...side.slice, stratifyBy: [] };
  const presentFactors = factors.filter((name) => hasFactor(side, name));
  const dimensions = presentFactors.map((name) =>
    createFieldDimension(slice.manifest, resolveProtocolColumn(slice, measure, name)),
  );
  const [cells, aggregateGroups] = await Promise.all([
    runQuery(database, buildEstimateQuery(slice, [measure], dimensions)),
    runQuery(database, buildAggregateQuery(slice, measure, dimensions)),
  ]);
  const getId = (keys: GroupKey[]): string => JSON.stringify(keys.map(({ value }) => value));
  const aggregatesById = new Map(aggregateGroups.map(({ keys, aggregates }) => [getId(keys), aggregates]));
  const protocolsById = group(protocolRows, (row) => JSON.stringify(presentFactors.map((name) => row[name])));
  return cells.map((cell) => ({
    values: Object.fromEntries(presentFactors.map((name, i) => [name, cell.by[i].value])),
    stratum: {
      ...narrowSide(side, cell.by),
      // The stratum's slice already selects the group.
      cell: { ...cell, by: [] },
      aggregates: aggregatesById.get(getId(cell.by)) ?? new Map(),
      protocol: summarizeProtocol(protocolsById.get(getId(cell.by)) ?? []),
    },
  }));
}

function hasFactor({ slice, measure }: ComparisonSide, name: string): boolean {
  return findFactor(slice.manifest, resolveProtocolColumn(slice, measure, name)) !== undefined;
}

function createKeys(side: ComparisonSide, factors: string[], values: Partial<ProtocolRow>): GroupKey[] {
  return factors
    .filter((name) => hasFactor(side, name))
    .map((name) => {
      const dimension = createFieldDimension(
        side.slice.manifest,
        resolveProtocolColumn(side.slice, side.measure, name),
      );
      const value = values[name] ?? null;
      return { name: dimension.name, value, term: dimension.term(value) };
    });
}

function narrowSide({ database, slice, measure }: ComparisonSide, keys: GroupKey[]): MeasuredSide {
  const conditions = keys.map(
    ({ name, value }) => `${quoteIdentifier(name)} IS NOT DISTINCT FROM ${toSqlLiteral(value)}`,
  );
  const narrowed = { ...slice, where: joinWithAnd(slice.where, ...conditions), stratifyBy: [] };
  return { database, slice: narrowed, measure, keys, aggregates: new Map(), protocol: summarizeProtocol([]) };
}
