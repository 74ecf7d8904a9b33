// Reconstructs, in a worker, a study that the page has sent.
import type { FileSource } from "../../../util/files";
import type { Study } from "../../../study/study";
import { loadZstd } from "../../../util/zstd";

export interface TransferredStudy extends Omit<Study, "source"> {
  zstd: ArrayBuffer;
}

export async function initializeZstd(wasm: ArrayBuffer): Promise<void> {
  await loadZstd(wasm);
}

export async function receiveStudy({ zstd, ...study }: TransferredStudy, sourceProxy: FileSource): Promise<Study> {
  await initializeZstd(zstd);
  return { ...study, source: { read: (path, version) => sourceProxy.read(path, version) } };
}
