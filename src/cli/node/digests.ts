// Replaces util/digests.ts in the command line's bundle (see vite.config.ts), and is several times as fast.
import { createHash, hash } from "node:crypto";
import { crc32 } from "node:zlib";

export function computeSha256(data: Uint8Array | string): string {
  return hash("sha256", data);
}

export function computeChunkedSha256(chunks: Iterable<string>): string {
  const state = createHash("sha256");
  for (const chunk of chunks) state.update(chunk);
  return state.digest("hex");
}

export function computeCrc32(data: Uint8Array | string, previous = 0): number {
  // zlib resets the checksum when it is given an empty buffer.
  return data.length === 0 ? previous : crc32(data, previous);
}
