import { proxy } from "comlink";
import { type ShardSearchResult, SearchResults } from "../../../search/search-results";
import { type ShardLocation, locateTranscripts } from "../../../search/transcript-locations";
import { type Search, getSearchKey } from "../../../search/search";
import type { StudyReader } from "../../../study/reader";
import type { Study } from "../../../study/study";
import { createFileSourceProxy, toTransferredStudy } from "../workers/send-study";
import { runInSearchWorker } from "./search-worker";

const MAX_WORKERS = 4;
const SHARDS_PER_WORKER = 8;

function getWorkerCount(shards: ShardLocation[]): number {
  return Math.min(MAX_WORKERS, navigator.hardwareConcurrency, Math.ceil(shards.length / SHARDS_PER_WORKER));
}

/** One pass over the transcripts, for one or more searches. */
export class TranscriptScan {
  /** The fraction of the shards that has been searched. */
  progress = $state(0);
  hasEnded = $state(false);
  /** How many queries are waiting for it. */
  waiterCount = 0;
  readonly done: Promise<void>;

  private results: SearchResults[] = [];
  private readonly controller = new AbortController();

  constructor(
    study: Study,
    reader: StudyReader,
    private readonly searches: Search[],
    /** Resolves to undefined for all rows. */
    private readonly rows: Promise<number[] | undefined>,
  ) {
    this.done = this.run(study, reader).finally(() => {
      this.hasEnded = true;
      this.stop();
    });
  }

  /** The results for `key` so far. A reactive caller reruns as more shards are searched. */
  getResults(key: string): SearchResults | undefined {
    void [this.progress, this.hasEnded];
    return this.results[this.searches.findIndex((search) => getSearchKey(search) === key)];
  }

  stop(): void {
    this.controller.abort();
  }

  private async run(study: Study, reader: StudyReader): Promise<void> {
    const { searches } = this;
    const [{ shards, withoutTranscript }, transferredStudy] = await Promise.all([
      this.rows.then((rows) => locateTranscripts(reader, rows)),
      toTransferredStudy(study),
    ]);
    this.results = searches.map(() => new SearchResults(study.manifest.trajectories, withoutTranscript.length));

    let searchedShardCount = 0;
    const addShardResults = (shardResults: ShardSearchResult[][]): void => {
      for (const resultsBySearch of shardResults)
        for (const [i, shardResult] of resultsBySearch.entries()) this.results[i].add(shardResult);
      searchedShardCount += shardResults.length;
      this.progress = searchedShardCount / shards.length;
    };
    const workerCount = getWorkerCount(shards);
    const runWorker = (workerIndex: number): Promise<void> => {
      const request = { transferredStudy, searches, shards: shards.filter((_, i) => i % workerCount === workerIndex) };
      return runInSearchWorker(this.controller.signal, (api, onRegexChange) =>
        api.runSearchRequest(request, createFileSourceProxy(study.source), proxy(addShardResults), onRegexChange),
      );
    };
    await Promise.all(Array.from({ length: workerCount }, (_, workerIndex) => runWorker(workerIndex)));
  }
}
