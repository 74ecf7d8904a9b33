// Resolves route parameters into the two sides of a comparison.
import type { ComparisonSide } from "../../../analysis/comparison/comparison";
import { getSelectedValues, addTerms, formatValueTerm } from "../../../query/filter/edit";
import { decodeIdPrefixSet } from "../../../query/id-prefix-set";
import { formatRoute, omitEmptyParams } from "../../../view-state/route";
import { type Measure, type Slice, createSlice } from "../../../query/slice";
import type { ViewState } from "../../../view-state/view-state";
import { type Value, findFactor } from "../../../study/columns";
import { getErrorMessage } from "../../../util/errors";
import { createAbortableDatabase } from "../../components/analysis/database-task.svelte";
import type { StudyLibrary } from "../../services/storage/library.svelte";
import type { Session } from "../../services/session/session";

export interface SelectedSide {
  name: "A" | "B";
  session: Session;
  label: string;
  /** The side's full filter. */
  q: string;
  /** The encoded IdPrefixSet of manually selected trajectories. */
  pick?: string;
  slice: Slice;
  measure: Measure;
}

/** Selects two values of the first factor that has several under `filter`. `model`, if given, is side A's. */
export function getDefaultSideFilters({ manifest, filter }: Slice, model?: Value): [string, string] {
  for (const name of ["model", "variant", "condition", "log", "scenario"]) {
    const selectedValues = getSelectedValues(filter, name);
    const values = selectedValues.length > 0 ? selectedValues : (findFactor(manifest, name)?.values ?? []);
    if (values.length < 2) continue;
    const firstValue = name === "model" && model ? model : values[0];
    return [
      formatValueTerm(name, firstValue),
      formatValueTerm(
        name,
        values.find((value) => value !== firstValue)!,
      ),
    ];
  }
  return ["", ""];
}

export function createSelectedSide(
  view: ViewState,
  side: Pick<SelectedSide, "name" | "session" | "label" | "measure" | "pick">,
  filters: string[],
): SelectedSide {
  const nonEmptyFilters = filters.filter(Boolean);
  const { allStatuses, stratifyBy } = view.slice;
  try {
    // Validate each filter separately, so that an error refers to the text as entered.
    for (const q of nonEmptyFilters) createSlice(side.session.manifest, { q });
    const q =
      nonEmptyFilters.length > 1
        ? nonEmptyFilters.map((filter) => `(${filter})`).join(" ")
        : (nonEmptyFilters[0] ?? "");
    const pick = side.pick ? decodeIdPrefixSet(side.pick) : undefined;
    const options = { q, pick, allStatuses, stratifyBy };
    return { ...side, q, slice: createSlice(side.session.manifest, options) };
  } catch (cause) {
    throw new Error(`Side ${side.name}: ${getErrorMessage(cause)}`, { cause });
  }
}

/** The inputs that determine the sides' query results. */
export function getSideDependencies(sides: SelectedSide[]): unknown {
  return sides.map(({ session, slice, measure }) => [
    session.study.hash,
    slice.where,
    slice.allStatuses,
    slice.stratifyBy,
    measure,
  ]);
}

/** Sides of one study share a `database` object; comparisons detect a shared study by its identity. */
export function attachDatabases(sides: SelectedSide[], signal: AbortSignal): [ComparisonSide, ComparisonSide] {
  const [a, b] = sides.map((side) => ({ ...side, database: createAbortableDatabase(side.session, signal) }));
  return [a, a.session === b.session ? { ...b, database: a.database } : b];
}

/** Links to `view` in the side's study, filtered by `side.q` and `terms`. */
export function getSideLink(
  library: StudyLibrary,
  side: SelectedSide,
  view: string,
  terms: string[] = [],
  id?: string,
): string {
  const { metric, threshold } = side.measure;
  const params = {
    ...library.getRouteParams(side.session.studySummary),
    q: addTerms(side.q, terms),
    pick: side.pick,
    all: side.slice.allStatuses && "1",
    metric: metric.name,
    [`t.${metric.name}`]: threshold !== null && threshold !== metric.threshold && String(threshold),
  };
  return formatRoute({ view, id, params: omitEmptyParams(params) });
}
