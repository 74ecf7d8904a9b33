import { getErrorMessage } from "../util/errors";
import type { Study } from "../study/study";
import type { ShardSearchResult } from "./search-results";
import type { ShardLocation } from "./transcript-locations";
import { scanShards } from "./scan";
import type { Search } from "./search";
import { createJsonHitFinder } from "./json-hits";
import type { TimeoutRunner } from "./regex-timeout";

/** Reads each shard once for all `searches`. For each shard, yields one result per search. */
export async function* searchShards(
  study: Study,
  shards: ShardLocation[],
  searches: Search[],
  runWithTimeout: TimeoutRunner,
): AsyncGenerator<ShardSearchResult[]> {
  const finders = searches.map(createJsonHitFinder);
  for await (const scanned of scanShards(study, shards, ["messages"])) {
    yield searches.map((search, i) => {
      const searchShard = (): ShardSearchResult => {
        const result: ShardSearchResult = { hits: [], misses: [], readErrors: [] };
        for (const { row, id, stored, problem } of scanned) {
          if (!stored) {
            result.readErrors.push(problem!);
            continue;
          }
          try {
            const snippet = finders[i](stored.messages);
            if (snippet) result.hits.push([row, snippet]);
            else result.misses.push(row);
          } catch (error) {
            result.readErrors.push(`the transcript of ${id}: ${getErrorMessage(error)}`);
          }
        }
        return result;
      };
      return search.regex ? runWithTimeout(search, searchShard) : searchShard();
    });
  }
}
