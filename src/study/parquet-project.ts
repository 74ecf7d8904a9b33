import { type ColumnChunk, parquetMetadata } from "hyparquet";
import { ByteWriter } from "hyparquet-writer";
import { writeMetadata } from "hyparquet-writer/src/metadata.js";
import type { Bytes } from "../util/files";

/** A file that `writeParquet` wrote, without `omittedNames`. Column chunks are copied, and not encoded again. */
export function omitParquetColumns(bytes: Bytes, omittedNames: string[]): Bytes {
  const metadata = parquetMetadata(bytes.slice().buffer);
  const writer = new ByteWriter();
  const magic = bytes.subarray(0, 4);
  const copyChunk = ({ meta_data: source }: ColumnChunk): ColumnChunk[] => {
    const { path_in_schema: path, dictionary_page_offset: dictionaryOffset, data_page_offset: dataOffset } = source!;
    if (omittedNames.includes(path[0])) return [];
    const [sourceOffset, offset] = [dictionaryOffset ?? dataOffset, BigInt(writer.offset)];
    writer.appendBytes(bytes.subarray(Number(sourceOffset), Number(sourceOffset + source!.total_compressed_size)));
    const offsets = {
      dictionary_page_offset: dictionaryOffset && offset,
      data_page_offset: dataOffset - sourceOffset + offset,
    };
    return [{ file_offset: offset, meta_data: { ...source!, ...offsets } }];
  };

  writer.appendBytes(magic);
  const rowGroups = metadata.row_groups.map(({ columns, num_rows, total_byte_size }) => ({
    columns: columns.flatMap(copyChunk),
    num_rows,
    total_byte_size,
  }));
  const columns = metadata.schema.slice(1).filter(({ name }) => !omittedNames.includes(name));
  const schema = [{ ...metadata.schema[0], num_children: columns.length }, ...columns];
  // The writer has its own, older copy of the types.
  writeMetadata(writer, { ...metadata, schema, row_groups: rowGroups } as Parameters<typeof writeMetadata>[1]);
  writer.appendBytes(magic);
  return new Uint8Array(writer.getBuffer());
}
