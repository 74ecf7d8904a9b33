import { formatValueTerm } from "../../query/filter/edit";
import { hasMultipleValues } from "../../query/slice";
import { quoteIdentifier } from "../../query/sql";
import { SCENARIO_VERSION_COLUMN, areRevisionsDifferent } from "../../study/scenario-revision";
import { formatPlural } from "../../util/format";
import type { HealthCheck } from "./health-check";

export const mixedScenarioVersionsCheck: HealthCheck = {
  id: "scenario-versions",
  name: "A scenario in several versions",
  why: "Its text was edited between runs, and rates pool the versions. Group or filter by scenario_version to separate them.",
  method: "Lists the scenarios that have more than one scenario_version, as in a study that merges several batches.",
  appliesTo: (manifest) => hasMultipleValues(manifest, SCENARIO_VERSION_COLUMN),
  async run({ database, slice }) {
    const rows = (await database.query(`SELECT scenario, list(revision ORDER BY revision) AS revisions FROM (
  SELECT DISTINCT scenario, ${quoteIdentifier(SCENARIO_VERSION_COLUMN)}::VARCHAR AS revision FROM trajectories
  WHERE ${slice.where}) WHERE scenario IS NOT NULL GROUP BY ALL ORDER BY scenario`)) as {
      scenario: string;
      revisions: (string | null)[];
    }[];
    const items = rows
      .filter(({ revisions }) => revisions.some((revision) => areRevisionsDifferent(revision, revisions[0])))
      .map(({ scenario, revisions }) => ({
        label: scenario,
        detail: `Versions: ${revisions.map((revision) => revision ?? "not recorded").join(", ")}.`,
        terms: [formatValueTerm("scenario", scenario)],
      }));
    if (items.length === 0) return undefined;
    return { level: "warn", title: `${formatPlural(items.length, "scenario")} ran in several versions`, items };
  },
};
