// The search worker's API.
import { type PatternScan, findPatterns } from "../../../analysis/patterns/find-patterns";
import type { PatternRun } from "../../../analysis/patterns/runs";
import type { ShardSearchResult } from "../../../search/search-results";
import { findHitSpans } from "../../../search/hits";
import type { ShardLocation } from "../../../search/transcript-locations";
import type { Search } from "../../../search/search";
import { searchShards } from "../../../search/search-shards";
import type { TimeoutRunner } from "../../../search/regex-timeout";
import type { FileSource } from "../../../util/files";
import type { TextSpan } from "../../../study/quotes";
import type { Message } from "../../../study/transcript";
import { type TransferredStudy, receiveStudy } from "../workers/receive-study";

/** Each `onResults` call makes the page render again. */
const REPORT_INTERVAL_MS = 400;

/**
 * Called with a search when its regular expression starts, and with none when it ends. The page enforces the timeout.
 */
export type RegexListener = (runningSearch?: Search) => void;

function createTimeoutRunner(onRegexChange: RegexListener): TimeoutRunner {
  return (search, task) => {
    onRegexChange(search);
    try {
      return task();
    } finally {
      onRegexChange();
    }
  };
}

export interface SearchRequest {
  transferredStudy: TransferredStudy;
  shards: ShardLocation[];
  searches: Search[];
}

export async function runSearchRequest(
  { transferredStudy, shards, searches }: SearchRequest,
  source: FileSource,
  onResults: (shards: ShardSearchResult[][]) => unknown,
  onRegexChange: RegexListener,
): Promise<void> {
  const study = await receiveStudy(transferredStudy, source);
  const pendingResults: ShardSearchResult[][] = [];
  let [lastReportTime, hasHit] = [0, false];
  for await (const shardResults of searchShards(study, shards, searches, createTimeoutRunner(onRegexChange))) {
    pendingResults.push(shardResults);
    const isFirstHit: boolean = !hasHit && shardResults.some(({ hits }) => hits.length > 0);
    if (!isFirstHit && performance.now() - lastReportTime < REPORT_INTERVAL_MS) continue;
    [lastReportTime, hasHit] = [performance.now(), hasHit || isFirstHit];
    onResults(pendingResults.splice(0));
  }
  // `onResults` uses another message port than the return value, and must be delivered before it.
  await onResults(pendingResults);
}

export async function runPatternScan(
  transferredStudy: TransferredStudy,
  source: FileSource,
  runs: PatternRun[],
  onProgress: (fraction: number) => void,
): Promise<PatternScan> {
  let lastPercent = 0;
  return findPatterns(await receiveStudy(transferredStudy, source), runs, (fraction) => {
    if (Math.floor(fraction * 100) > lastPercent) onProgress((lastPercent = Math.floor(fraction * 100)) / 100);
  });
}

export function findSearchSpans(messages: Message[], searches: Search[], onRegexChange: RegexListener): TextSpan[][] {
  return searches.map((search) => createTimeoutRunner(onRegexChange)(search, () => findHitSpans(messages, search)));
}
