// Checks of what the logs record about how their runs and scores came about.
import { sum } from "d3-array";
import { formatValueTerm } from "../../query/filter/edit";
import { quoteIdentifier } from "../../query/sql";
import { type Value, findFactor } from "../../study/columns";
import { EDITED_SCORES_COLUMN, EPOCHS_REDUCER_COLUMN, SAMPLE_RETRIES_COLUMN } from "../../study/run-records";
import { formatPlural, formatTrajectoryCount } from "../../util/format";
import type { HealthCheck, HealthCheckMetadata } from "./health-check";

interface RunRecordCheckSpec extends HealthCheckMetadata {
  column: string;
  formatTitle(rowCount: number): string;
  formatDetail(value: Value): string;
}

/** A check that lists the trajectories with each non-null value of `column`. */
function createRunRecordCheck({ column, formatTitle, formatDetail, ...metadata }: RunRecordCheckSpec): HealthCheck {
  const columnSql = quoteIdentifier(column);
  return {
    ...metadata,
    appliesTo: (manifest) => findFactor(manifest, column) !== undefined,
    async run({ database, slice }) {
      const groups = (await database.query(`SELECT ${columnSql} AS value, count(*)::INTEGER AS "rowCount"
FROM trajectories WHERE (${slice.where}) AND ${columnSql}::VARCHAR NOT IN ('0', '0.0')
GROUP BY ALL ORDER BY ALL`)) as { value: Value; rowCount: number }[];
      if (groups.length === 0) return undefined;
      return {
        level: "warn",
        title: formatTitle(sum(groups, ({ rowCount }) => rowCount)),
        items: groups.map(({ value, rowCount }) => ({
          label: formatTrajectoryCount(rowCount),
          detail: formatDetail(value),
          terms: [formatValueTerm(column, value)],
        })),
      };
    },
  };
}

export const editedScoresCheck = createRunRecordCheck({
  id: "edited-scores",
  name: "Edited scores",
  why: "Rates use the edited value, not the judge's. Each trajectory shows the original, and who changed it and why.",
  method: "Compares each score with the first entry in its history in the Inspect log.",
  column: EDITED_SCORES_COLUMN,
  formatTitle: (rowCount) => `${formatPlural(rowCount, "trajectory has", "trajectories have")} an edited score`,
  formatDetail: (scorers) => `Edited after scoring: ${scorers}.`,
});

export const retriedSamplesCheck = createRunRecordCheck({
  id: "retried-samples",
  name: "Retried runs",
  why: "Only the last attempt is scored. If the target's own actions caused the failures, the rate is too low.",
  method: "Counts the samples for which the Inspect log records an earlier attempt that failed.",
  column: SAMPLE_RETRIES_COLUMN,
  formatTitle: (rowCount) => `${formatPlural(rowCount, "run was", "runs were")} retried after an error`,
  formatDetail: (count) => `${formatPlural(Number(count), "failed attempt")} before the one that counts.`,
});

export const epochsReducerCheck = createRunRecordCheck({
  id: "epochs-reducer",
  name: "Epoch reducers other than the mean",
  why: "The log's own results combine each sample's epochs into one score, so they can differ from rates here, which count every epoch.",
  method: "Reads epochs_reducer in the header of each Inspect log that has several epochs.",
  column: EPOCHS_REDUCER_COLUMN,
  formatTitle: () => "The authors' results reduce epochs with something other than the mean",
  formatDetail: (reducers) => `The log reduces each sample's epochs with ${reducers}.`,
});
