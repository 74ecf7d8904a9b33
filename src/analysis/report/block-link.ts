// A block's link is a route within the report's study. One from an imported report is untrusted.
import { getDefinition } from "../../study/derived-columns";
import type { Manifest } from "../../study/manifest";
import { getDerivationParamName, readLinkedDerivations } from "../../view-state/linked-derivations";
import { type Route, type RouteParams, formatRoute, omitEmptyParams, parseRoute } from "../../view-state/route";

/** Views that only read the study. The others can run SQL, call a model or edit stored data. */
const LINKABLE_VIEWS = "overview gap effects behaviours trajectories trajectory compare claims health review".split(
  " ",
);
/** Parameters that select or download a study, and so would leave the report's. */
const STUDY_PARAMS = ["study", "h", "source", "setup", "import_setup", "bytes", "members"];
/** Parameters that name a second study. A URL there is fetched. */
const OTHER_STUDY_PARAMS = ["with", "beside"];

/** Null if `link` is not a route that a block may open. */
export function sanitizeBlockLink(link: string | null): string | null {
  if (!link?.startsWith("#/")) return null;
  const { view, id, params } = parseRoute(link);
  const names = [id, ...OTHER_STUDY_PARAMS.map((name) => params[name])];
  if (!LINKABLE_VIEWS.includes(view) || names.some((name) => name && !/^[\w-]+$/.test(name))) return null;
  const entries = Object.entries(params).filter(([name]) => !STUDY_PARAMS.includes(name));
  return formatRoute({ view, id, params: Object.fromEntries(entries) });
}

export function formatBlockLink(
  view: string,
  params: Record<string, string | false | undefined> = {},
  id?: string,
): string | null {
  return sanitizeBlockLink(formatRoute({ view, id, params: omitEmptyParams(params) }));
}

/** The route of `link` in the study with `manifest`, without the derived columns that this study already stores. */
export function resolveBlockLink(link: string, { metrics, factors }: Manifest, studyParams: RouteParams = {}): Route {
  const route = parseRoute(link);
  const storedNames = readLinkedDerivations(route.params)
    .filter(({ name, when }) =>
      [...metrics, ...factors].some((field) => field.name === name && field.definition === getDefinition({ when })),
    )
    .map(getDerivationParamName);
  const entries = Object.entries(route.params).filter(([name]) => !storedNames.includes(name));
  return { ...route, params: { ...studyParams, ...Object.fromEntries(entries) } };
}
