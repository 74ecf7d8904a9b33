import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import {
  type DuckDBConnection,
  DuckDBInstance,
  type DuckDBValueConverter,
  type Json,
  JsonDuckDBValueConverter,
} from "@duckdb/node-api";
import { type Database, DISABLE_EXTERNAL_ACCESS_SQL, type QueryRow } from "../../query/database";
import { quoteIdentifier, toSqlLiteral, wrapSelectOnly } from "../../query/sql";
import type { TranscriptTableName } from "../../query/transcript-tables";
import { loadTranscriptTable, runUserSelect } from "../../query/user-select";
import { type Value, findFactor } from "../../study/columns";
import { TABLE_FILE } from "../../study/manifest";
import { type Study, readVerifiedFile } from "../../study/study";
import { formatTrajectoryCount } from "../../util/format";
import { createTempDirectory } from "./temp-directory";
import { printProgress, printWarning } from "./output";
import { createSearchResolver } from "./search";

const MIN_BATCH_ROW_COUNT = 4000;
const RESULT_TABLE = quoteIdentifier("last result");

/** Counts and decimals become numbers, as they do in the page. An unsafe integer becomes a string. */
const toJson: DuckDBValueConverter<Json> = (value, type, converter) => {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value !== null && typeof value === "object" && "toDouble" in value) return value.toDouble();
  return JsonDuckDBValueConverter(value, type, converter);
};

export interface StudyDatabase extends Database {
  /** Runs a user's own SELECT, which may name the tables that are made from transcripts. */
  select(sql: string): Promise<QueryRow[]>;
  /** As `select`, for a result of any size. The query has finished when it resolves. No batch is empty. */
  selectBatches(sql: string): Promise<AsyncIterable<QueryRow[]>>;
}

/** Beyond `memoryLimit`, such as "200MB", DuckDB moves tables and intermediate results to temporary files. */
export async function openDatabase(study: Study, memoryLimit?: string): Promise<StudyDatabase> {
  // DuckDB reads a temporary copy of the verified bytes, since the study can be in a zip archive.
  const directory = createTempDirectory();
  const file = join(directory, TABLE_FILE);
  await writeFile(file, await readVerifiedFile(study, TABLE_FILE));
  const instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    temp_directory: join(directory, "spill"),
  });
  const connection = await instance.connect();
  const path = toSqlLiteral(file);
  // A view reads only the columns of each query, which is much faster than loading a large table.
  const createSql = findFactor(study.manifest, "file_row_number")
    ? `CREATE TABLE trajectories AS FROM read_parquet(${path})`
    : `CREATE VIEW trajectories AS SELECT *, file_row_number AS rowid FROM read_parquet(${path})`;
  await connection.run(`SET allowed_paths = [${path}]; ${createSql};
    CREATE SCHEMA stored; CREATE VIEW stored.trajectories AS FROM read_parquet(${path})`);
  // A user's `SELECT *` must not include `rowid`.
  const userConnection = await instance.connect();
  await userConnection.run("SET search_path = 'stored,main'");
  // Each thread has buffers of its own, so that many would exhaust a small limit.
  if (memoryLimit) await connection.run(`SET memory_limit = ${toSqlLiteral(memoryLimit)}; SET threads = 2`);
  await connection.run(DISABLE_EXTERNAL_ACCESS_SQL);
  const executeSql = async (sql: string, executor = connection): Promise<QueryRow[]> =>
    (await executor.runAndReadAll(sql)).convertRowObjects(toJson);
  const resolveSearchSql = createSearchResolver(study, { query: executeSql });
  const loadedTables = new Set<TranscriptTableName>();
  const runSelect = async <Result>(
    sql: string,
    execute: (selectSql: string, executor: DuckDBConnection) => Promise<Result>,
  ): Promise<Result> => {
    const selectSql = wrapSelectOnly(await resolveSearchSql(sql));
    return runUserSelect({
      execute: () => execute(selectSql, /\browid\b/i.test(sql) ? connection : userConnection),
      isTableLoaded: (name) => loadedTables.has(name),
      async loadTable(name) {
        const missingCount = await loadTranscriptTable({ query: executeSql }, study, name, async (rows, fraction) => {
          await appendRows(connection, name, rows);
          printProgress(`Loading ${name}: ${Math.floor(fraction * 100)}%`);
        });
        loadedTables.add(name);
        printProgress("");
        if (missingCount > 0)
          printWarning(`The table ${name} has nothing for ${formatTrajectoryCount(missingCount)} with no transcript.`);
      },
    });
  };
  return {
    query: async (sql) => executeSql(await resolveSearchSql(sql)),
    select: (sql) => runSelect(sql, executeSql),
    selectBatches: (sql) => runSelect(sql, storeResult),
  };
}

/** A table spills to disk, unlike a query's result, and any error occurs before the first row has been printed. */
async function storeResult(selectSql: string, connection: DuckDBConnection): Promise<AsyncIterable<QueryRow[]>> {
  const result = await connection.runAndReadAll(`CREATE OR REPLACE TEMP TABLE ${RESULT_TABLE} AS ${selectSql}`);
  return readResultBatches(connection, Number(result.value(0, 0)));
}

async function* readResultBatches(connection: DuckDBConnection, expectedRowCount: number): AsyncGenerator<QueryRow[]> {
  let batch: QueryRow[] = [];
  let rowCount = 0;
  for await (const rows of (await connection.stream(`FROM ${RESULT_TABLE}`)).yieldConvertedRowObjects(toJson)) {
    rowCount += rows.length;
    if (batch.push(...rows) < MIN_BATCH_ROW_COUNT) continue;
    yield batch;
    batch = [];
  }
  // A stream that fails ends without an error.
  if (rowCount !== expectedRowCount) throw new Error(`DuckDB returned ${rowCount} rows; expected ${expectedRowCount}`);
  if (batch.length > 0) yield batch;
}

async function appendRows(connection: DuckDBConnection, tableName: string, rows: Value[][]): Promise<void> {
  const appender = await connection.createAppender(tableName);
  for (const row of rows) {
    for (const value of row) {
      if (value === null) appender.appendNull();
      else appender.appendVarchar(String(value));
    }
    appender.endRow();
  }
  appender.closeSync();
}
