import { tick } from "svelte";
import type { Database, QueryRow } from "../../../query/database";
import { resolveSearches, extractSearches } from "../../../query/filter/matching";
import { TAGS_UNAVAILABLE_MESSAGE, hasTagCall, resolveTagCalls } from "../../../query/filter/tag-terms";
import { type PrecomputedResults, hasSameRows } from "../../../view-state/precomputed-results";
import { getSearchKey } from "../../../search/search";
import { getErrorMessage } from "../../../util/errors";
import type { StudyReader } from "../../../study/reader";
import type { Study } from "../../../study/study";
import type { SessionAnnotations } from "../annotations/session-annotations.svelte";
import type { QueryEngine } from "./query-engine";
import type { SearchManager } from "../search/search-manager.svelte";

const MAX_CACHED_QUERIES = 120;
/** Enough to keep the worker busy while the page draws; few enough that stale queries can still be dropped. */
const MAX_CONCURRENT_QUERIES = 4;

interface QueuedQuery {
  sql: string;
  /** `sql` with its search terms replaced by their results. */
  resolvedSql: string;
  signal?: AbortSignal;
  resolve(rows: QueryRow[] | Promise<QueryRow[]>): void;
}

/** Serves queries from precomputed results until DuckDB has started, and only from DuckDB after that. */
export class QueryManager implements Database {
  isReady = $state(false);
  /** The fraction of the engine that has been downloaded. */
  progress = $state(0);
  /** The engine's load error or crash. Queries stay queued until `start` is called again. */
  error = $state.raw<unknown>();
  /** The number of displayed precomputed results that differed from DuckDB's. */
  precomputedMismatchCount = $state(0);
  /** Loaded with the first query that searches the transcripts. */
  searchManager = $state.raw<SearchManager>();

  /** Incremented when displayed results must be queried again. */
  private invalidationCount = $state(0);
  private engine?: QueryEngine;
  private startPromise?: Promise<void>;
  private isClosed = false;
  /* eslint-disable svelte/prefer-svelte-reactivity -- caches that no component renders */
  private readonly cache = new Map<string, QueryRow[]>();
  private readonly inFlight = new Map<string, Promise<QueryRow[]>>();
  private readonly unverifiedResults = new Map<string, QueryRow[]>();
  /* eslint-enable svelte/prefer-svelte-reactivity */
  private readonly queue: QueuedQuery[] = [];

  constructor(
    private readonly precomputedResults: PrecomputedResults | undefined,
    private readonly startEngine: (onProgress: (fraction: number) => void) => Promise<QueryEngine>,
    private readonly study: Study,
    private readonly reader: StudyReader,
    private readonly annotations?: SessionAnnotations,
  ) {}

  get isSearching(): boolean {
    return this.searchManager?.isRunning ?? false;
  }

  /** Resolves when the engine has failed, or has verified the displayed precomputed results. */
  async start(): Promise<void> {
    await (this.startPromise ??= this.connectEngine());
    if (this.engine) await this.verifyPrecomputedResults();
  }

  close(): void {
    this.isClosed = true;
    this.searchManager?.clear();
    this.engine?.stop();
  }

  /** The cached or precomputed rows of `sql`. A reactive caller reruns if they are invalidated. */
  getCachedRows(sql: string): QueryRow[] | undefined {
    void this.invalidationCount;
    if (hasTagCall(sql)) return void this.annotations?.tagRevision;
    if (this.engine || this.cache.has(sql)) return this.cache.get(sql) ?? this.unverifiedResults.get(sql);
    const rows = this.precomputedResults?.getRows(sql);
    if (rows) this.unverifiedResults.set(sql, rows);
    return rows;
  }

  /** If `signal` aborts while the query is queued, it never runs and the promise never settles. */
  async query(sql: string, signal?: AbortSignal): Promise<QueryRow[]> {
    // The ids become part of the cache key, so a change of tags needs no eviction.
    if (hasTagCall(sql)) sql = await this.resolveTagTerms(sql);
    // An unconditional `await` would leave the worker idle until the page had finished updating.
    const resolvedSql = extractSearches(sql).length > 0 ? await this.resolveSearchTerms(sql, signal) : sql;
    return new Promise((resolve) => {
      this.queue.push({ sql, resolvedSql, signal, resolve });
      this.processQueue();
    });
  }

  /** Runs the searches in `sql` and substitutes their results, and its tags. Only a restricted search waits for the engine. */
  async resolveSearchTerms(sql: string, signal?: AbortSignal): Promise<string> {
    if (hasTagCall(sql)) sql = await this.resolveTagTerms(sql);
    const searches = extractSearches(sql);
    if (searches.length === 0) return sql;
    const { SearchManager } = await import("../search/search-manager.svelte");
    this.searchManager ??= new SearchManager(this.study, this.reader, (key) => this.evictResults(key), this);
    return resolveSearches(sql, await this.searchManager.find(searches, signal));
  }

  /** Discards all results, so that shards that failed to download are searched again. */
  retrySearches(): void {
    this.searchManager?.clear();
    this.cache.clear();
    this.invalidationCount++;
  }

  private async resolveTagTerms(sql: string): Promise<string> {
    if (!this.annotations) throw new Error(TAGS_UNAVAILABLE_MESSAGE);
    return resolveTagCalls(sql, await this.annotations.readTagIndex());
  }

  private evictResults(key: string): void {
    for (const sql of this.cache.keys()) {
      if (extractSearches(sql).some((search) => getSearchKey(search) === key)) this.cache.delete(sql);
    }
  }

  private async connectEngine(): Promise<void> {
    this.error = undefined;
    try {
      const engine = await this.startEngine((fraction) => (this.progress = fraction));
      if (this.isClosed) return engine.stop();
      this.engine = engine;
      this.isReady = true;
      // Lets views abort the queries that they needed only until the engine was ready.
      await tick();
      this.processQueue();
    } catch (error) {
      this.handleEngineError(error);
    }
  }

  private handleEngineError(error: unknown): void {
    this.engine?.stop();
    this.engine = this.startPromise = undefined;
    this.isReady = false;
    if (!this.isClosed) this.error = error;
  }

  /** Sequential, so that the user's queries are not queued behind these. */
  private async verifyPrecomputedResults(): Promise<void> {
    for (const [sql, precomputedRows] of this.unverifiedResults) {
      const rows = await this.query(sql).catch(() => undefined);
      if (!this.unverifiedResults.delete(sql) || (rows && hasSameRows(sql, precomputedRows, rows))) continue;
      if (rows) this.precomputedMismatchCount++;
      this.invalidationCount++;
    }
  }

  private processQueue(): void {
    while (this.engine && this.inFlight.size < MAX_CONCURRENT_QUERIES && this.queue.length > 0) {
      const { engine } = this;
      const { sql, resolvedSql, signal, resolve } = this.queue.shift()!;
      const rows = this.cache.get(sql);
      if (rows) resolve(rows);
      else if (!signal?.aborted) {
        if (!this.inFlight.has(sql)) this.inFlight.set(sql, this.executeQuery(engine, sql, resolvedSql));
        // A query that a crash interrupted is queued for the next engine.
        const retryAfterCrash = (error: unknown): Promise<QueryRow[]> =>
          engine === this.engine ? Promise.reject(error) : this.query(sql, signal);
        resolve(this.inFlight.get(sql)!.catch(retryAfterCrash));
      }
    }
  }

  private async executeQuery(engine: QueryEngine, sql: string, resolvedSql: string): Promise<QueryRow[]> {
    try {
      const rows = await engine.query(resolvedSql);
      this.cache.set(sql, rows);
      if (this.cache.size > MAX_CACHED_QUERIES) this.cache.delete(this.cache.keys().next().value!);
      return rows;
    } catch (error) {
      // A probe query distinguishes an invalid query from a crashed engine.
      await engine.query("SELECT count(*) FROM trajectories").catch(() => {
        if (engine === this.engine)
          this.handleEngineError(new Error(`DuckDB stopped: ${getErrorMessage(error)}`, { cause: error }));
      });
      throw error;
    } finally {
      this.inFlight.delete(sql);
      this.processQueue();
    }
  }
}
