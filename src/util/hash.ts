import { bytesToHex } from "@noble/hashes/utils.js";
import { computeChunkedSha256, computeSha256 } from "./digests";

export { computeSha256 };

const JSON_CHUNK_ITEM_COUNT = 4096;
/** Every pair of base-32 digits, in order. */
const DIGIT_PAIRS = Array.from({ length: 1024 }, (_, value) => value.toString(32).padStart(2, "0"));

/** Ten times as fast as `computeSha256`, which is the fallback: `crypto.subtle` is undefined on plain HTTP origins. */
export async function computeFileSha256(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  return crypto.subtle
    ? bytesToHex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)))
    : computeSha256(bytes);
}

/** Twelve base-32 characters (60 bits), so that links can carry many prefixes. */
export function computeShortId(...parts: unknown[]): string {
  return shortenDigest(computeSha256(JSON.stringify(parts)));
}

/** Equal to `computeShortId`, for parts that hold whole columns, whose JSON can exceed the maximum string length. */
export function computeShortIdOfColumns(...parts: unknown[]): string {
  return shortenDigest(computeChunkedSha256(iterateJsonChunks(parts)));
}

function* iterateJsonChunks(items: unknown[]): Generator<string> {
  const isNested = items.some(Array.isArray);
  yield "[";
  for (let start = 0; start < items.length; start += isNested ? 1 : JSON_CHUNK_ITEM_COUNT) {
    if (start > 0) yield ",";
    const item = items[start];
    if (Array.isArray(item)) yield* iterateJsonChunks(item);
    else yield JSON.stringify(items.slice(start, start + (isNested ? 1 : JSON_CHUNK_ITEM_COUNT))).slice(1, -1);
  }
  yield "]";
}

function shortenDigest(hexDigest: string): string {
  let id = "";
  let bits = 0;
  // Five hexadecimal digits are four base-32 digits.
  for (let index = 0; index < 15; index++) {
    const charCode = hexDigest.charCodeAt(index);
    bits = (bits << 4) | (charCode - (charCode < 97 ? 48 : 87));
    if (index % 5 === 4) id += DIGIT_PAIRS[(bits >> 10) & 1023] + DIGIT_PAIRS[bits & 1023];
  }
  return id;
}
