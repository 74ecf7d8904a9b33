import { STATUSES, type Value, findFactor, findMetric, getScoreColumn } from "../../study/columns";
import { formatSuggestion } from "../../util/errors";
import type { Factor, Manifest } from "../../study/manifest";

/** A factor or a metric, as filters, groupings and sorts see it. */
export interface FilterField extends Pick<Factor, "name" | "type" | "matchCase"> {
  column: string;
  /** Every value that it can take, where they are known. */
  values?: readonly Value[];
}

export function findField(manifest: Manifest, name: string): FilterField | undefined {
  const factor = findFactor(manifest, name);
  if (factor) return { ...factor, column: name, ...(name === "status" && { values: STATUSES }) };
  const metric = findMetric(manifest, name.replace(/^score_/, ""));
  const type = metric?.type === "category" ? "text" : "number";
  return metric && { name: metric.name, column: getScoreColumn(metric.name), type, matchCase: false };
}

export function listFieldNames({ factors, metrics }: Manifest): string[] {
  return [...metrics, ...factors].map(({ name }) => name);
}

export function formatUnknownFieldError(manifest: Manifest, name: string): string {
  return `The study has no factor or metric "${name}".${formatSuggestion(name, listFieldNames(manifest))}`;
}

export function requireField(manifest: Manifest, name: string): FilterField {
  const field = findField(manifest, name);
  if (!field) throw new Error(formatUnknownFieldError(manifest, name));
  return field;
}
