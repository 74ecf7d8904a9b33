import { parquetMetadata } from "hyparquet";
import type { Bytes } from "../util/files";
import { getNumberedFilePath } from "./manifest";
import { readParquet } from "./parquet-read";
import { SHARD_COLUMNS } from "./shards";
import { type Study, readVerifiedFile } from "./study";

/** The bytes of the shard `shardIndex`, if it holds one transcript for each of `ids` and nothing else. */
export async function readCopyableShard(study: Study, shardIndex: number, ids: string[]): Promise<Bytes | undefined> {
  const bytes = await readVerifiedFile(study, getNumberedFilePath("transcripts", shardIndex));
  const { schema, key_value_metadata: annotations } = parquetMetadata(new Uint8Array(bytes).buffer);
  const columnNames = schema.slice(1).map(({ name }) => name);
  if (annotations?.length || columnNames.join() !== SHARD_COLUMNS.join()) return undefined;
  // A shard can also hold a transcript that no row refers to.
  const storedIds = (await readParquet(bytes, ["id"])).get("id")!;
  return JSON.stringify(storedIds.toSorted()) === JSON.stringify(ids.toSorted()) ? bytes : undefined;
}
