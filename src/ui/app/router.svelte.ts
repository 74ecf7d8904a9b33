import { type RouteParams, type Route, formatRoute, omitEmptyParams, parseRoute } from "../../view-state/route";

/** Undefined or empty removes a parameter, which restores its default. */
export type ParamChanges = Record<string, string | undefined>;

/** Parameters that identify a position in one transcript. */
const TRANSCRIPT_PARAMS = ["m", "quote", "branch", "side", "span"];
/** Parameters that select the study, the rows and the statistics. They persist across views. */
const SHARED_PARAM_PATTERN =
  /^(study|h|q|pick|members|tagged|all|pool|t|(?:t|metric|factor)\..+|metric|stat|logs|by|split|x|y|sort|cols)$/;
/** Changing one of these invalidates a shared link's `members`. */
const ROW_SET_PARAMS = ["q", "pick", "sort"];

/** The URL fragment is the only store of view state. */
export class Router {
  /** The parsed URL fragment, except during a `preview`. */
  route: Route = $state.raw(parseRoute(location.hash));

  constructor() {
    addEventListener("hashchange", () => (this.route = parseRoute(location.hash)));
  }

  get params(): RouteParams {
    return this.route.params;
  }

  buildRoute(
    changes: ParamChanges,
    view = this.route.view,
    id = view === this.route.view ? this.route.id : undefined,
  ): Route {
    const currentRoute = this.route;
    const retainedEntries = Object.entries(currentRoute.params).filter(
      ([name]) => view === currentRoute.view || SHARED_PARAM_PATTERN.test(name),
    );
    const params: ParamChanges = Object.fromEntries(retainedEntries);
    if (id !== currentRoute.id) for (const name of TRANSCRIPT_PARAMS) delete params[name];
    if (ROW_SET_PARAMS.some((name) => name in changes && (changes[name] || undefined) !== params[name]))
      delete params.members;
    return { view, id, params: omitEmptyParams({ ...params, ...changes }) };
  }

  href(changes: ParamChanges, view?: string, id?: string): string {
    return formatRoute(this.buildRoute(changes, view, id));
  }

  navigate(route: Route, replace = false): void {
    const hash = formatRoute(route);
    if (hash !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", hash);
    this.route = route;
  }

  set(changes: ParamChanges, replace = false): void {
    this.navigate(this.buildRoute(changes), replace);
  }

  /** Updates `route` but not the URL, during a drag. The final `set` adds one history entry. */
  preview(changes: ParamChanges): void {
    this.route = this.buildRoute(changes);
  }
}
