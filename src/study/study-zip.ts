import { BlobWriter, Uint8ArrayReader, ZipWriter } from "@zip.js/zip.js/lib/zip-core-native.js";
import { copyStudy } from "./copy";
import type { Study } from "./study";

export async function createStudyZip(study: Study): Promise<Blob> {
  // Parquet is compressed already.
  const zip = new ZipWriter(new BlobWriter("application/zip"), { level: 0, useWebWorkers: false });
  await copyStudy(study, { write: async (path, bytes) => void (await zip.add(path, new Uint8ArrayReader(bytes))) });
  return zip.close();
}
