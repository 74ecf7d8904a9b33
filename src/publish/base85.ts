// Encodes four bytes as five characters that are safe inside a <script>. Base64 would add 3 MB to a paper-sized study,
// and every standard base 85 alphabet contains "<".
import type { Bytes } from "../util/files";

/** The digits are "(" to "|", with "~" substituted for "<". */
const FIRST_DIGIT_CODE = 0x28;
const [LESS_THAN_CODE, SUBSTITUTE_CODE] = [0x3c, 0x7e];

/** The first character encodes the number of padding bytes. */
export function toBase85(bytes: Bytes): string {
  const padded = new Uint8Array(Math.ceil(bytes.length / 4) * 4);
  padded.set(bytes);
  const words = new DataView(padded.buffer);
  const codes = new Uint8Array(1 + (padded.length / 4) * 5);
  codes[0] = FIRST_DIGIT_CODE + padded.length - bytes.length;
  for (let inputOffset = 0, outputOffset = 1; inputOffset < padded.length; inputOffset += 4, outputOffset += 5) {
    for (
      let digitIndex = 4, word = words.getUint32(inputOffset);
      digitIndex >= 0;
      digitIndex--, word = Math.floor(word / 85)
    ) {
      const code = FIRST_DIGIT_CODE + (word % 85);
      codes[outputOffset + digitIndex] = code === LESS_THAN_CODE ? SUBSTITUTE_CODE : code;
    }
  }
  return new TextDecoder().decode(codes);
}

export function fromBase85(text: string): Bytes {
  const codes = new TextEncoder().encode(text);
  const words = new DataView(new ArrayBuffer(Math.floor(codes.length / 5) * 4));
  for (let inputOffset = 1, outputOffset = 0; outputOffset < words.byteLength; outputOffset += 4) {
    let word = 0;
    for (const end = inputOffset + 5; inputOffset < end; inputOffset++) {
      word =
        Math.imul(word, 85) +
        (codes[inputOffset] === SUBSTITUTE_CODE ? LESS_THAN_CODE : codes[inputOffset]) -
        FIRST_DIGIT_CODE;
    }
    words.setInt32(outputOffset, word);
  }
  return new Uint8Array(words.buffer, 0, words.byteLength - (codes[0] - FIRST_DIGIT_CODE));
}
