import { runQuery } from "../../query/database";
import { buildRowListQuery } from "../../query/row-list";
import { createSlice } from "../../query/slice";
import type { Study } from "../../study/study";
import { openDatabase } from "./database";

/** Returns the row indexes that `filter` matches, in ascending order, and the filter's warnings. */
export async function queryMatchingRows(study: Study, filter: string): Promise<{ rows: number[]; warnings: string[] }> {
  const slice = createSlice(study.manifest, { q: filter });
  return {
    rows: await runQuery(await openDatabase(study), buildRowListQuery(slice, undefined)),
    warnings: slice.warnings,
  };
}
