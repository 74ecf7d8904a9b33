// Which of a study's columns describe its design, and which record what happened in a run.
import { listFacetNames } from "../../query/facets";
import { findField, requireField } from "../../query/filter/fields";
import { extractSearches } from "../../query/filter/matching";
import { parseFilter } from "../../query/filter/parse";
import { listFilterTerms } from "../../query/filter/syntax";
import { type Dimension, createFieldDimension, createFlagDimension } from "../../query/groups";
import type { Measure } from "../../query/slice";
import { findFactor, findMetric } from "../../study/columns";
import { type Manifest, WITHHELD_COLUMN } from "../../study/manifest";
import { RUN_RECORD_COLUMNS } from "../../study/run-records";

/** The factor whose levels are the two sides of a comparison. No column can have this name. */
export const SIDES_FACTOR = "A vs B";

/** A factor with more levels is used only when it is declared or requested. */
const MAX_INFERRED_LEVELS = 50;

/** Columns that identify a run, or say how it was produced and scored. */
const BOOKKEEPING_COLUMNS = [
  ...["scenario", "log", "epoch", "task", WITHHELD_COLUMN],
  ...["organism", "kind", "simulated", "auditor", "judge"],
];
const OBSERVED_COLUMNS = ["status", "status_reason", "reasoning_kind", "messages", "replies", "tokens", "cost"];

/** Whether `name` is a score, a search hit or another result of the run. Its effect is only an association. */
export function isObservedFactor(manifest: Manifest, name: string): boolean {
  if (manifest.setup.design?.includes(name)) return false;
  if (!findFactor(manifest, name) || OBSERVED_COLUMNS.includes(name)) return true;
  const { from, when = "", sql = "" } = manifest.setup.factors?.[name] ?? {};
  const terms = listFilterTerms(parseFilter(when));
  if (terms.some(({ type }) => type === "text") || extractSearches(sql).length > 0) return true;
  const inputNames = [
    from ?? [],
    terms.flatMap((term) => (term.type === "text" ? [] : term.name.text)),
    sql.match(/[\p{L}\p{N}_]+/gu) ?? [],
  ].flat();
  // A rule can only read the factors that precede it, which also ends the recursion.
  const ruleNames = Object.keys(manifest.setup.factors ?? {});
  return inputNames.some((input) => {
    const field = findField(manifest, input.toLowerCase());
    return field && ruleNames.indexOf(field.name) < ruleNames.indexOf(name) && isObservedFactor(manifest, field.name);
  });
}

/** The factors that may describe the design: the declared ones, then the model, then the other facets. */
export function listCandidateFactors(manifest: Manifest): string[] {
  const facets = listFacetNames(manifest).filter(
    (name) =>
      !BOOKKEEPING_COLUMNS.includes(name) &&
      !RUN_RECORD_COLUMNS.includes(name) &&
      !name.startsWith("judge_") &&
      !isObservedFactor(manifest, name) &&
      findFactor(manifest, name)!.distinct <= MAX_INFERRED_LEVELS,
  );
  // A set-up that splits a column into factors means the parts, so they precede their source.
  const sources = new Set(facets.map((name) => getSourceFactor(manifest, name)));
  const getRank = (name: string): number => (name === "model" ? 0 : sources.has(name) ? 2 : 1);
  return [...new Set([...(manifest.setup.design ?? []), ...facets.toSorted((a, b) => getRank(a) - getRank(b))])];
}

/** The factors to adjust for when none are requested. A declared design excludes the study's other columns. */
export function listDefaultFactors(manifest: Manifest): string[] {
  const { design } = manifest.setup;
  const candidates = listCandidateFactors(manifest);
  return design ? candidates.filter((name) => [...design, "model", "condition", "variant"].includes(name)) : candidates;
}

/** The column that the set-up derives `name` from, if any. */
export function getSourceFactor(manifest: Manifest, name: string): string | undefined {
  const source = manifest.setup.factors?.[name]?.from;
  return source === name ? undefined : source;
}

/** A numeric metric has two levels, on either side of its threshold in `measures` or else of its default one. */
export function createFactorDimension(manifest: Manifest, factorName: string, measures: Measure[] = []): Dimension {
  const { name } = requireField(manifest, factorName.toLowerCase());
  const metric = findFactor(manifest, name) ? undefined : findMetric(manifest, name);
  if (!metric || metric.type === "category") return createFieldDimension(manifest, name);
  const { threshold } = measures.find((measure) => measure.metric === metric) ?? metric;
  if (threshold === null) throw new Error(`${name} has no threshold, so it cannot be a factor.`);
  return createFlagDimension({ metric, threshold });
}
