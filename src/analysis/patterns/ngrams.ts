// Phrases of one to three words, as hashes.
import { sum } from "d3-array";
import { LETTER, SEPARATOR, SINGLE_CHARACTER_WORD, getCharacterClass } from "../../util/character-class";

const UNDERSCORE = "_".charCodeAt(0);
const MAX_SEPARATOR_LENGTH = 4;
const MAX_WORD_LENGTH = 60;

function mixHashes(a: number, b: number): number {
  const product = Math.imul(a ^ (a >>> 15), 0x2c1b3c6d) + b;
  return Math.imul(product ^ (product >>> 13), 0x297a2d39);
}

/** Calls `visit` with each phrase's hash, which ignores ASCII case and punctuation, and its range in `text`. */
export function visitNgrams(text: string, visit: (hash: number, start: number, end: number) => void): void {
  // The previous word, and the phrase of the previous two. A start of -1 means that there is none.
  let [wordHash, wordStart, pairHash, pairStart, previousEnd] = [0, -1, 0, -1, 0];
  let index = 0;
  while (index < text.length) {
    const start = index;
    let hash = 0x811c9dc5 | 0;
    for (; index < text.length; index++) {
      const code = text.charCodeAt(index);
      const characterClass = code === UNDERSCORE ? LETTER : getCharacterClass(code);
      if (characterClass === SEPARATOR || (characterClass === SINGLE_CHARACTER_WORD && index > start)) break;
      hash = Math.imul(hash ^ (code | 32), 0x01000193);
      if (characterClass === SINGLE_CHARACTER_WORD && ++index) break;
    }
    const isTooLong = index - start > MAX_WORD_LENGTH;
    if (isTooLong || start - previousEnd > MAX_SEPARATOR_LENGTH || text[start] === "\n") wordStart = pairStart = -1;
    if (index === start) index++;
    else if (!isTooLong) {
      visit(mixHashes(hash, 0), start, index);
      if (pairStart >= 0) visit(mixHashes(pairHash, hash), pairStart, index);
      pairHash = mixHashes(wordHash, hash);
      pairStart = wordStart;
      if (pairStart >= 0) visit(pairHash, pairStart, index);
      wordHash = hash;
      wordStart = start;
      previousEnd = index;
    }
  }
}

/** The hashes that `visitNgrams` gives for each of `texts`, as views of one array. */
export function hashNgrams(texts: string[]): Int32Array[] {
  // A word has at least one character, and ends at most three phrases.
  const buffer = new Int32Array(3 * sum(texts, ({ length }) => length));
  let count = 0;
  const appendHash = (hash: number): void => void (buffer[count++] = hash);
  const endOffsets = texts.map((text) => {
    visitNgrams(text, appendHash);
    return count;
  });
  const hashes = buffer.slice(0, count);
  return endOffsets.map((end, index) => hashes.subarray(endOffsets[index - 1] ?? 0, end));
}
