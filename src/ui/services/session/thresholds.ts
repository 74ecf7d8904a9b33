import type { Metric } from "../../../study/manifest";
import { parseRoute } from "../../../view-state/route";
import type { Router } from "../../app/router.svelte";

/** Pass `isFinal` as false during a drag, so that the whole drag adds one history entry. */
export function setThreshold(router: Router, metric: Metric, threshold: number | null, isFinal = true): void {
  const isDefault = threshold === null || (threshold === metric.threshold && router.params.t === undefined);
  const changes = { [`t.${metric.name}`]: isDefault ? undefined : String(threshold) };
  if (isFinal) router.set(changes);
  else router.preview(changes);
}

/** Restores the thresholds in the URL, after a drag was cancelled. */
export function cancelThresholdPreview(router: Router): void {
  router.route = parseRoute(location.hash);
}
