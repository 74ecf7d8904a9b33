import { SvelteMap } from "svelte/reactivity";
import type { Database } from "../../../query/database";
import { querySearchedRows } from "../../../query/searched-rows";
import type { SearchResults } from "../../../search/search-results";
import { type Search, getSearchKey } from "../../../search/search";
import type { StudyReader } from "../../../study/reader";
import type { Study } from "../../../study/study";
import { TranscriptScan } from "./transcript-scan.svelte";

const MAX_CACHED_SEARCHES = 12;

/** A study's running searches, and a cache of the latest finished ones. */
export class SearchManager {
  /** By key. */
  readonly scans = new SvelteMap<string, TranscriptScan>();

  constructor(
    private readonly study: Study,
    private readonly reader: StudyReader,
    /** A repeated search can read other shards than the first did, so results of the first must not outlive it. */
    private readonly onEvict: (key: string) => void,
    private readonly database: Database,
  ) {}

  get isRunning(): boolean {
    return [...this.scans.values()].some((scan) => !scan.hasEnded);
  }

  /** The results by key. A scan stops once every caller's `signal` has aborted, and then this never settles. */
  async find(searches: Search[], signal?: AbortSignal): Promise<Map<string, SearchResults>> {
    if (signal?.aborted) return new Promise(() => {});
    const keys = searches.map(getSearchKey);
    const newSearches = searches.filter((search) => !this.scans.has(getSearchKey(search)));
    for (const group of Map.groupBy(newSearches, ({ within }) => within).values()) this.startScan(group, keys);
    const results = keys.map(async (key) => {
      const scan = this.scans.get(key)!;
      await this.waitForScan(scan, signal);
      return [key, scan.getResults(key)!] as const;
    });
    // eslint-disable-next-line svelte/prefer-svelte-reactivity -- a result, which never changes
    return new Map(await Promise.all(results));
  }

  clear(): void {
    for (const scan of this.scans.values()) this.removeScan(scan);
  }

  private startScan(searches: Search[], activeKeys: string[]): void {
    const evictable = [...this.scans].filter(([key, scan]) => scan.hasEnded && !activeKeys.includes(key));
    for (const [key] of evictable.slice(0, -MAX_CACHED_SEARCHES)) {
      this.scans.delete(key);
      this.onEvict(key);
    }
    const rows = querySearchedRows(this.database, this.study.manifest, searches[0]);
    const scan = new TranscriptScan(this.study, this.reader, searches, rows);
    for (const search of searches) this.scans.set(getSearchKey(search), scan);
    // A failed scan is not cached, so the next request retries it.
    scan.done.catch(() => this.removeScan(scan));
  }

  private waitForScan(scan: TranscriptScan, signal?: AbortSignal): Promise<void> {
    scan.waiterCount++;
    // The delay keeps the scan running for a view that changes only its other terms and queries again.
    const releaseWaiter = (): unknown =>
      setTimeout(() => --scan.waiterCount === 0 && !scan.hasEnded && this.removeScan(scan), 50);
    signal?.addEventListener("abort", releaseWaiter);
    return new Promise((resolve, reject) => scan.done.then(resolve, (error) => signal?.aborted || reject(error)));
  }

  private removeScan(scan: TranscriptScan): void {
    scan.stop();
    for (const [key, other] of this.scans) if (other === scan) this.scans.delete(key);
  }
}
