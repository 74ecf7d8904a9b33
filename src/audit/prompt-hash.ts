import { computeSha256 } from "../util/hash";

/** Every run of a batch hashes the same few texts. */
const promptHashCache = new Map<string, string>();

export function hashPrompt(text: string): string {
  if (!promptHashCache.has(text)) promptHashCache.set(text, computeSha256(text).slice(0, 12));
  return promptHashCache.get(text)!;
}
