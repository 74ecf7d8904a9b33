import { createWriteStream } from "node:fs";
import { Writable } from "node:stream";
import { Uint8ArrayReader, ZipWriter } from "@zip.js/zip.js/lib/zip-core-native.js";
import { crc32 } from "node:zlib";
import { loadZstd } from "../../src/util/zstd";

/** Writes a zip of Zstandard entries, as Inspect does, holding one entry in memory at a time. */
export async function writeEvalArchive(path: string, entries: Iterable<[name: string, text: string]>) {
  const zstd = await loadZstd();
  const zip = new ZipWriter(Writable.toWeb(createWriteStream(path)) as WritableStream, {
    useWebWorkers: false,
    // A fixed local timestamp makes the bytes depend only on the seed.
    lastModDate: new Date(2026, 0, 1),
    extendedTimestamp: false,
  });
  for (const [name, text] of entries) {
    const bytes = Buffer.from(text);
    await zip.add(name, new Uint8ArrayReader(zstd.compress(bytes, 3)), {
      passThrough: true,
      compressionMethod: 93,
      uncompressedSize: bytes.length,
      crc32: crc32(bytes),
    });
  }
  await zip.close();
}
