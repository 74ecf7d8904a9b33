// Scans UTF-8 JSON without parsing it.

export const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] =
  new TextEncoder().encode('"\\,:[]{}');

/** The offset of the closing quote of the string at `startOffset`. At least `json.length` if it is unterminated. */
export function findStringEnd(json: Uint8Array, startOffset: number): number {
  let offset = startOffset + 1;
  for (; offset < json.length && json[offset] !== QUOTE; offset++) if (json[offset] === BACKSLASH) offset++;
  return offset;
}
