import { CORE_COLUMNS, type Value, isCoreColumn } from "./columns";
import { listDistinct } from "./dictionary";
import type { Factor } from "./manifest";
import { compareText } from "../util/format";

const MAX_LISTED_VALUES = 300;
const NON_FACET_COLUMNS = new Set(
  "id sample status_reason messages replies shard tokens cost scenario_version".split(" "),
);

/** Missing values go last. */
export function compareValues(a: Value, b: Value): number {
  if (a === b) return 0;
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return typeof a === "number" && typeof b === "number" ? a - b : compareText(String(a), String(b));
}

export function describeFactor(name: string, column: Value[], derived: boolean): Factor {
  const distinct = listDistinct(column);
  const values = distinct.filter((value) => value !== null);
  const type = isCoreColumn(name) ? CORE_COLUMNS[name] : inferFactorType(values[0]);
  // High cardinality indicates an identifier, a measurement or free text.
  const isHighCardinality = values.length > 30 && (type === "number" || values.length > column.length / 2);
  const isFacetCandidate =
    !NON_FACET_COLUMNS.has(name) &&
    (isCoreColumn(name) || derived || (!isHighCardinality && !name.startsWith("imported_")));
  const shouldListValues =
    values.length <= MAX_LISTED_VALUES && !NON_FACET_COLUMNS.has(name) && (isFacetCandidate || !isHighCardinality);
  return {
    name,
    type,
    facet: isFacetCandidate && distinct.length > 1,
    distinct: distinct.length,
    ...(shouldListValues && { values: values.sort(compareValues) }),
    ...(hasCaseVariants(values) && { matchCase: true }),
    ...(derived && { derived }),
  };
}

function hasCaseVariants(values: Value[]): boolean {
  const toLowerCase = (value: Value): string => String(value).toLowerCase();
  // Ids have no upper case, and are too many to put in a set for nothing.
  if (values.every((value) => toLowerCase(value) === value)) return false;
  return new Set(values.map(toLowerCase)).size < values.length;
}

function inferFactorType(value: Value | undefined): Factor["type"] {
  return typeof value === "number" ? "number" : typeof value === "boolean" ? "boolean" : "text";
}
