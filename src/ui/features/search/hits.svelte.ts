// The current filter's hits, for lists and transcripts.
import { type Filter, getPositiveTextTerms } from "../../../query/filter/syntax";
import { type Snippet, findHitSpans } from "../../../search/hits";
import { getSearchKey } from "../../../search/search";
import type { TextSpan } from "../../../study/quotes";
import type { Message } from "../../../study/transcript";
import type { QueryManager } from "../../services/database/query-manager.svelte";
import { type AsyncResource, useAsyncResource } from "../../services/session/async-resource.svelte";

/** Returns the first hit in `row`, or undefined if the scan has found none yet. */
export function findHitSnippet({ searchManager }: QueryManager, filter: Filter, row: number): Snippet | undefined {
  return getPositiveTextTerms(filter)
    .map(getSearchKey)
    .map((key) => searchManager?.scans.get(key)?.getResults(key)?.hits.get(row))
    .find(Boolean);
}

/** Call during component initialisation. Hits in document order. `getMessages` must not return a state proxy. */
export function useSearchHits(
  getMessages: () => Message[] | undefined,
  getFilter: () => Filter,
): AsyncResource<TextSpan[]> {
  const hits = useAsyncResource((signal) => {
    const [messages = [], searches] = [getMessages(), getPositiveTextTerms(getFilter())];
    // Literal searches always terminate, so they run synchronously and render with the text.
    if (!searches.some(({ regex }) => regex))
      return sortSpans(searches.map((search) => findHitSpans(messages, search)));
    return import("../../services/search/search-worker")
      .then(({ runInSearchWorker }) =>
        runInSearchWorker(signal, (api, onRegexChange) => api.findSearchSpans(messages, searches, onRegexChange)),
      )
      .then(sortSpans);
  });
  return {
    // Stale spans belong to the previous transcript.
    get value() {
      return hits.loading ? undefined : hits.value;
    },
    get loading() {
      return hits.loading;
    },
    get error() {
      return hits.error;
    },
    retry: hits.retry,
  };
}

function sortSpans(spans: TextSpan[][]): TextSpan[] {
  return spans.flat().sort((a, b) => a.message - b.message || a.part - b.part || a.text - b.text || a.start - b.start);
}
