import type { Search } from "../search/search";
import type { Manifest } from "../study/manifest";
import { type Database, runQuery } from "./database";
import { buildRowListQuery } from "./row-list";
import { createSlice } from "./slice";

/** The rows that `search` is restricted to. Undefined for all rows. */
export async function querySearchedRows(
  database: Database,
  manifest: Manifest,
  { within }: Search,
): Promise<number[] | undefined> {
  return within ? runQuery(database, buildRowListQuery(createSlice(manifest, { q: within }), undefined)) : undefined;
}
