import { closest, distance } from "fastest-levenshtein";

export function getErrorMessage(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // Browsers give QuotaExceededError an empty message.
  const isQuotaExceeded = error.name === "QuotaExceededError";
  return isQuotaExceeded
    ? "the browser's storage is full; remove a study, or use the gramscope command"
    : error.message;
}

/** A "Did you mean" suffix for an error message. Empty if none of `names` is similar to `input`. */
export function formatSuggestion(input: string, names: readonly string[]): string {
  if (names.length === 0) return "";
  const lowerCaseInput = input.toLowerCase();
  const closestName =
    names.find((name) => name.toLowerCase().includes(lowerCaseInput)) ?? closest(lowerCaseInput, names);
  const isSimilar =
    closestName.toLowerCase().includes(lowerCaseInput) ||
    distance(lowerCaseInput, closestName) <= Math.max(2, input.length / 2);
  return isSimilar ? ` Did you mean "${closestName}"?` : "";
}
