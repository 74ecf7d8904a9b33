import type { DECOMPRESSORS } from "./parquet-read";
import { StudyReader } from "./reader";
import type { Study } from "./study";
import { loadZstd } from "../util/zstd";

/** Resolves once the WebAssembly has loaded. Several times as fast as the JavaScript `DECOMPRESSORS`. */
export async function loadWasmDecompressors(): Promise<typeof DECOMPRESSORS> {
  const zstd = await loadZstd();
  return { ZSTD: (input, size) => zstd.decompress(input, { defaultHeapSize: size }) };
}

/** A reader with the WebAssembly decompressors, for reading many transcripts. */
export async function createBulkReader(study: Study): Promise<StudyReader> {
  return new StudyReader(study, await loadWasmDecompressors());
}
