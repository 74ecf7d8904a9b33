import type { ColumnMetaData, FileMetaData } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { formatCount } from "../util/format";
import { MAX_ENTRY_BYTES, MAX_TABLE_CELLS, formatMebibytes } from "../util/limits";

type ReadRange = (start: number, end: number) => Uint8Array | Promise<Uint8Array>;

/** The decoder trusts a file's declared sizes: an invalid one can cause an infinite loop or a huge allocation. */
export async function validateParquetSizes(
  read: ReadRange,
  { row_groups }: FileMetaData,
  columns: string[],
): Promise<void> {
  const chunks = row_groups
    .flatMap((group) => group.columns.flatMap(({ meta_data }) => meta_data ?? []))
    .filter((chunk) => columns.includes(chunk.path_in_schema[0]));
  const sumChunkField = (key: "total_uncompressed_size" | "num_values"): number =>
    chunks.reduce((sum, chunk) => sum + Math.abs(Number(chunk[key])), 0);
  const [byteCount, valueCount] = [sumChunkField("total_uncompressed_size"), sumChunkField("num_values")];
  // Negated, so that NaN is rejected.
  if (!(byteCount <= MAX_ENTRY_BYTES && valueCount <= MAX_TABLE_CELLS)) {
    throw new Error(
      `the Parquet columns decompress to ${formatMebibytes(byteCount)} and ${formatCount(valueCount)} values, over the limit of ${formatMebibytes(MAX_ENTRY_BYTES)} or ${formatCount(MAX_TABLE_CELLS)} values`,
    );
  }
  for (const chunk of chunks) await validatePageSizes(read, chunk);
}

async function validatePageSizes(read: ReadRange, chunk: ColumnMetaData): Promise<void> {
  const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  const pages = await read(start, start + Number(chunk.total_compressed_size));
  const view = new DataView(pages.buffer, pages.byteOffset, pages.length);
  const isWithinLimit = (size: number | undefined, limit: number | bigint): boolean =>
    Number.isInteger(size) && size! >= 0 && size! <= limit;
  for (const reader = { view, offset: 0 }; reader.offset < view.byteLength - 1;) {
    const page = parquetHeader(reader);
    const valueCount = (page.data_page_header ?? page.data_page_header_v2)?.num_values;
    const v2 = page.data_page_header_v2;
    const levelByteLengths = v2 ? [v2.definition_levels_byte_length, v2.repetition_levels_byte_length] : [];
    const isValid =
      levelByteLengths.every((size) => isWithinLimit(size, page.compressed_page_size)) &&
      (!v2 || isWithinLimit(v2.num_nulls, v2.num_values)) &&
      isWithinLimit(page.compressed_page_size, view.byteLength - reader.offset) &&
      isWithinLimit(page.uncompressed_page_size, MAX_ENTRY_BYTES) &&
      (valueCount === undefined
        ? isWithinLimit(page.dictionary_page_header?.num_values, page.uncompressed_page_size + 1)
        : isWithinLimit(valueCount, chunk.num_values));
    if (!isValid) throw new Error(`a page of the column ${chunk.path_in_schema[0]} has impossible sizes`);
    reader.offset += page.compressed_page_size;
  }
}
