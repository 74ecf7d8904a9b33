// Decodes another tool's Parquet file into JSON values, one row group at a time.
import { sum } from "d3-array";
import { gunzipSync } from "fflate";
import {
  type AsyncBuffer,
  type FileMetaData,
  type SchemaTree,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
} from "hyparquet";
import { validateParquetSizes } from "../../study/parquet-check";
import { DECOMPRESSORS } from "../../study/parquet-read";
import { getErrorMessage } from "../../util/errors";
import type { InputFile } from "../../util/files";
import { parsePartitions } from "./partitions";
import { createValueConverter } from "./parquet-values";
import { validateTableSize } from "./source-table";

const compressors = {
  ...DECOMPRESSORS,
  GZIP: (input: Uint8Array, size: number): Uint8Array => gunzipSync(input, { out: new Uint8Array(size) }),
};

export interface ParquetFile {
  path: string;
  /** The top-level columns, then the Hive partitions in `path`. */
  columnNames: string[];
  rowCount: number;
  /** Checks the size of `columnNames` over all row groups, for a caller that keeps them all in memory. */
  validateSize(columnNames: string[]): Promise<void>;
  /** Yields each row group as one array per name in `columnNames`. */
  iterateRowGroups(columnNames: string[]): AsyncGenerator<unknown[][]>;
}

export async function openParquetFile(input: InputFile): Promise<ParquetFile> {
  const readRange = (start: number, end = input.size): Promise<Uint8Array> =>
    input.read(start, Math.min(end, input.size));
  const file: AsyncBuffer = {
    byteLength: input.size,
    slice: async (start, end) => new Uint8Array(await readRange(start, end)).buffer,
  };
  const metadata = await parquetMetadataAsync(file).catch((cause) => {
    throw new Error("the Parquet footer cannot be read; the file is probably cut short", { cause });
  });
  validateCodecs(metadata);
  const schemas = new Map<string, SchemaTree>(
    parquetSchema(metadata).children.map((tree) => [tree.element.name, tree]),
  );
  const partitions = parsePartitions(input.path);
  // hyparquet throws on this annotation. Without it, the 12 bytes reach `createValueConverter`.
  const schema = metadata.schema.map((element) =>
    element.converted_type === "INTERVAL" ? { ...element, converted_type: undefined } : element,
  );

  async function readColumn(name: string, rowGroupMetadata: FileMetaData): Promise<unknown[]> {
    const values = new Array<unknown>(Number(rowGroupMetadata.num_rows));
    if (!schemas.has(name)) return values.fill(partitions.get(name) ?? null);
    const convertValue = createValueConverter(schemas.get(name)!);
    values.fill(null);
    await parquetRead({
      file,
      metadata: rowGroupMetadata,
      compressors,
      columns: [name],
      onChunk({ columnData, rowStart }) {
        for (let i = 0; i < columnData.length && rowStart + i < values.length; i++)
          values[rowStart + i] = convertValue(columnData[i]);
      },
    }).catch((cause) => {
      throw new Error(`the Parquet column "${name}" is damaged: ${getErrorMessage(cause)}`, { cause });
    });
    return values;
  }

  return {
    path: input.path,
    columnNames: [...new Set([...schemas.keys(), ...partitions.keys()])],
    rowCount: Math.max(
      Number(metadata.num_rows),
      sum(metadata.row_groups, (rowGroup) => Number(rowGroup.num_rows)),
    ),
    validateSize: (columnNames) => validateParquetSizes(readRange, metadata, columnNames),
    async *iterateRowGroups(columnNames) {
      for (const rowGroup of metadata.row_groups) {
        const rowGroupMetadata = { ...metadata, schema, row_groups: [rowGroup], num_rows: rowGroup.num_rows };
        validateTableSize(Number(rowGroup.num_rows), columnNames.length);
        await validateParquetSizes(readRange, rowGroupMetadata, columnNames);
        const columns: unknown[][] = [];
        for (const name of columnNames) columns.push(await readColumn(name, rowGroupMetadata));
        yield columns;
      }
    },
  };
}

/** Yields each row as `JSON.parse` would give it. Memory is bounded by one row group. */
export async function* iterateParquetRows(
  parquet: ParquetFile,
  columnNames = parquet.columnNames,
): AsyncGenerator<Record<string, unknown>> {
  for await (const columns of parquet.iterateRowGroups(columnNames)) {
    for (const rowIndex of columns[0]?.keys() ?? [])
      yield Object.fromEntries(columnNames.map((name, i) => [name, columns[i][rowIndex]]));
  }
}

function validateCodecs({ row_groups }: FileMetaData): void {
  const codecs = row_groups.flatMap((group) => group.columns.flatMap(({ meta_data }) => meta_data?.codec ?? []));
  const unsupportedCodec = codecs.find(
    (codec) => !["UNCOMPRESSED", "SNAPPY", ...Object.keys(compressors)].includes(codec),
  );
  if (unsupportedCodec)
    throw new Error(`the Parquet file is compressed with ${unsupportedCodec}; save it with Snappy, Zstandard or gzip`);
}
