import { type RouteParams, formatRoute } from "../../../view-state/route";
import type { StudySummary } from "../../../study/catalogue";
import type { BatchController } from "../batch/batch-controller.svelte";
import type { StudyLibrary } from "../../services/storage/library.svelte";
import type { Router } from "../../app/router.svelte";

/** The URL of a form, or of the batch `batchId`. Retains the shared parameters and drops the current form's. */
export function getRunViewLink(router: Router, params: RouteParams, batchId?: string): string {
  const sharedParams = router.buildRoute({}, "overview").params;
  return formatRoute({ view: "run", id: batchId, params: { ...sharedParams, ...params } });
}

export function navigateToBatch(router: Router, { id }: BatchController): void {
  location.hash = getRunViewLink(router, {}, id);
}

/** The link that compares a batch's study with its baseline, built from `stored.routeParams`. */
export function getComparisonLink(
  library: StudyLibrary,
  { stored }: BatchController,
  { id }: StudySummary,
): { text: string; href: string } | undefined {
  const { beside, design: _, ...routeParams } = stored.routeParams;
  const createLink = (text: string, params: RouteParams): { text: string; href: string } => ({
    text,
    href: formatRoute({ view: "compare", params }),
  });
  // No link if the baseline study has been removed.
  const otherStudy = beside ?? routeParams.with;
  if (otherStudy && !library.find({ study: otherStudy })) return undefined;
  if (beside) return createLink("Compare with the rerun", { study: beside, with: id, ...routeParams });
  if (routeParams.with) return createLink("Compare with the source", { study: id, ...routeParams });
  return routeParams.judges ? createLink("Compare the judges", { study: id, ...routeParams }) : undefined;
}
