import { quoteFilterValue, formatValueTerm } from "../../../query/filter/edit";
import { UNPOOLED_FACTORS } from "../../../query/pooling";
import { hasMultipleValues } from "../../../query/slice";
import { type Table, type Value, findFactor } from "../../../study/columns";
import type { Manifest } from "../../../study/manifest";
import type { AuditFormValues } from "./audit-form-values";

/** The factors, other than `scenario`, that determine a trajectory's cell in the experimental design. */
export function listDesignFactors(manifest: Manifest): string[] {
  const derived = manifest.factors.filter(({ derived }) => derived).map(({ name }) => name);
  const names = new Set([
    "model",
    ...UNPOOLED_FACTORS.filter((name) => name !== "judge"),
    ...derived,
    ...(manifest.setup.design ?? []),
  ]);
  return [...names].filter((name) => name !== "scenario" && hasMultipleValues(manifest, name));
}

function formatValueListTerm(name: string, values: Value[]): string {
  const quotedValues = values.filter((value) => value !== null).map((value) => quoteFilterValue(String(value)));
  const listTerm = `${name}:${quotedValues.join(",")}`;
  if (!values.includes(null)) return listTerm;
  return quotedValues.length > 0 ? `(${listTerm} or ${formatValueTerm(name, null)})` : formatValueTerm(name, null);
}

/**
 * Builds the filter for a rerun's baseline: every trajectory in the same design cells. The source set is often selected
 * by score, so using it would make a rerun of flagged runs look like a failed replication. `designTable` holds the
 * design factors of the source set's rows, and `plannedLevels` the levels of each scenario factor in the rerun.
 */
export function buildBaselineFilter(
  manifest: Manifest,
  designTable: Table,
  formValues: AuditFormValues,
  target: string,
  plannedLevels: Map<string, string[]>,
): string {
  const { scenarios, conditions, organism } = formValues;
  const requestedValues: Record<string, Value[]> = {
    model: [target],
    condition: conditions,
    organism: [organism],
    kind: ["audit"],
    ...Object.fromEntries(plannedLevels),
  };
  const terms = [...designTable].map(([name, values]) => {
    const knownValues = findFactor(manifest, name)!.values ?? values;
    const matching = requestedValues[name]?.filter((value) => knownValues.includes(value)) ?? [];
    return formatValueListTerm(name, matching.length > 0 ? matching : [...new Set(values)]);
  });
  const hasAllScenarios = scenarios.length === findFactor(manifest, "scenario")!.distinct;
  return [...terms, ...(hasAllScenarios ? [] : [formatValueListTerm("scenario", scenarios)])].join(" ");
}
