export type RouteParams = Readonly<Record<string, string>>;

/** `#/<view>[/<id>]?<params>` */
export interface Route {
  view: string;
  id?: string;
  params: RouteParams;
}

/** `link` is a full URL or its fragment. */
export function parseRoute(link: string): Route {
  const [, view, id, query] = /^\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(link.slice(link.indexOf("#") + 1))!;
  return { view, ...(id && { id }), params: Object.fromEntries(new URLSearchParams(query)) };
}

export function formatRoute({ view, id, params }: Route): string {
  // Unescapes : , / = for readability, except at the end of the URL, where chat apps drop them as punctuation.
  const query = new URLSearchParams(params).toString().replace(/%(3A|2C|2F|3D)(?!$)/g, decodeURIComponent);
  return `#/${view}${id ? `/${id}` : ""}${query && `?${query}`}`;
}

/** Drops parameters whose value is undefined, false or "": an absent parameter takes its default. */
export function omitEmptyParams(params: Record<string, string | false | undefined>): RouteParams {
  return Object.fromEntries(Object.entries(params).filter(([, value]) => value)) as RouteParams;
}

/** The route of `text`, if it is a link that carries its study's source. Such a link opens on any site. */
export function findPermalinkRoute(text: string): Route | undefined {
  const route = text.includes("#/") ? parseRoute(text) : undefined;
  return route?.params.source ? route : undefined;
}
