import { truncateText } from "../util/format";
import { type Search, formatSearchTerm } from "./search";

/** The timeout for a regex on one shard or one transcript. Phrase searches need none. */
export const REGEX_TIMEOUT_SECONDS = 5;

/** Runs `task`, and aborts it after `REGEX_TIMEOUT_SECONDS`. The implementation is platform-specific. */
export type TimeoutRunner = <T>(search: Search, task: () => T) => T;

export function createRegexTimeoutError(search: Search): Error {
  return new Error(
    `The search for ${truncateText(formatSearchTerm(search), 80)} was stopped after ${REGEX_TIMEOUT_SECONDS} seconds without progress. ` +
      "Simplify it: a repeat inside a repeat, as in (a+)+, may never end.",
  );
}
