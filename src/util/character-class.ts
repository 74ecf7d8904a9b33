// Splits text into words one UTF-16 code unit at a time, which is several times as fast as a regular expression.

export const SEPARATOR = 1;
export const LETTER = 2;
/** In scripts without spaces, each character counts as a word. */
export const SINGLE_CHARACTER_WORD = 3;

const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
/** By code unit, filled on first use. */
const characterClasses = new Uint8Array(0x10000);

export function getCharacterClass(code: number): number {
  return (characterClasses[code] ||= classifyCharacter(String.fromCharCode(code)));
}

function classifyCharacter(character: string): number {
  if (UNSPACED_SCRIPT.test(character)) return SINGLE_CHARACTER_WORD;
  return /[\p{L}\p{N}\p{M}]/u.test(character) ? LETTER : SEPARATOR;
}
