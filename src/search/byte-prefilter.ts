// Rejects most transcripts from their JSON bytes. False positives are allowed; false negatives are not.
import { greatestIndex } from "d3-array";
import { BACKSLASH } from "../util/json-bytes";
import {
  type ByteLookupTable,
  createByteFinder,
  toCaseInsensitivePattern,
  getPatternLength,
  matchesAt,
  toLookupTable,
} from "./find-bytes";
import { extractRequiredPatterns } from "./required-patterns";
import { type SearchScope, type Search, toRegExp } from "./search";

type BytePrefilter = (json: Uint8Array, from: number) => number;

const HEX_DIGITS = "0123456789abcdefABCDEF";
/** A \u escape could encode a pattern character. Control-character escapes, which are common, cannot. */
const ASCII_ESCAPE = [..."\\u00", "234567", HEX_DIGITS];
const ANY_ESCAPE = [..."\\u", HEX_DIGITS, HEX_DIGITS, HEX_DIGITS, HEX_DIGITS];
const IS_ALPHANUMERIC_BYTE = Array.from({ length: 256 }, (_, byte) => /[a-z\d]/i.test(String.fromCharCode(byte)));
/** A longer separator is assumed to match. */
const MAX_SEPARATOR_BYTES = 64;

/** Whether the byte at `offset` can separate words: it is not alphanumeric, or it may be in an escape such as \u2028. */
function isSeparatorByte(json: Uint8Array, offset: number): boolean {
  if (!IS_ALPHANUMERIC_BYTE[json[offset]]) return true;
  for (let distance = 1; distance <= 5; distance++) if (json[offset - distance] === BACKSLASH) return true;
  return false;
}

/** Whether only separator bytes lie between `from` and `word`, scanning forwards (1) or backwards (-1). */
function isAdjacentWord(json: Uint8Array, from: number, step: 1 | -1, word: ByteLookupTable | undefined): boolean {
  if (!word) return true;
  for (let offset = from; Math.abs(offset - from) < MAX_SEPARATOR_BYTES; offset += step) {
    if (matchesAt(json, step > 0 ? offset : offset + 1 - getPatternLength(word), word)) return true;
    if (!isSeparatorByte(json, offset)) return false;
  }
  return true;
}

/** Matches the phrase's longest word with its two neighbours. A single word is often in every transcript. */
function createPhrasePrefilter(phrase: string): BytePrefilter | undefined {
  const words = phrase.match(/[a-z\d]+/gi) ?? ([] as string[]);
  const i = greatestIndex(words, (word: string) => word.length) ?? -1;
  if (i < 0 || words[i].length < 2) return undefined;
  const [before, after] = [words[i - 1], words[i + 1]].map((word) =>
    word ? toLookupTable(toCaseInsensitivePattern(word)) : undefined,
  );
  const hasAdjacentWords = (json: Uint8Array, offset: number): boolean =>
    json[offset] === BACKSLASH ||
    (isAdjacentWord(json, offset - 1, -1, before) && isAdjacentWord(json, offset + words[i].length, 1, after));
  return createByteFinder([toCaseInsensitivePattern(words[i]), ASCII_ESCAPE], hasAdjacentWords);
}

function createRegexPrefilter(pattern: RegExp): BytePrefilter | undefined {
  const requiredPatterns = extractRequiredPatterns(pattern);
  const escape = /[\x80-\xff]/.test(requiredPatterns.join()) ? ANY_ESCAPE : ASCII_ESCAPE;
  return requiredPatterns.length > 0 ? createByteFinder([...requiredPatterns, escape]) : undefined;
}

/** The prefilter returns the offset of the next candidate hit, or -1 if there is none. */
export function createBytePrefilter(search: Search): BytePrefilter {
  return (
    (search.regex ? undefined : createPhrasePrefilter(search.pattern)) ??
    createRegexPrefilter(toRegExp(search)) ??
    ((_, from) => from)
  );
}

/** A message has text in a scope only if its role or a part's type is one of these. See `getPartScope`. */
const SCOPE_MARKERS: Record<Exclude<SearchScope, "text">, string[]> = {
  reasoning: ["reasoning"],
  speech: ["assistant"],
  tool: ["call", "result", "tool"],
  user: ["user"],
  system: ["system", "developer"],
};

/** Whether a stored message may have text in this scope. */
export function createScopePrefilter(scope: SearchScope): (message: Uint8Array) => boolean {
  if (scope === "text") return () => true;
  const findMarker = createByteFinder([...SCOPE_MARKERS[scope].map((marker) => [...`"${marker}"`]), ASCII_ESCAPE]);
  return (message) => findMarker(message) >= 0;
}
