// The SQL console's result stays in a DuckDB table, so that the page holds only the visible rows.
import type { Value } from "../study/columns";
import { getErrorMessage } from "../util/errors";
import { formatCount } from "../util/format";
import type { Database } from "./database";
import { quoteIdentifier, wrapSelectOnly } from "./sql";

const MAX_RESULT_ROWS = 1_000_000;
const RESULT_TABLE = quoteIdentifier("last result");
/** Types that JavaScript represents exactly. DuckDB casts all others to text, including dates and lists. */
const NATIVE_TYPES = ["DOUBLE", "INTEGER", "BOOLEAN"];

export interface SqlResultColumn {
  name: string;
  type: string;
}

export interface SqlResult {
  columns: SqlResultColumn[];
  rows: number;
}

export function isNumericColumn({ type }: SqlResultColumn): boolean {
  return /^(DOUBLE|FLOAT|DECIMAL\(.*\)|U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER)$/.test(type);
}

/** Replaces the database's last result. */
export async function runSelect(database: Database, sql: string): Promise<SqlResult> {
  await database.query(`DROP TABLE IF EXISTS ${RESULT_TABLE}`);
  await database.query(`CREATE TEMP TABLE ${RESULT_TABLE} AS ${wrapSelectOnly(sql)} LIMIT ${MAX_RESULT_ROWS + 1}`);
  const [{ n }] = await database.query(`SELECT count(*)::INTEGER AS n FROM ${RESULT_TABLE}`);
  if ((n as number) > MAX_RESULT_ROWS)
    throw new Error(`The result has over ${formatCount(MAX_RESULT_ROWS)} rows. Group it, or add a LIMIT.`);
  const columnRows = await database.query(`DESCRIBE ${RESULT_TABLE}`);
  const columns = columnRows.map((row) => ({ name: row.column_name as string, type: row.column_type as string }));
  return { columns, rows: n as number };
}

/** Reads rows of the last result. Text is truncated to `maxTextLength` characters. */
export async function readResultRows(
  database: Database,
  columns: SqlResultColumn[],
  { offset, limit, maxTextLength }: { offset: number; limit: number; maxTextLength?: number },
): Promise<Value[][]> {
  const cells = columns.map(({ name, type }, i) => {
    const text = `${quoteIdentifier(name)}::VARCHAR`;
    return `${NATIVE_TYPES.includes(type) ? quoteIdentifier(name) : maxTextLength ? `left(${text}, ${maxTextLength})` : text} AS c${i}`;
  });
  const rows = await database.query(`SELECT ${cells.join(", ")} FROM ${RESULT_TABLE} LIMIT ${limit} OFFSET ${offset}`);
  return rows.map((row) => Object.values(row) as Value[]);
}

export function findIdColumn({ columns }: SqlResult): SqlResultColumn | undefined {
  return columns.find(({ name }) => name.toLowerCase() === "id");
}

/** The indexes of the trajectories whose id is in the last result. */
export async function queryResultRowIndexes(database: Database): Promise<number[]> {
  const sql = `SELECT rowid::INTEGER AS "#" FROM trajectories WHERE id IN (SELECT id::VARCHAR FROM ${RESULT_TABLE}) ORDER BY 1`;
  return (await database.query(sql)).map((row) => row["#"] as number);
}

/** DuckDB's error, without the excerpt of the `wrapSelectOnly` wrapper. */
export function toSqlConsoleError(cause: unknown): Error {
  const message = getErrorMessage(cause).split("\n\nLINE ")[0];
  if (message.includes("Expected a single SELECT")) {
    return new Error("Only one SELECT can run here, so that nothing can change the study.", { cause });
  }
  if (/^Permission Error|but it exists in the \w+ extension|requires the extension/.test(message)) {
    return new Error("SQL here reads this study alone: no files, URLs or extensions (json, icu).", { cause });
  }
  return new Error(message.slice(0, 2000), { cause });
}
