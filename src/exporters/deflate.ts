import { Deflate } from "fflate";

/** Higher levels take several times as long, and make a log about a tenth smaller. */
export const DEFLATE_LEVEL = 1;

/** Compresses `bytes` to raw deflate blocks that end with a sync flush, so that results can be concatenated. */
export type SegmentDeflater = (bytes: Uint8Array) => Promise<Uint8Array[]>;

export const deflateSegment: SegmentDeflater = async (bytes) => {
  const chunks: Uint8Array[] = [];
  const deflate = new Deflate({ level: DEFLATE_LEVEL }, (chunk) => chunks.push(chunk));
  deflate.push(bytes);
  deflate.flush(true);
  return chunks;
};
