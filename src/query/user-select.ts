// Runs a user's SELECT, loading the transcript tables that it references. Shared by the command line and the page.
import { scanTranscripts } from "../search/scan";
import type { Value } from "../study/columns";
import type { Study } from "../study/study";
import type { Database } from "./database";
import { toSqlConsoleError } from "./sql-console";
import {
  TRANSCRIPT_TABLES,
  type TranscriptTableName,
  buildCreateTableSql,
  findMissingTable,
} from "./transcript-tables";

const TRANSCRIPTS_PER_CHUNK = 100;

export interface UserSelect<Result> {
  /** One attempt at the statement. Rejects with DuckDB's error. */
  execute(): Promise<Result>;
  isTableLoaded(name: TranscriptTableName): boolean;
  /** Calls `loadTranscriptTable` in the thread that holds the database. Its errors propagate unchanged. */
  loadTable(name: TranscriptTableName): Promise<void>;
}

/** Retries `execute` after loading each transcript table that DuckDB reports missing. */
export async function runUserSelect<Result>(select: UserSelect<Result>): Promise<Result> {
  try {
    return await select.execute();
  } catch (error) {
    const name = findMissingTable(error);
    // A loaded table is still missing if the query qualifies it with another schema, as in temp.judgments.
    if (!name || select.isTableLoaded(name)) throw toSqlConsoleError(error);
    await select.loadTable(name);
    return runUserSelect(select);
  }
}

/**
 * Creates the table `name` and passes its rows to `insertRows` in chunks, with the fraction scanned. Returns the number
 * of trajectories with no transcript. On failure it drops the table, since a partial table would give wrong counts.
 */
export async function loadTranscriptTable(
  database: Database,
  study: Study,
  name: TranscriptTableName,
  insertRows: (rows: Value[][], progress: number) => void | Promise<void>,
): Promise<number> {
  await database.query(buildCreateTableSql(name));
  try {
    let rows: Value[][] = [];
    let [scannedCount, missingTranscriptCount] = [0, 0];
    for await (const { id, transcript, problem } of scanTranscripts(study, [name])) {
      if (problem) throw new Error(`${name} cannot be loaded: ${problem}`);
      if (transcript) for (const row of TRANSCRIPT_TABLES[name].rows(transcript)) rows.push([id, ...row]);
      else missingTranscriptCount++;
      if (++scannedCount % TRANSCRIPTS_PER_CHUNK > 0 || rows.length === 0) continue;
      await insertRows(rows, scannedCount / study.manifest.trajectories);
      rows = [];
    }
    if (rows.length > 0) await insertRows(rows, 1);
    return missingTranscriptCount;
  } catch (error) {
    await database.query(`DROP TABLE ${name}`);
    throw error;
  }
}
