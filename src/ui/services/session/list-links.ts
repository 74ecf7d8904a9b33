// Links from a displayed number to the list of the trajectories that it counts.
import type { GroupEstimate } from "../../../query/estimates";
import { addTerms } from "../../../query/filter/edit";
import { getGroupUnionTerms, getGroupTerms } from "../../../query/groups";
import { getIncludedTerms, formatFlagTerm } from "../../../query/slice";
import type { ViewState } from "../../../view-state/view-state";
import type { Metric } from "../../../study/manifest";
import type { Router } from "../../app/router.svelte";

/** The URL of the trajectory list, with `terms` added to the filter. */
export function buildListLink(router: Router, state: ViewState, terms: string[]): string {
  return router.href({ q: addTerms(state.q, terms) }, "trajectories");
}

/** `buildListLink` for only the runs that rates include, so that the list's length equals the clicked number. */
export function buildIncludedRunsLink(router: Router, state: ViewState, terms: string[]): string {
  return buildListLink(router, state, [...terms, ...getIncludedTerms(state.slice)]);
}

/** Lists the k flagged runs of `cell`. If k is 0, or for a mean, it lists the n included runs. */
export function buildEstimateLink(router: Router, state: ViewState, cell: GroupEstimate): string {
  if (cell.n === 0) return buildListLink(router, state, getGroupTerms(cell));
  return buildIncludedRunsLink(router, state, [
    ...getGroupTerms(cell),
    cell.k ? formatFlagTerm(cell.measure) : `has:${cell.measure.metric.name}`,
  ]);
}

export function buildExcludedRunsLink(router: Router, state: ViewState, terms: string[], metrics: Metric[]): string {
  const includedTerms = [...getIncludedTerms(state.slice), ...metrics.map(({ name }) => `has:${name}`)];
  return buildListLink(router, state, [...terms, `-(${includedTerms.join(" ")})`]);
}

/** Narrows the filter to the union of `groups`, each a list of filter terms. */
export function filterToGroups(router: Router, state: ViewState, groups: string[][]): void {
  router.set({ q: addTerms(state.q, getGroupUnionTerms(groups)) });
}
