// Writes a large table from its columns' dictionaries. The library's writer visits each cell about ten times.
import { ByteWriter, type ColumnSource, schemaFromColumnData } from "hyparquet-writer";
import { writePageHeader } from "hyparquet-writer/src/datapage.js";
import { writeRleBitPackedHybrid } from "hyparquet-writer/src/encoding.js";
import { writeMetadata } from "hyparquet-writer/src/metadata.js";
import { writePlain } from "hyparquet-writer/src/plain.js";
import { sum } from "d3-array";
import type { Bytes } from "../util/files";
import type { Value } from "./columns";
import { type Dictionary, encodeIntegers, getDictionary } from "./dictionary";

type Metadata = Parameters<typeof writeMetadata>[1];
type SchemaElement = Metadata["schema"][number];
type ColumnChunk = Metadata["row_groups"][number]["columns"][number];
type PageHeader = Parameters<typeof writePageHeader>[1];
type Compress = (bytes: Uint8Array) => Uint8Array;

const MAGIC = new TextEncoder().encode("PAR1");

/** The columns are flat and nullable. `compress` is Zstandard. */
export function writeParquetChunks(columnData: ColumnSource[], rowGroupSize: number, compress: Compress): Bytes {
  const schema = schemaFromColumnData({ columnData });
  const rowCount = columnData[0].data.length;
  const dictionaries = columnData.map(({ name, data }) => {
    if (data.length !== rowCount) throw new Error(`the column ${name} has ${data.length} rows; expected ${rowCount}`);
    return getDictionary(data as Value[]);
  });
  const writer = new ByteWriter();
  writer.appendBytes(MAGIC);
  const rowGroups: Metadata["row_groups"] = [];
  for (let start = 0; start < rowCount; start += rowGroupSize) {
    const end = Math.min(start + rowGroupSize, rowCount);
    const columns = dictionaries.map(({ distinct, codes }, index) =>
      writeColumnChunk(writer, schema[index + 1], { distinct, codes: codes.subarray(start, end) }, compress),
    );
    const byteCount = sum(columns, ({ meta_data }) => Number(meta_data!.total_uncompressed_size));
    rowGroups.push({ columns, num_rows: BigInt(end - start), total_byte_size: BigInt(byteCount) });
  }
  const metadata = { version: 2, created_by: "hyparquet", schema, num_rows: BigInt(rowCount), row_groups: rowGroups };
  writeMetadata(writer, { ...metadata, metadata_length: 0 });
  writer.appendBytes(MAGIC);
  return new Uint8Array(writer.getBuffer());
}

function writeColumnChunk(
  writer: ByteWriter,
  { name, type }: SchemaElement,
  dictionary: Dictionary,
  compress: Compress,
): ColumnChunk {
  const startOffset = writer.offset;
  let uncompressedSize = 0;
  // Definition levels precede the values, and are not compressed.
  const writePage = (header: Omit<PageHeader, `${string}_page_size`>, page: ByteWriter, levels?: ByteWriter): void => {
    const [compressed, levelSize, headerOffset] = [compress(page.getBytes()), levels?.offset ?? 0, writer.offset];
    const sizes = {
      uncompressed_page_size: levelSize + page.offset,
      compressed_page_size: levelSize + compressed.length,
    };
    writePageHeader(writer, { ...header, ...sizes });
    uncompressedSize += writer.offset - headerOffset + sizes.uncompressed_page_size;
    if (levels) writer.appendBytes(levels.getBytes());
    writer.appendBytes(compressed);
  };

  const rowCount = dictionary.codes.length;
  const { levels, distinct, codes } = removeNulls(dictionary);
  const page = new ByteWriter();
  // The format has no dictionary of booleans.
  const hasDictionary = type !== "BOOLEAN" && distinct.length < codes.length / 2;
  if (hasDictionary) {
    const dictionaryPage = new ByteWriter();
    writeValues(dictionaryPage, distinct, type!);
    const header = { num_values: distinct.length, encoding: "PLAIN" } as const;
    writePage({ type: "DICTIONARY_PAGE", dictionary_page_header: header }, dictionaryPage);
    const bitWidth = 32 - Math.clz32(distinct.length - 1);
    page.appendUint8(bitWidth);
    writeRleBitPackedHybrid(page, codes, bitWidth);
  } else if (type === "BOOLEAN") {
    const bits = new ByteWriter();
    const trueCode = distinct.indexOf(true);
    writeRleBitPackedHybrid(
      bits,
      codes.map((code) => (code === trueCode ? 1 : 0)),
      1,
    );
    page.appendUint32(bits.offset);
    page.appendBytes(bits.getBytes());
  } else {
    writeValues(
      page,
      Array.from(codes, (code) => distinct[code]),
      type!,
    );
  }

  const dataPageOffset = writer.offset;
  const encoding = hasDictionary ? "RLE_DICTIONARY" : type === "BOOLEAN" ? "RLE" : "PLAIN";
  const header = {
    num_values: rowCount,
    num_nulls: rowCount - codes.length,
    num_rows: rowCount,
    encoding,
    definition_levels_byte_length: levels.offset,
    repetition_levels_byte_length: 0,
    is_compressed: true,
  } as const;
  writePage({ type: "DATA_PAGE_V2", data_page_header_v2: header }, page, levels);
  return {
    file_offset: BigInt(startOffset),
    meta_data: {
      type: type!,
      encodings: hasDictionary ? ["PLAIN", encoding] : [encoding],
      path_in_schema: [name],
      codec: "ZSTD",
      num_values: BigInt(rowCount),
      total_compressed_size: BigInt(writer.offset - startOffset),
      total_uncompressed_size: BigInt(uncompressedSize),
      data_page_offset: BigInt(dataPageOffset),
      dictionary_page_offset: hasDictionary ? BigInt(startOffset) : undefined,
    },
  };
}

/** The definition levels, and a dictionary of only the non-null values that `codes` refers to. */
function removeNulls({ distinct, codes }: Dictionary): Dictionary & { levels: ByteWriter } {
  const nullCode = distinct.indexOf(null);
  const definitionLevels = new Int32Array(codes.length).fill(nullCode < 0 ? 1 : 0);
  let valueCodes = nullCode < 0 ? codes : new Int32Array();
  if (nullCode >= 0 && distinct.length > 1) {
    for (let row = 0; row < codes.length; row++) definitionLevels[row] = Number(codes[row] !== nullCode);
    valueCodes = codes.filter((code) => code !== nullCode);
  }
  const levels = new ByteWriter();
  writeRleBitPackedHybrid(levels, definitionLevels, 1);
  const used = encodeIntegers(valueCodes, distinct.length);
  return { levels, distinct: used.distinct.map((code) => distinct[code]), codes: used.codes };
}

function writeValues(page: ByteWriter, values: Value[], type: NonNullable<SchemaElement["type"]>): void {
  if (type !== "BYTE_ARRAY") return writePlain(page, values, type, undefined);
  // The library allocates an array for each text.
  const encoder = new TextEncoder();
  for (const text of values) {
    if (typeof text !== "string") throw new Error(`expected text in a Parquet column, but found ${text}`);
    page.ensure(4 + text.length * 3);
    const { written } = encoder.encodeInto(text, new Uint8Array(page.buffer, page.index + 4));
    page.appendUint32(written);
    page.index += written;
    page.offset += written;
  }
}
