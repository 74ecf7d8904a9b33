// Text as a sequence of word hashes, so that comparisons ignore case, punctuation and line wrapping.
import { LETTER, SINGLE_CHARACTER_WORD, getCharacterClass } from "../util/character-class";

export const SHINGLE_SIZE = 3;

/** Signed, like the result of `Math.imul`, so that the hashing loops use only 32-bit integers. */
const FNV_OFFSET = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;
/** Keeps hashes in the range that engines store as small integers, which are faster map keys. */
const HASH_MASK = 0x3fffffff;
const POOL_LENGTH = 65_536;

/** Arrays are views of a pool, since allocating a typed array takes longer than hashing a short text. */
let pool = new Int32Array(POOL_LENGTH);
let poolOffset = 0;

/** Returns the offset in `pool` of `length` unused elements. */
function reservePool(length: number): number {
  if (poolOffset + length > pool.length) [pool, poolOffset] = [new Int32Array(Math.max(length, POOL_LENGTH)), 0];
  return poolOffset;
}

export function normalizeText(text: string): string {
  // ASCII is already normalised, and `normalize` is slow to find that out.
  return (/[^\0-~]/.test(text) ? text.normalize("NFKC") : text).toLowerCase();
}

export function hashWords(normalizedText: string): Int32Array {
  const { length } = normalizedText;
  const start = reservePool(length + 1);
  const hashes = pool;
  let end = start;
  let hash = 0;
  let wasLetter = 0;
  // The ends of words are unpredictable, so arithmetic in place of branches makes this loop three times as fast.
  for (let index = 0; index < length; index++) {
    const code = normalizedText.charCodeAt(index);
    const characterClass = getCharacterClass(code);
    const isLetter = +(characterClass === LETTER);
    hashes[end] = hash & HASH_MASK;
    end += wasLetter & ~isLetter;
    hash = Math.imul(hash ^ code, FNV_PRIME) & -isLetter;
    wasLetter = isLetter;
    if (characterClass === SINGLE_CHARACTER_WORD) hashes[end++] = Math.imul(code, FNV_PRIME) & HASH_MASK;
  }
  hashes[end] = hash & HASH_MASK;
  poolOffset = end + wasLetter;
  return hashes.subarray(start, poolOffset);
}

function mixWord(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, FNV_PRIME);
  return product ^ (product >>> 15);
}

/** Shingle `i` ends at word `i`. With padding, every word is in `SHINGLE_SIZE` shingles, even the first and last. */
export function listShingles(words: Int32Array): Int32Array {
  const length = words.length + SHINGLE_SIZE - 1;
  const start = reservePool(length);
  poolOffset += length;
  const shingles = pool.subarray(start, poolOffset);
  // The hashes of the previous word, and of the previous two. Positions outside `words` count as 0.
  let wordHash = mixWord(FNV_OFFSET, 0);
  let pairHash = mixWord(wordHash, 0);
  for (let index = 0; index < length; index++) {
    const word = index < words.length ? words[index] : 0;
    shingles[index] = mixWord(pairHash, word) & HASH_MASK;
    pairHash = mixWord(wordHash, word);
    wordHash = mixWord(FNV_OFFSET, word);
  }
  return shingles;
}

export function hasWordsAt(words: Int32Array, phrase: Int32Array, start: number): boolean {
  // Phrases often share a long prefix, so the last word rejects sooner.
  return (
    words[start + phrase.length - 1] === phrase.at(-1) && phrase.every((word, offset) => words[start + offset] === word)
  );
}
