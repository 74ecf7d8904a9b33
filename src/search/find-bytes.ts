/** For each index of a pattern, the allowed bytes, each as the character with that code. */
export type BytePattern = string[];

/** A `BytePattern` as a table: byte b is allowed at index i if the entry at 256 * i + b is 1. */
export type ByteLookupTable = Uint8Array;

/** `text` is ASCII. */
export function toCaseInsensitivePattern(text: string): BytePattern {
  return Array.from(text, (character) => character.toLowerCase() + character.toUpperCase());
}

const toCharCodes = (characters: string): number[] => Array.from(characters, (character) => character.charCodeAt(0));

export function toLookupTable(pattern: BytePattern): ByteLookupTable {
  const lookupTable = new Uint8Array(256 * pattern.length);
  for (const [i, characters] of pattern.entries())
    for (const code of toCharCodes(characters)) lookupTable[256 * i + code] = 1;
  return lookupTable;
}

export const getPatternLength = (lookupTable: ByteLookupTable): number => lookupTable.length / 256;

export function matchesAt(bytes: Uint8Array, start: number, lookupTable: ByteLookupTable): boolean {
  const length = getPatternLength(lookupTable);
  if (start < 0 || start + length > bytes.length) return false;
  for (let i = 0; i < length; i++) if (lookupTable[256 * i + bytes[start + i]] === 0) return false;
  return true;
}

/** A separate function so that the JIT optimizes it early: this is the hot loop of a search with no hits. */
function findNextPair(view: DataView, startOffset: number, end: number, stride: number, pairs: Uint8Array): number {
  let offset = startOffset;
  while (offset < end && pairs[view.getUint16(offset, true)] === 0) offset += stride;
  return offset;
}

/**
 * The finder returns the offset of the next match of any of `patterns`, or -1. Each pattern has at least two bytes.
 * Every match overlaps one of the byte pairs at multiples of `stride`, so only those are examined. Matches that
 * `acceptMatch` rejects are skipped.
 */
export function createByteFinder(
  patterns: BytePattern[],
  acceptMatch?: (bytes: Uint8Array, start: number) => boolean,
): (bytes: Uint8Array, startOffset?: number) => number {
  const lookupTables = patterns.map(toLookupTable);
  const stride = Math.min(8, ...patterns.map(({ length }) => length - 1));
  // For each byte pair, a bit mask of the indexes at which a pattern contains it.
  const pairs = new Uint8Array(1 << 16);
  for (const pattern of patterns) {
    const codes = pattern.map(toCharCodes);
    for (let i = 0; i < stride; i++) {
      for (const first of codes[i]) for (const second of codes[i + 1]) pairs[first | (second << 8)] |= 1 << i;
    }
  }

  function isMatch(bytes: Uint8Array, start: number): boolean {
    for (const lookupTable of lookupTables)
      if (matchesAt(bytes, start, lookupTable)) return acceptMatch?.(bytes, start) ?? true;
    return false;
  }

  return (bytes, startOffset = 0) => {
    const [view, end] = [new DataView(bytes.buffer, bytes.byteOffset, bytes.length), bytes.length - 1];
    for (
      let offset = startOffset + stride - 1;
      (offset = findNextPair(view, offset, end, stride, pairs)) < end;
      offset += stride
    ) {
      const positionMask = pairs[view.getUint16(offset, true)];
      for (let i = stride - 1; i >= 0; i--) {
        if (positionMask & (1 << i) && isMatch(bytes, offset - i)) return offset - i;
      }
    }
    return -1;
  };
}
