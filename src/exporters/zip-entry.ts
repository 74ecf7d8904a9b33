import { Uint8ArrayReader, type ZipWriter } from "@zip.js/zip.js/lib/zip-core-native.js";
import { concatBytes } from "@noble/hashes/utils.js";
import { computeCrc32 } from "../util/digests";
import type { SegmentDeflater } from "./deflate";

const DEFLATE_METHOD = 8;
const EMPTY_FINAL_BLOCK = Uint8Array.of(3, 0);
/** Deflate finds a repeat only within 32 kB, and a shorter text compresses better with its surroundings. */
const MIN_SEGMENTED_LENGTH = 32_768;

/**
 * Adds a deflated entry with the concatenation of `segments`. A segment that repeats is compressed only once.
 * Compression starts at once, and the entry is written after `previousEntry`.
 */
export async function addTextEntry(
  zip: ZipWriter<unknown>,
  path: string,
  segments: string[],
  deflate: SegmentDeflater,
  previousEntry?: Promise<void>,
): Promise<void> {
  const isSegmented = segments.reduce((total, { length }) => total + length, 0) >= MIN_SEGMENTED_LENGTH;
  const encodedSegments: { text: string; bytes: Uint8Array; chunks: Promise<Uint8Array[]> }[] = [];
  let [crc32, uncompressedSize] = [0, 0];
  for (const text of isSegmented ? segments : [segments.join("")]) {
    const previous = encodedSegments.find((segment) => segment.text === text);
    const bytes = previous?.bytes ?? new TextEncoder().encode(text);
    encodedSegments.push(previous ?? { text, bytes, chunks: deflate(bytes) });
    crc32 = computeCrc32(bytes, crc32);
    uncompressedSize += bytes.length;
  }
  const chunks = await Promise.all(encodedSegments.map((segment) => segment.chunks));
  const compressed = concatBytes(...chunks.flat(), EMPTY_FINAL_BLOCK);
  await previousEntry;
  const options = { passThrough: true, compressionMethod: DEFLATE_METHOD, crc32, uncompressedSize };
  await zip.add(path, new Uint8ArrayReader(compressed), options);
}
