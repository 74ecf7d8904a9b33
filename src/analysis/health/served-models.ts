// Providers route retired names, aliases and fallbacks to other models, and say so only in the response.
import { formatValueTerm } from "../../query/filter/edit";
import { quoteIdentifier } from "../../query/sql";
import { findFactor } from "../../study/columns";
import type { Manifest } from "../../study/manifest";
import { hasDifferentModel } from "../../study/model-names";
import { formatTrajectoryCount } from "../../util/format";
import type { HealthCheck, HealthFindingItem, HealthCheckContext } from "./health-check";

/** `served_model`, `served_auditor`, `served_judge` and `served_judge_<metric>` each pair with the unprefixed column. */
const SERVED_COLUMN = /^served_(model|auditor|judge(?:_.+)?)$/;

function getRequestedColumns(manifest: Manifest): string[] {
  return manifest.factors
    .flatMap(({ name }) => SERVED_COLUMN.exec(name)?.[1] ?? [])
    .filter((column) => findFactor(manifest, column));
}

type ModelPair = { requested: string; served: string; rowCount: number };

async function queryModelPairs({ database, slice }: HealthCheckContext, column: string): Promise<ModelPair[]> {
  const [requested, served] = [column, `served_${column}`].map(quoteIdentifier);
  return (await database.query(`SELECT ${requested}::VARCHAR AS requested, ${served}::VARCHAR AS served,
  count(*)::INTEGER AS "rowCount"
FROM trajectories WHERE (${slice.where}) AND ${requested} IS NOT NULL AND ${served} IS NOT NULL
GROUP BY ALL ORDER BY ALL`)) as ModelPair[];
}

export const servedModelsCheck: HealthCheck = {
  id: "served-models",
  name: "Replies from another model",
  why: "Rates are reported under the requested name. If the provider served another model, they describe that model. Group by served_model to separate them.",
  method:
    "Compares the requested target, auditor and judge with the model that each response named, ignoring the provider and a version suffix such as a date.",
  appliesTo: (manifest) => getRequestedColumns(manifest).length > 0,
  async run(context) {
    const columns = getRequestedColumns(context.slice.manifest);
    const pairsByColumn = await Promise.all(columns.map((column) => queryModelPairs(context, column)));
    if (pairsByColumn.flat().length === 0) return { skipped: "No serving model is recorded." };

    const items = columns.flatMap((column, index) =>
      pairsByColumn[index]
        .filter(({ requested, served }) => hasDifferentModel(requested, served))
        .map(({ requested, served, rowCount }): HealthFindingItem => ({
          label: `${requested} (${column === "model" ? "target" : column})`,
          detail: `Served by ${served} in ${formatTrajectoryCount(rowCount)}.`,
          terms: [formatValueTerm(column, requested), formatValueTerm(`served_${column}`, served)],
        })),
    );
    if (items.length === 0) return undefined;
    return { level: "warn", title: "Replies came from another model than the one requested", items };
  },
};
