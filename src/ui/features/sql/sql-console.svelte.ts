import { type SqlResult, runSelect } from "../../../query/sql-console";
import type { Database } from "../../../query/database";
import { extractSearches } from "../../../query/filter/matching";
import type { TranscriptTableName } from "../../../query/transcript-tables";
import { runUserSelect } from "../../../query/user-select";
import type { Search } from "../../../search/search";
import { type QueryEngine, startEngine } from "../../services/database/query-engine";
import type { Session } from "../../services/session/session";

/** Applies only to queries from a URL. User-initiated queries have no timeout. */
const LINK_QUERY_TIMEOUT_SECONDS = 10;

export type SqlConsoleOutcome =
  | { state: "idle" }
  | { state: "running"; table?: TranscriptTableName; progress?: number }
  | { state: "stopped"; reason: string }
  | { state: "needs messages" }
  | { state: "failed"; error: unknown }
  | { state: "done"; result: SqlResult; database: Database; seconds: number };

/** Thrown when a query from a URL references `messages`, which is loaded only after the user confirms. */
class ConfirmationRequiredError extends Error {}

/** Runs SQL in a separate DuckDB instance, which can be terminated without affecting chart queries. */
export class SqlConsole {
  outcome = $state.raw<SqlConsoleOutcome>({ state: "idle" });
  /** The query's `matching()` searches. */
  searches = $state.raw<Search[]>([]);
  /** The number of trajectories without a transcript, for each loaded table. */
  missingCountByTable = $state.raw<Partial<Record<TranscriptTableName, number>>>({});

  private engine?: Promise<QueryEngine>;
  private controller?: AbortController;

  constructor(private readonly session: Session) {}

  /** `isUserInitiated` is false for a query from a URL, which has a timeout and may not load `messages`. */
  async run(sql: string, isUserInitiated: boolean): Promise<void> {
    this.clear();
    const { signal } = (this.controller = new AbortController());
    this.outcome = { state: "running" };
    const outcome = await this.executeQuery(sql, isUserInitiated, signal).catch((error): SqlConsoleOutcome => ({
      state: "failed",
      error,
    }));
    if (!signal.aborted) this.outcome = outcome;
  }

  clear(): void {
    if (this.outcome.state === "running") this.close();
    this.outcome = { state: "idle" };
    this.searches = [];
  }

  cancel(reason = "Cancelled."): void {
    this.close();
    this.outcome = { state: "stopped", reason };
  }

  close(): void {
    this.controller?.abort();
    this.discardEngine();
  }

  private discardEngine(): void {
    this.engine?.then((engine) => engine.stop()).catch(() => {});
    this.engine = undefined;
    this.missingCountByTable = {};
  }

  private async executeQuery(sql: string, isUserInitiated: boolean, signal: AbortSignal): Promise<SqlConsoleOutcome> {
    const { queryManager, manifest, reader } = this.session;
    this.searches = extractSearches(sql);
    const resolvedSql = await queryManager.resolveSearchTerms(sql, signal);
    signal.throwIfAborted();
    this.engine ??= startEngine(manifest, reader, () => {});
    const engine = await this.engine.catch((error) => {
      if (!signal.aborted) this.discardEngine();
      throw error;
    });

    try {
      return await runUserSelect({
        execute: () => this.executeSelect(engine, resolvedSql, isUserInitiated).finally(() => signal.throwIfAborted()),
        isTableLoaded: (table) => table in this.missingCountByTable,
        loadTable: async (table) => {
          if (table === "messages" && !isUserInitiated) throw new ConfirmationRequiredError();
          await this.loadTable(engine, table, signal);
        },
      });
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof ConfirmationRequiredError) return { state: "needs messages" };
      // Probe the engine: it survives an invalid query, but must be discarded after a crash.
      await engine.query("SELECT count(*) FROM trajectories").catch(() => signal.aborted || this.discardEngine());
      throw error;
    }
  }

  /** One attempt at `sql`. The timeout and the reported duration exclude table loading. */
  private async executeSelect(engine: QueryEngine, sql: string, isUserInitiated: boolean): Promise<SqlConsoleOutcome> {
    const timeoutMessage = `Stopped after ${LINK_QUERY_TIMEOUT_SECONDS} seconds, since it came from a link. Run gives it as long as it needs.`;
    const startTime = performance.now();
    const timer = isUserInitiated
      ? undefined
      : setTimeout(() => this.cancel(timeoutMessage), LINK_QUERY_TIMEOUT_SECONDS * 1000);
    const result = await runSelect(engine, sql).finally(() => clearTimeout(timer));
    return { state: "done", result, database: engine, seconds: (performance.now() - startTime) / 1000 };
  }

  private async loadTable(engine: QueryEngine, table: TranscriptTableName, signal: AbortSignal): Promise<void> {
    const missingTranscriptCount = await engine.loadTranscriptTable(table, this.session.study, (progress) => {
      if (!signal.aborted && !(table in this.missingCountByTable)) this.outcome = { state: "running", table, progress };
    });
    signal.throwIfAborted();
    this.missingCountByTable = { ...this.missingCountByTable, [table]: missingTranscriptCount };
    this.outcome = { state: "running" };
  }
}
