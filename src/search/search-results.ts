import { formatTrajectoryCount } from "../util/format";
import type { Snippet } from "./hits";

/** What one search found in one shard. */
export interface ShardSearchResult {
  hits: [row: number, snippet: Snippet][];
  misses: number[];
  /** One error message per trajectory that could not be searched. */
  readErrors: string[];
}

/** What one search has found so far. A row is a hit, a miss, or not searched. */
export class SearchResults {
  readonly hits = new Map<number, Snippet>();
  readonly readErrors: string[] = [];
  /** How many transcripts were read. */
  searchedCount = 0;
  private readonly searchedRows: Uint8Array;
  private readonly bitStringCache = new Map<boolean, string>();

  /** `missingTranscriptCount` of the study's `rowCount` trajectories have no transcript. */
  constructor(
    rowCount: number,
    readonly missingTranscriptCount: number,
  ) {
    this.searchedRows = new Uint8Array(rowCount);
  }

  add({ hits, misses, readErrors }: ShardSearchResult): void {
    for (const [row, snippet] of hits) this.hits.set(row, snippet);
    for (const row of [...misses, ...hits.map(([row]) => row)]) this.searchedRows[row] = 1;
    this.searchedCount += hits.length + misses.length;
    this.readErrors.push(...readErrors);
    this.bitStringCache.clear();
  }

  /** One bit per row: 1 if the row was searched and its result equals `isHit`. */
  getBitString(isHit: boolean): string {
    if (!this.bitStringCache.has(isHit)) {
      const bits = this.searchedRows.map((isSearched, row) => isSearched & Number(this.hits.has(row) === isHit));
      this.bitStringCache.set(isHit, bits.join(""));
    }
    return this.bitStringCache.get(isHit)!;
  }

  /** Why some of the study was not searched. Empty when all of it was. */
  listUnsearchedReasons(): string[] {
    const { missingTranscriptCount, readErrors } = this;
    return [
      ...(missingTranscriptCount > 0
        ? [`the study holds no transcript for ${formatTrajectoryCount(missingTranscriptCount)}`]
        : []),
      ...(readErrors.length > 0
        ? [`${formatTrajectoryCount(readErrors.length)} could not be read (${readErrors[0]})`]
        : []),
    ];
  }
}
