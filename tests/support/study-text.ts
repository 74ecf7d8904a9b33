import { parquetMetadata } from "hyparquet";
import { readParquet } from "../../src/study/parquet-read";

/** Returns the content of `files` as text. Parquet is decoded, since compression would hide a secret from a search. */
export async function decodeStudyText(files: Record<string, Uint8Array>) {
  const texts = Object.entries(files).map(async ([path, content]) => {
    if (!path.endsWith(".parquet")) return Buffer.from(content).toString();
    const bytes = new Uint8Array(content);
    const [, ...columns] = parquetMetadata(bytes.buffer).schema.map(({ name }) => name);
    return JSON.stringify([...(await readParquet(bytes, columns))]);
  });
  return (await Promise.all(texts)).join("\n");
}
