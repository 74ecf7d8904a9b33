import type { RouteParams, Route } from "../../../view-state/route";
import type { Router } from "../../app/router.svelte";

export const EXPERIMENT_KINDS = ["replay", "investigation", "driver"];

const VIEW_PARAMS = ["from", "remove", "env", "tab", "do", "batch"];

/** A route in this view with `params`. Clears the other `VIEW_PARAMS`. */
export function getInvestigateRoute(router: Router, params: RouteParams = {}): Route {
  return router.buildRoute({ ...Object.fromEntries(VIEW_PARAMS.map((name) => [name, undefined])), ...params });
}
