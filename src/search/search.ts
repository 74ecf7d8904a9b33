export const SEARCH_SCOPES = ["text", "reasoning", "speech", "tool", "user", "system"] as const;
export type SearchScope = (typeof SEARCH_SCOPES)[number];

/** In characters. */
export const MAX_SEARCH_LENGTH = 1000;

/** A phrase or a regular expression, in one kind of part or (`text`) anywhere. */
export interface Search {
  scope: SearchScope;
  pattern: string;
  regex: boolean;
  /** A filter with no text term. Only the transcripts that match it are searched. */
  within?: string;
}

/** Equal for searches with equal results. */
export function getSearchKey(search: Search): string {
  return `${formatSearchTerm(search)}\n${search.within ?? ""}`;
}

/** `text` as a double-quoted string of the filter language. */
export function quoteFilterString(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}

/** The search as a term of the filter language. Equal searches have equal terms. */
export function formatSearchTerm({ scope, pattern, regex }: Search): string {
  const text = regex ? `/${pattern}/` : quoteFilterString(pattern);
  return scope === "text" ? text : `${scope}:${text}`;
}

/** Throws on a regular expression that is not valid. */
export function toRegExp({ pattern, regex }: Search): RegExp {
  // Unicode mode rejects common escapes such as \- and \", so it is enabled only for syntax that needs it.
  if (regex) return new RegExp(pattern, /\\[pPu]\{/.test(pattern) ? "gimu" : "gim");
  // A phrase matches any run of whitespace, and both straight and curly quotation marks.
  const source = pattern
    .trim()
    .replace(/[^\s'‘’"“”]+/g, RegExp.escape)
    .replace(/\s+/g, "\\s+")
    .replace(/['‘’]/g, "['‘’]")
    .replace(/["“”]/g, '["“”]');
  return new RegExp(source, "gi");
}
