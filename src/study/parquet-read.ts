import { decompress } from "fzstd";
import { parquetMetadataAsync, parquetRead } from "hyparquet";
import type { Table, Value } from "./columns";
import type { Bytes } from "../util/files";
import { MAX_TRAJECTORIES } from "../util/limits";
import { validateParquetSizes } from "./parquet-check";

// A small decoder in plain JavaScript, so that a linked transcript waits for no WebAssembly.
export const DECOMPRESSORS = {
  ZSTD: (input: Uint8Array, size: number): Uint8Array => decompress(input, new Uint8Array(size)),
};

/**
 * With `asBytes`, text is left as UTF-8, for a caller that will decode only some of it. `rowStart` and `rowEnd` select
 * rows as `Array.slice` does, and only the row groups that hold them are decoded.
 */
export async function readParquet(
  bytes: Bytes,
  columns: string[],
  compressors = DECOMPRESSORS,
  { asBytes = false, rowStart = 0, rowEnd = Infinity } = {},
): Promise<Table> {
  const { buffer, byteOffset, byteLength } = bytes;
  const slice = (start: number, end = byteLength): ArrayBuffer => buffer.slice(byteOffset + start, byteOffset + end);
  const table: Table = new Map();
  const file = { byteLength, slice };
  // By default it would copy the last 512 kB, which is a whole shard, to read a footer.
  const metadata = await parquetMetadataAsync(file, { initialFetchSize: 8192 });
  await validateParquetSizes((start, end) => bytes.subarray(start, end), metadata, columns);
  const rowCount = metadata.row_groups.reduce((total, group) => total + Number(group.num_rows), 0);
  if (rowCount > MAX_TRAJECTORIES)
    throw new Error(`the row count ${rowCount} exceeds the limit of ${MAX_TRAJECTORIES}`);
  rowEnd = Math.min(rowEnd, rowCount);
  // One column per call: given several, hyparquet copies their bytes together and then again per column.
  for (const name of columns) {
    const column = new Array<Value>(Math.max(0, rowEnd - rowStart)).fill(null);
    table.set(name, column);
    await parquetRead({
      file,
      metadata,
      columns: [name],
      compressors,
      rowStart,
      rowEnd,
      ...(asBytes && { parsers: { stringFromBytes: (text) => text } }),
      onChunk({ columnData, rowStart: chunkStart }) {
        const chunkEnd = Math.min(chunkStart + columnData.length, rowEnd);
        for (let row = Math.max(chunkStart, rowStart); row < chunkEnd; row++)
          column[row - rowStart] = (columnData[row - chunkStart] ?? null) as Value;
      },
    });
  }
  return table;
}
