import type { Estimate } from "../stats/interval";
import type { QueryRow } from "./database";
import { type Dimension, formatGroupAliases, buildGroupSelectSql } from "./groups";

export interface PerScenarioQuerySpec {
  from: string;
  dimensions: Dimension[];
  /** Aggregates that come back as lists with an item for each scenario, all in the same order. */
  lists: Record<string, string>;
  /** Aggregates that come back as sums over the scenarios. */
  sums: Record<string, string>;
}

/** Selects one row per group, with the per-scenario lists that clustered intervals need. */
export function buildPerScenarioSql({ from, dimensions, lists, sums }: PerScenarioQuerySpec): string {
  const inner = Object.entries({ ...lists, ...sums }).map(([name, sql]) => `${sql} AS ${name}`);
  const outer = [
    // One aggregate sees the scenarios in one order, so the lists line up without a sort.
    `list([${Object.keys(lists).join(", ")}]::DOUBLE[]) AS scenarios`,
    ...Object.keys(sums).map((name) => `sum(${name})::DOUBLE AS ${name}`),
    "bool_and(scenario IS NOT NULL) AS clustered",
  ];
  return `WITH cells AS (
  SELECT ${buildGroupSelectSql(dimensions)}scenario,
    ${inner.join(",\n    ")}
  FROM ${from}
  GROUP BY ALL)
SELECT ${formatGroupAliases(dimensions)}${outer.join(", ")}
FROM cells GROUP BY ALL HAVING count(*) > 0`;
}

/** The row's lists, in the order that `lists` named them. */
export function readScenarioLists(row: QueryRow): number[][] {
  const scenarios = row.scenarios as number[][];
  return scenarios[0].map((_, i) => scenarios.map((values) => values[i]));
}

/** Removes the scenario-clustered interval if any run has no scenario. */
export function dropIntervalIfUnclustered<T extends Pick<Estimate, "like">>(row: QueryRow, estimate: T): T {
  return row.clustered ? estimate : { ...estimate, like: null };
}
