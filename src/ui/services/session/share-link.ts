import { runQuery } from "../../../query/database";
import { buildRowListQuery } from "../../../query/row-list";
import { decodeIdPrefixSet, encodeIdPrefixSet } from "../../../query/id-prefix-set";
import { formatPermalinkParams } from "../../../sources/permalink";
import { type Route, formatRoute, omitEmptyParams } from "../../../view-state/route";
import { readViewState } from "../../../view-state/view-state";
import type { ParamChanges, Router } from "../../app/router.svelte";
import type { Session } from "./session";
import { LOOPBACK_HOSTNAMES } from "../site/site";
import { getSourcePointer } from "../site/source-settings";

const MAX_LINK_LENGTH = 2000;
const MAX_LINK_MEMBERS = MAX_LINK_LENGTH / 6;

export interface ShareLink {
  link: string;
  /** The number of trajectories that the link lists. Undefined when it has only the filter. */
  memberCount?: number;
}

/** A URL with the current view, the study's hash, its source and set-up if it has a source, and, if they fit, the ids of the filtered rows. */
export async function createShareLink(
  router: Router,
  session: Session,
  changes: ParamChanges = {},
): Promise<ShareLink> {
  const toAbsoluteUrl = (route: Route): string => location.href.split("#")[0] + formatRoute(route);
  const pointer = getSourcePointer(session);
  const tagged = await session.annotations.encodeRouteTags(router.params);
  const createLink = (viewRoute: Route): string => {
    const route = { ...viewRoute, params: omitEmptyParams({ ...viewRoute.params, tagged }) };
    if (!pointer) return toAbsoluteUrl(route);
    // The study's id means nothing in another browser.
    const { study, ...viewParams } = route.params;
    return toAbsoluteUrl({
      ...route,
      params: { ...formatPermalinkParams(pointer, session.manifest.setup), ...viewParams },
    });
  };
  const baseRoute = router.buildRoute(
    { ...changes, tagged: undefined, h: session.study.hash.slice(0, 12) },
    router.route.view || "overview",
  );
  const { members: linkedMembers, ...params } = baseRoute.params;
  const members = session.queryManager.isReady ? await encodeCurrentRows(router, session) : linkedMembers;
  // `pick` already lists the rows of a manual selection, so it needs no `members`.
  const isManualSelection = params.pick !== undefined && !params.q;
  const routeWithMembers = members && {
    ...baseRoute,
    params: { ...params, [isManualSelection ? "pick" : "members"]: members },
  };
  // The source, set-up and tags do not count towards the length, so that they never displace the members.
  if (routeWithMembers && (isManualSelection || toAbsoluteUrl(routeWithMembers).length < MAX_LINK_LENGTH)) {
    return { link: createLink(routeWithMembers), memberCount: decodeIdPrefixSet(members).prefixes.length };
  }
  return {
    link: createLink({ ...baseRoute, params }),
    memberCount: isManualSelection ? decodeIdPrefixSet(params.pick).prefixes.length : undefined,
  };
}

async function encodeCurrentRows(router: Router, session: Session): Promise<string | undefined> {
  const { slice, order, pick } = readViewState(session.manifest, router.params);
  const rows = await runQuery(session.queryManager, buildRowListQuery(slice, order));
  return rows.length > 0 && (pick || rows.length <= MAX_LINK_MEMBERS)
    ? encodeIdPrefixSet(rows, await session.readIds())
    : undefined;
}

/** Returns false if the browser denies access, as it does on plain HTTP. */
export async function copyToClipboard(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

/** Whether a link to the study works only on this machine. */
export function isPrivateStudy({ isLocal }: Pick<Session, "isLocal">): boolean {
  return isLocal || ["", "[::1]", ...LOOPBACK_HOSTNAMES].includes(location.hostname);
}
