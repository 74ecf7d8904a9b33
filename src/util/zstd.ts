import * as zstd from "@bokuweb/zstd-wasm";

let initialization: Promise<void> | undefined;

/** `wasm` is for workers. They cannot resolve its URL, and in WebKit those of a local file cannot fetch a blob. */
export async function loadZstd(wasm?: ArrayBuffer): Promise<typeof zstd> {
  await (initialization ??= (zstd.init as (wasm?: ArrayBuffer) => Promise<void>)(wasm));
  return zstd;
}
