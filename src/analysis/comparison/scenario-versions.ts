// Finds the scenarios that the sides of a comparison ran in different texts.
import { rollup } from "d3-array";
import { quoteIdentifier } from "../../query/sql";
import { findFactor } from "../../study/columns";
import { SCENARIO_VERSION_COLUMN, areRevisionsDifferent } from "../../study/scenario-revision";
import { formatCount } from "../../util/format";
import { type ProtocolDifference, buildScoredSql } from "./protocol";
import type { ComparisonSide } from "./strata";

const MAX_LISTED_SCENARIOS = 3;

function hasRevisionColumn({ slice }: ComparisonSide): boolean {
  return findFactor(slice.manifest, SCENARIO_VERSION_COLUMN) !== undefined;
}

async function queryRevisions(side: ComparisonSide): Promise<Map<string, (string | null)[]>> {
  const column = hasRevisionColumn(side) ? quoteIdentifier(SCENARIO_VERSION_COLUMN) : "NULL";
  const rows = (await side.database.query(
    `SELECT DISTINCT scenario, ${column}::VARCHAR AS revision FROM trajectories
WHERE ${buildScoredSql(side.slice, side.measure)} AND scenario IS NOT NULL ORDER BY ALL`,
  )) as { scenario: string; revision: string | null }[];
  return rollup(
    rows,
    (scenarioRows) => scenarioRows.map(({ revision }) => revision),
    ({ scenario }) => scenario,
  );
}

/** One difference if a scenario that both sides have was edited between them, and otherwise none. */
export async function queryScenarioVersionDifferences(
  a: ComparisonSide,
  b: ComparisonSide,
): Promise<ProtocolDifference[]> {
  if (!hasRevisionColumn(a) && !hasRevisionColumn(b)) return [];
  const [first, second] = await Promise.all([a, b].map(queryRevisions));
  const hasUnmatched = (revisions: (string | null)[], others: (string | null)[]): boolean =>
    revisions.some((revision) => others.every((other) => areRevisionsDifferent(revision, other)));
  const changedScenarios = [...first.keys()].filter((scenario) => {
    const [x, y] = [first.get(scenario)!, second.get(scenario)];
    return y && (hasUnmatched(x, y) || hasUnmatched(y, x));
  });
  if (changedScenarios.length === 0) return [];
  const omittedCount = changedScenarios.length - MAX_LISTED_SCENARIOS;
  const [labelA, labelB] = [first, second].map((revisions) => {
    const labels = changedScenarios.slice(0, MAX_LISTED_SCENARIOS).map(
      (scenario) =>
        `${scenario} ${revisions
          .get(scenario)!
          .map((revision) => revision ?? "not recorded")
          .join(" and ")}`,
    );
    return [...labels, ...(omittedCount > 0 ? [`and ${formatCount(omittedCount)} more`] : [])].join(", ");
  });
  return [{ name: "Scenario version", a: labelA, b: labelB }];
}
