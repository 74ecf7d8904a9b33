// Finds which of many phrases occur in a text, word for word, in one pass.
import { listDecodedTexts, unescapeText } from "./decode-text";
import { HashMultimap } from "./hash-multimap";
import { SHINGLE_SIZE, hasWordsAt, hashWords, listShingles, normalizeText } from "./word-hashes";

/** Shorter text holds neither a seed nor a metadata phrase. */
export const MIN_MATCHED_LENGTH = 6;

/** A text that is decoded and hashed once, for several indexes. */
export interface TokenizedText {
  normalized: string;
  words: Int32Array;
  shingles: Int32Array;
}

export function tokenizeText(text: string): TokenizedText {
  return tokenizeDecoded(unescapeText(text));
}

/** `text` itself, and the texts that it embeds. */
export function tokenizeAll(text: string): TokenizedText[] {
  return listDecodedTexts(text).map(tokenizeDecoded);
}

export function tokenizeDecoded(text: string): TokenizedText {
  const normalized = normalizeText(text);
  const words = hashWords(normalized);
  return { normalized, words, shingles: listShingles(words) };
}

interface PhraseEntry<T> {
  item: T;
  words: Int32Array;
  /** The index of the word at which the entry's key ends. */
  keyIndex: number;
  firstWord: string;
}

export class PhraseIndex<T> {
  private readonly entriesByShingle = new HashMultimap<PhraseEntry<T>>();
  private readonly entriesByWord = new HashMultimap<PhraseEntry<T>>();

  add({ normalized, words, shingles }: TokenizedText, item: T): void {
    const isShort = words.length < SHINGLE_SIZE;
    let keyIndex = isShort ? 0 : SHINGLE_SIZE - 1;
    // Phrases often share a prefix, and an unused key keeps the candidate lists short.
    while (!isShort && keyIndex < words.length - 1 && this.entriesByShingle.get(shingles[keyIndex])) keyIndex++;
    const entry = { item, words, keyIndex, firstWord: /[\p{L}\p{N}]+/u.exec(normalized)?.[0] ?? "" };
    if (isShort) this.entriesByWord.add(words[0], entry);
    else this.entriesByShingle.add(shingles[keyIndex], entry);
  }

  find(text: TokenizedText): T[] {
    const wordMatches = findMatches(this.entriesByWord, text.words, text);
    const matches = wordMatches.concat(findMatches(this.entriesByShingle, text.shingles, text));
    return matches.length > 1 ? [...new Set(matches)] : matches;
  }
}

/** The item of each phrase in `text` whose key is one of `keys`, which are the words or shingles of `text`. */
function findMatches<T>(entries: HashMultimap<PhraseEntry<T>>, keys: Int32Array, text: TokenizedText): T[] {
  let items: Set<T> | undefined;
  for (const index of entries.findIndexes(keys)) {
    for (const { item, words, keyIndex, firstWord } of entries.get(keys[index])!) {
      if (items?.has(item) || !hasWordsAt(text.words, words, index - keyIndex)) continue;
      // The hash of a single word collides by chance in a large study.
      if (words.length > 1 || text.normalized.includes(firstWord)) (items ??= new Set()).add(item);
    }
  }
  return items ? [...items] : [];
}
