// DuckDB stores 16 bytes for each text cell, and inserting them is most of a large study's start-up. So a text column
// with few values is inserted as integer codes, a constant column is not inserted, and SQL restores both.
import { quoteIdentifier, toSqlLiteral } from "../../../query/sql";
import { type Table, type Value, isIntegerColumn } from "../../../study/columns";
import { getDictionary } from "../../../study/dictionary";
import type { Factor } from "../../../study/manifest";
import { toArrowStream } from "./arrow";

/** Every query parses the list of values, so it must stay short. A one-based code also fits one byte. */
const MAX_ENCODED_VALUES = 255;
const SQL_TYPES = { text: "VARCHAR", number: "DOUBLE", boolean: "BOOLEAN" } as const;

export interface EncodedTable {
  arrowStream: Uint8Array;
  rowCount: number;
  /** Expressions over the inserted table, one for each of the original columns. */
  selectList: string[];
}

export function encodeTable(table: Table, types: Map<string, Factor["type"]>): EncodedTable {
  const storedColumns = new Map<string, Value[] | Uint8Array>();
  const encodeColumn = (name: string, values: Value[]): string => {
    // The first column is always inserted, since it gives the table its rows.
    if (storedColumns.size > 0 && values.every((value) => value === values[0])) return toSqlLiteral(values[0] ?? null);
    storedColumns.set(name, values);
    if (types.get(name) !== "text" || name === "id") return quoteIdentifier(name);
    const { distinct, codes } = getDictionary(values);
    if (distinct.length > MAX_ENCODED_VALUES) return quoteIdentifier(name);
    storedColumns.set(name, new Uint8Array(codes.map((code) => code + 1)));
    return `([${distinct.map(toSqlLiteral).join(", ")}]::VARCHAR[])[${quoteIdentifier(name)}]`;
  };
  const selectList = [...table].map(([name, values]) => {
    const type = types.get(name)!;
    const sqlType = type === "number" && isIntegerColumn(name) ? "INTEGER" : SQL_TYPES[type];
    return `(${encodeColumn(name, values)})::${sqlType} AS ${quoteIdentifier(name)}`;
  });
  return { arrowStream: toArrowStream(storedColumns, types), rowCount: [...table.values()][0].length, selectList };
}
