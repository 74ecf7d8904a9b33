// The command line's bundle replaces this module with cli/node/digests.ts, which gives the same results natively.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import CRC32 from "crc-32";

const encoder = new TextEncoder();

export function computeSha256(data: Uint8Array | string): string {
  return bytesToHex(sha256(typeof data === "string" ? encoder.encode(data) : data));
}

/** The SHA-256 of the concatenated `chunks`. */
export function computeChunkedSha256(chunks: Iterable<string>): string {
  const hash = sha256.create();
  for (const chunk of chunks) hash.update(encoder.encode(chunk));
  return bytesToHex(hash.digest());
}

/** Unsigned. `previous` is the checksum of the data before `data`. */
export function computeCrc32(data: Uint8Array | string, previous = 0): number {
  return (typeof data === "string" ? CRC32.str(data.toWellFormed(), previous) : CRC32.buf(data, previous)) >>> 0;
}
