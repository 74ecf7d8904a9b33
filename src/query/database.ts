export type QueryRow = Record<string, unknown>;

/** DuckDB, holding one study as the table `trajectories`. Rows come back as plain JSON values. */
export interface Database {
  query(sql: string): Promise<QueryRow[]>;
}

/** A SQL statement and the function that converts its rows to a result. */
export interface Query<Result> {
  sql: string;
  read(rows: QueryRow[]): Result;
}

export async function runQuery<Result>(database: Database, query: Query<Result>): Promise<Result> {
  return query.read(await database.query(query.sql));
}

/** Run once the table is loaded: after this, no query reaches a file or the network. */
export const DISABLE_EXTERNAL_ACCESS_SQL = `
  SET autoinstall_known_extensions = false;
  SET autoload_known_extensions = false;
  SET enable_external_access = false;
  SET lock_configuration = true;`;
