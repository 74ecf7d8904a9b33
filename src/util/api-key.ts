/** Strips surrounding whitespace, quotes and a "Bearer" prefix. */
export function normalizeApiKey(text: string): string {
  return text
    .trim()
    .replace(/^(["'])(.*)\1$/, "$2")
    .replace(/^Bearer\s+/i, "");
}
