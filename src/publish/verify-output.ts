// Searches the bytes that are about to be published for withheld text, without relying on how they were produced.
import { parquetMetadata, parquetSchema } from "hyparquet";
import { decodeUtf8 } from "../search/scan";
import { loadWasmDecompressors } from "../study/bulk-reader";
import type { Bytes } from "../util/files";
import { MANIFEST_FILE } from "../study/manifest";
import { readParquet } from "../study/parquet-read";
import { visitStrings } from "./json-strings";
import { MIN_MATCHED_LENGTH, tokenizeAll } from "./phrase-index";
import type { WithheldSelection } from "./select-withheld";

export interface OutputFile {
  path: string;
  bytes: Bytes;
}

export interface Leak {
  /** For example, `the seed of scenario "ledger"`. */
  description: string;
  location: string;
}

/** `files` are all the files that carry study data, of `studyCount` studies. */
export async function findLeaks(
  files: AsyncIterable<OutputFile>,
  studyCount: number,
  { runs, seedIndex, metadata, scannedCells }: WithheldSelection,
): Promise<Leak[]> {
  const withheldIds = new Set([...runs].map(({ id }) => id));
  const leaks = new Map<string, Leak>();
  const addLeak = (description: string, location: string): void =>
    void leaks.set(`${description}\n${location}`, { description, location });
  const scanValue = (value: unknown, location: string): void =>
    visitStrings(value, (text) => {
      if (text.length < MIN_MATCHED_LENGTH) return;
      for (const tokenized of tokenizeAll(text)) {
        const [seed, metadataSource] = [seedIndex.findQuotedSeed(tokenized), metadata.findSource(tokenized)];
        if (seed) addLeak(`the seed of ${seed.label}`, location);
        else if (metadataSource) addLeak(`metadata of ${metadataSource}`, location);
      }
    });

  let manifestCount = 0;
  for await (const { path, bytes } of files) {
    if (path.endsWith(`/${MANIFEST_FILE}`)) manifestCount++;
    if (!path.endsWith(".parquet")) {
      const document = parseIfJson(decodeUtf8(bytes));
      if (!path.endsWith(`/${MANIFEST_FILE}`)) scanValue(document, path);
      else for (const [key, value] of Object.entries(document as object)) scanValue(value, `${path}, "${key}"`);
      continue;
    }
    const names = listColumnNames(bytes);
    scanValue(names, `${path}, column names`);
    const isRowTable = names.includes("shard");
    const table = await readParquet(bytes, names, await loadWasmDecompressors(), { asBytes: !isRowTable });
    const ids = table.get("id") as unknown as Uint8Array[];
    table.delete("id");
    for (const [name, values] of table) {
      if (isRowTable) {
        // A numeric score is published whatever its value.
        const isScore = name.startsWith("score_");
        scanValue(
          [...new Set(values)].map((value) => (isScore ? value : String(value))),
          `${path}, column ${name}`,
        );
        continue;
      }
      const isPlainText = name === "seed" || name === "summary";
      for (const [rowIndex, value] of (values as unknown[]).entries()) {
        if (value === null) continue;
        const cell = value instanceof Uint8Array ? value : new TextEncoder().encode(String(value));
        const id = decodeUtf8(ids[rowIndex]);
        if (cell.length > 0 && withheldIds.has(id)) addLeak(`the text of trajectory ${id}`, path);
        // The same search of the same bytes would have the same result.
        if (!isPlainText && scannedCells.isPublishable(cell)) continue;
        scanValue(isPlainText ? decodeUtf8(cell) : parseIfJson(decodeUtf8(cell)), `trajectory ${id}, ${name}`);
      }
    }
  }
  // A change to the output's layout must not make this check pass vacuously.
  if (manifestCount !== studyCount) {
    throw new Error(`cannot verify the output: it has ${manifestCount} ${MANIFEST_FILE} files; expected ${studyCount}`);
  }
  return [...leaks.values()];
}

function listColumnNames(bytes: Bytes): string[] {
  return parquetSchema(parquetMetadata(new Uint8Array(bytes).buffer)).children.map(({ element }) => element.name);
}

function parseIfJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
