import type { Query } from "./database";
import type { FilterField } from "./filter/fields";
import type { Slice } from "./slice";
import { quoteIdentifier } from "./sql";

export const FIRST_PAGE_SIZE = 100;

export interface SortOrder {
  field: FilterField;
  descending: boolean;
}

/** Selects the slice's row indexes in `order`. Cell values are read separately, from the study's files. */
export function buildRowListQuery(slice: Slice, order: SortOrder | undefined, limit?: number): Query<number[]> {
  const primarySort = order
    ? `${quoteIdentifier(order.field.column)} ${order.descending ? "DESC" : "ASC"} NULLS LAST, `
    : "";
  return {
    // One list transfers from the worker much faster than one row per trajectory.
    sql: `SELECT list(rowid::INTEGER ORDER BY ${primarySort}rowid)${limit ? `[:${limit}]` : ""} AS set FROM trajectories WHERE ${slice.where}`,
    read: ([{ set }]) => [...((set ?? []) as number[])],
  };
}
