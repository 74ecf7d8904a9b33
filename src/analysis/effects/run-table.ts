// The runs that a fit needs, in a form that is cheap to pass between threads: a factorial study has almost as many
// distinct cells as runs, and a million row objects would block the page.
import { sum } from "d3-array";
import type { Database } from "../../query/database";
import { type Exclusions, buildApplicableSql, buildExclusionAggregates, readExclusions } from "../../query/exclusions";
import type { Dimension, GroupKey } from "../../query/groups";
import { type Slice, buildIncludedSql } from "../../query/slice";
import { buildCountIfSql, joinWithAnd, quoteIdentifier, toSqlLiteral } from "../../query/sql";
import type { Value } from "../../study/columns";
import { compareValues } from "../../study/factors";
import { formatCount } from "../../util/format";
import { type Outcome, buildOutcomeSql } from "./outcome";

const MAX_LEVELS = 1000;
/** The character code of a factor's first level. Every level's code is above that of `RUN_SEPARATOR`. */
const FIRST_LEVEL_CODE = 48;
const RUN_SEPARATOR = ",";

export interface FactorLevels {
  name: string;
  /** Sorted, with a missing value last. */
  levels: GroupKey[];
}

export interface EncodedRuns {
  factors: FactorLevels[];
  /** In `text`, each run has a character for its level of each factor, then its outcome, then `RUN_SEPARATOR`. */
  scenarios: { isNamed: boolean; runCount: number; text: string }[];
  exclusions: Exclusions;
}

export interface FactorColumn extends FactorLevels {
  /** Each run's index in `levels`. */
  codes: Uint16Array;
}

/** A scenario's runs are consecutive. */
export interface RunTable {
  factors: FactorColumn[];
  outcomes: Float64Array;
  /** -1 for a run with no scenario. */
  scenarioIndexes: Int32Array;
}

/** The SQL condition for the runs of `slice` that a fit includes. */
function buildCountedSql(slice: Slice, outcome: Outcome): string {
  return joinWithAnd(slice.where, buildIncludedSql(slice), `${buildOutcomeSql(outcome)} IS NOT NULL`);
}

/** The same runs as `queryEncodedRuns`, in a form that a user can read and fit with other software. */
export function buildCellSql(slice: Slice, outcome: Outcome, dimensions: Dimension[]): string {
  const columns = dimensions
    .filter(({ name }) => name !== "scenario")
    .map(({ name, sql }) => `${sql} AS ${quoteIdentifier(name)}, `);
  return `SELECT scenario, ${columns.join("")}${buildOutcomeSql(outcome)} AS outcome_value, count(*) AS run_count
FROM trajectories WHERE ${buildCountedSql(slice, outcome)} GROUP BY ALL ORDER BY ALL`;
}

export async function queryEncodedRuns(
  database: Database,
  slice: Slice,
  outcome: Outcome,
  dimensions: Dimension[],
): Promise<EncodedRuns> {
  const countedCondition = buildCountedSql(slice, outcome);
  const aggregates = { ...buildExclusionAggregates(slice), counted: buildCountIfSql(countedCondition) };
  const levelLists = dimensions.map(({ sql }, i) => `, list(DISTINCT ${sql})[1:${MAX_LEVELS + 1}] AS levels${i}`);
  const [[counts], [levelRow]] = await Promise.all([
    database.query(`SELECT ${Object.entries(aggregates).map(([name, sql]) => `${sql}::INTEGER AS ${name}`)}
FROM trajectories WHERE ${joinWithAnd(slice.where, buildApplicableSql(slice.manifest, outcome.measure.metric))}`),
    database.query(`SELECT count(*) AS n${levelLists.join("")} FROM trajectories WHERE ${countedCondition}`),
  ]);
  const factors = dimensions.map(({ name, term }, i): FactorLevels => {
    const values = (levelRow[`levels${i}`] ?? []) as Value[];
    if (values.length > MAX_LEVELS) {
      throw new Error(`${name} has more than ${formatCount(MAX_LEVELS)} values, so it cannot be a factor.`);
    }
    return { name, levels: values.toSorted(compareValues).map((value) => ({ name, value, term: term(value) })) };
  });
  const exclusions = readExclusions(slice, counts, counts.counted as number);
  if (counts.counted === 0) return { factors, scenarios: [], exclusions };

  const fields = dimensions.map(({ sql }, i) => buildLevelCodeSql(sql, factors[i].levels));
  const rows = await database.query(`SELECT scenario, count(*)::INTEGER AS n,
  string_agg(concat(${[...fields, buildOutcomeSql(outcome), toSqlLiteral(RUN_SEPARATOR)].join(", ")}), '') AS runs
FROM trajectories WHERE ${countedCondition} GROUP BY scenario`);
  const scenarios = rows
    .toSorted((a, b) => compareValues(a.scenario as Value, b.scenario as Value))
    .map((row) => ({ isNamed: row.scenario !== null, runCount: row.n as number, text: row.runs as string }));
  return { factors, scenarios, exclusions };
}

function buildLevelCodeSql(sql: string, levels: GroupKey[]): string {
  const codes = levels.map((_, i) => toSqlLiteral(String.fromCharCode(FIRST_LEVEL_CODE + i)));
  // ELSE selects the last level, which is the only one that can be null.
  const branches = levels.slice(0, -1).map(({ value }, i) => `WHEN ${toSqlLiteral(value)} THEN ${codes[i]}`);
  return branches.length === 0 ? codes[0] : `CASE (${sql}) ${branches.join(" ")} ELSE ${codes.at(-1)} END`;
}

export function decodeRuns({ factors, scenarios }: EncodedRuns): RunTable {
  const runCount = sum(scenarios, (scenario) => scenario.runCount);
  const codes = factors.map(() => new Uint16Array(runCount));
  const outcomes = new Float64Array(runCount);
  const scenarioIndexes = new Int32Array(runCount);
  let run = 0;
  for (const [scenarioIndex, { isNamed, text }] of scenarios.entries()) {
    for (let offset = 0; offset < text.length; run++) {
      for (let i = 0; i < codes.length; i++) codes[i][run] = text.charCodeAt(offset++) - FIRST_LEVEL_CODE;
      const end = text.indexOf(RUN_SEPARATOR, offset);
      outcomes[run] = Number(text.slice(offset, end));
      scenarioIndexes[run] = isNamed ? scenarioIndex : -1;
      offset = end + 1;
    }
  }
  return { factors: factors.map((factor, i) => ({ ...factor, codes: codes[i] })), outcomes, scenarioIndexes };
}

/** One table for each combination of the levels of `factors` that occurs. */
export function splitRunTable(table: RunTable, factors: FactorColumn[]): { keys: GroupKey[]; table: RunTable }[] {
  if (factors.length === 0) return [{ keys: [], table }];
  let groups = [{ keys: [] as GroupKey[], runs: Array.from(table.outcomes.keys()) }];
  for (const { levels, codes } of factors) {
    groups = groups.flatMap(({ keys, runs }) =>
      [...Map.groupBy(runs, (run) => codes[run])]
        .sort(([a], [b]) => a - b)
        .map(([code, levelRuns]) => ({ keys: [...keys, levels[code]], runs: levelRuns })),
    );
  }
  return groups.map(({ keys, runs }) => ({ keys, table: selectRuns(table, runs) }));
}

/** Levels that none of `runs` has are removed. */
function selectRuns(table: RunTable, runs: number[]): RunTable {
  const factors = table.factors.map(({ name, levels, codes }): FactorColumn => {
    const selectedCodes = new Uint16Array(runs.length).map((_, i) => codes[runs[i]]);
    const presentCodes = [...new Set(selectedCodes)].sort((a, b) => a - b);
    const newCodes = levels.map((_, code) => presentCodes.indexOf(code));
    return {
      name,
      levels: presentCodes.map((code) => levels[code]),
      codes: selectedCodes.map((code) => newCodes[code]),
    };
  });
  return {
    factors,
    outcomes: new Float64Array(runs.length).map((_, i) => table.outcomes[runs[i]]),
    scenarioIndexes: new Int32Array(runs.length).map((_, i) => table.scenarioIndexes[runs[i]]),
  };
}

/** Whether runs with equal `determinant` codes always have equal `dependent` codes. */
export function isDeterminedBy(dependent: ArrayLike<number>, determinant: ArrayLike<number>): boolean {
  const dependentByCode: number[] = [];
  for (let run = 0; run < dependent.length; run++) {
    // A run with no scenario has the code -1.
    if ((dependentByCode[determinant[run] + 1] ??= dependent[run]) !== dependent[run]) return false;
  }
  return true;
}
