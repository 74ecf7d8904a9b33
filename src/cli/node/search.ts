import { runInNewContext } from "node:vm";
import { resolveSearches, extractSearches } from "../../query/filter/matching";
import { TAGS_UNAVAILABLE_MESSAGE, hasTagCall } from "../../query/filter/tag-terms";
import type { Database } from "../../query/database";
import { querySearchedRows } from "../../query/searched-rows";
import { SearchResults } from "../../search/search-results";
import { locateTranscripts } from "../../search/transcript-locations";
import { type Search, formatSearchTerm, getSearchKey } from "../../search/search";
import { searchShards } from "../../search/search-shards";
import { type TimeoutRunner, REGEX_TIMEOUT_SECONDS, createRegexTimeoutError } from "../../search/regex-timeout";
import { StudyReader } from "../../study/reader";
import type { Study } from "../../study/study";
import { printProgress, printWarning } from "./output";

/** Node's time limit for a script also interrupts the functions that the script calls. */
const runWithRegexTimeout: TimeoutRunner = (search, task) => {
  try {
    return runInNewContext("work()", { work: task }, { timeout: REGEX_TIMEOUT_SECONDS * 1000 });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT"
      ? createRegexTimeoutError(search)
      : error;
  }
};

/** Returns a function that substitutes search results into SQL. Each search runs once, and warns of unread transcripts. */
export function createSearchResolver(study: Study, database: Database): (sql: string) => Promise<string> {
  const resultsByKey = new Map<string, Promise<SearchResults>>();
  return async (sql) => {
    if (hasTagCall(sql)) throw new Error(TAGS_UNAVAILABLE_MESSAGE);
    const searches = extractSearches(sql);
    const newSearches = searches.filter((search) => !resultsByKey.has(getSearchKey(search)));
    for (const group of Map.groupBy(newSearches, ({ within }) => within).values()) {
      const pendingResults = searchStudy(study, database, group);
      for (const [i, search] of group.entries())
        resultsByKey.set(
          getSearchKey(search),
          pendingResults.then((searchResults) => searchResults[i]),
        );
    }
    const results = searches.map(getSearchKey).map(async (key) => [key, await resultsByKey.get(key)!] as const);
    return resolveSearches(sql, new Map(await Promise.all(results)));
  };
}

async function searchStudy(study: Study, database: Database, searches: Search[]): Promise<SearchResults[]> {
  const rows = await querySearchedRows(database, study.manifest, searches[0]);
  const { shards, withoutTranscript } = await locateTranscripts(new StudyReader(study), rows);
  const searchResults = searches.map(() => new SearchResults(study.manifest.trajectories, withoutTranscript.length));
  let searchedShardCount = 0;
  for await (const shardResults of searchShards(study, shards, searches, runWithRegexTimeout)) {
    for (const [i, shardResult] of shardResults.entries()) searchResults[i].add(shardResult);
    printProgress(`Searching: ${Math.floor((++searchedShardCount / shards.length) * 100)}%`);
  }
  printProgress("");
  for (const [i, results] of searchResults.entries()) {
    const unsearchedReasons = results.listUnsearchedReasons().join("; ");
    if (unsearchedReasons)
      printWarning(
        `Not searched for ${formatSearchTerm(searches[i])}, so neither a match nor a miss: ${unsearchedReasons}.`,
      );
  }
  return searchResults;
}
