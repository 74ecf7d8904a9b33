// Finds a transcript's first hit in its stored JSON, and parses only the messages that may hold it.
import { CLOSE_ARRAY, CLOSE_OBJECT, COMMA, OPEN_ARRAY, OPEN_OBJECT, QUOTE, findStringEnd } from "../util/json-bytes";
import { type Snippet, createFirstHitFinder } from "./hits";
import { createBytePrefilter, createScopePrefilter } from "./byte-prefilter";
import { decodeUtf8 } from "./scan";
import type { Search } from "./search";

/** The offset of the comma or closing bracket that ends the array item at `start`. */
function findArrayItemEnd(json: Uint8Array, start: number): number {
  for (let offset = start, depth = 0; offset < json.length; offset++) {
    const byte = json[offset];
    if (byte === QUOTE) offset = findStringEnd(json, offset);
    else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) depth++;
    else if (depth === 0 && (byte === COMMA || byte === CLOSE_ARRAY)) return offset;
    else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) depth--;
  }
  throw new Error(`unterminated messages array at byte ${start}`);
}

/** Throws on JSON that may have a hit and cannot be parsed. */
export function createJsonHitFinder(search: Search): (json: Uint8Array) => Snippet | undefined {
  const findFirstHit = createFirstHitFinder(search);
  const findCandidateOffset = createBytePrefilter(search);
  const mayBeInScope = createScopePrefilter(search.scope);
  return (json) => {
    let candidateOffset = findCandidateOffset(json, 0);
    if (candidateOffset >= 0 && json[0] !== OPEN_ARRAY) return findFirstHit(JSON.parse(decodeUtf8(json)));
    for (let message = 1, end = 0; candidateOffset >= 0 && json[end] !== CLOSE_ARRAY; message++) {
      const start = end + 1;
      end = findArrayItemEnd(json, start);
      if (end < candidateOffset) continue;
      const messageBytes = json.subarray(start, end);
      const snippet = mayBeInScope(messageBytes) && findFirstHit(JSON.parse(`[${decodeUtf8(messageBytes)}]`));
      if (snippet) return { ...snippet, message };
      candidateOffset = findCandidateOffset(json, end);
    }
    return undefined;
  };
}
