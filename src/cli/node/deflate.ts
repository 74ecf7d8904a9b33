import { promisify } from "node:util";
import { constants, deflateRaw } from "node:zlib";
import { DEFLATE_LEVEL, type SegmentDeflater } from "../../exporters/deflate";

/** Runs in the thread pool. The output fits one chunk, since each further one would wait for the main thread. */
export const deflateSegmentNatively: SegmentDeflater = async (bytes) => {
  const options = { level: DEFLATE_LEVEL, finishFlush: constants.Z_SYNC_FLUSH, chunkSize: bytes.length + 1024 };
  return [await promisify(deflateRaw)(bytes, options)];
};
