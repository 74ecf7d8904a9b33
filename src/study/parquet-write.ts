import { type BasicType, parquetWriteBuffer } from "hyparquet-writer";
import { type Table, isIntegerColumn } from "./columns";
import type { Bytes } from "../util/files";
import type { Factor } from "./manifest";
import { MIN_CHART_TABLE_ROWS } from "./chart-table";
import { writeParquetChunks } from "./parquet-chunks";
import { loadZstd } from "../util/zstd";

const PARQUET_TYPES: Record<Factor["type"], BasicType> = { text: "STRING", number: "DOUBLE", boolean: "BOOLEAN" };
const ROW_GROUP_SIZE = 100_000;

/** Snappy decodes fastest, so it is used for the files of the first render. Columns absent from `types` are text. */
export async function writeParquet(
  table: Table,
  codec: "SNAPPY" | "ZSTD",
  types?: Map<string, Factor["type"]>,
): Promise<Bytes> {
  const zstd = await loadZstd();
  const columnData = [...table].map(([name, data]) => {
    const type = types?.get(name) ?? "text";
    return {
      name,
      data,
      type: type === "number" && isIntegerColumn(name) ? "INT32" : PARQUET_TYPES[type],
      offsetIndex: false,
    };
  });
  const compressors = { ZSTD: (input: Uint8Array): Uint8Array => zstd.compress(input, 3) };
  // Smaller tables keep the library's bytes, which the hashes of stored studies depend on.
  if (codec === "ZSTD" && columnData[0].data.length >= MIN_CHART_TABLE_ROWS)
    return writeParquetChunks(columnData, ROW_GROUP_SIZE, compressors.ZSTD);
  return new Uint8Array(
    parquetWriteBuffer({ columnData, codec, compressors, statistics: false, rowGroupSize: ROW_GROUP_SIZE }),
  );
}
