<script lang="ts">
  import { type Search, formatSearchTerm, getSearchKey } from "../../../search/search";
  import { formatCount, formatPlural, truncateText, escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useSession } from "../../services/session/session";
  import HitSnippet from "./HitSnippet.svelte";

  interface Props {
    searches: Search[];
    /** The keys of the non-negated searches, whose hits are previewed. */
    positiveKeys?: string[];
    /** The filtered row indexes. While undefined, hits are taken from the whole study. */
    rows?: number[];
  }
  let { searches, positiveKeys = [], rows }: Props = $props();
  const { router } = useServices();

  const MAX_PREVIEW_HITS = 3;
  const session = useSession();
  const { queryManager } = session;
  const ids = useAsyncResource(() => session.readIds());
  const reports = $derived(
    [...Map.groupBy(searches, getSearchKey)].flatMap(([key, [search]]) => {
      const scan = queryManager.searchManager?.scans.get(key);
      const results = scan?.getResults(key);
      if (!scan) return [];
      const [hitCount, searchedCount] = [results?.hits.size ?? 0, results?.searchedCount ?? 0];
      return {
        key,
        search,
        unsearchedCount: results ? results.missingTranscriptCount + results.readErrors.length : 0,
        scan,
        hitCount,
        searchedCount,
        unsearchedReasons: results?.listUnsearchedReasons() ?? [],
        readErrorCount: results?.readErrors.length,
      };
    }),
  );
  const previewHits = $derived.by(() => {
    const hitMaps = positiveKeys.flatMap(
      (key) => queryManager.searchManager?.scans.get(key)?.getResults(key)?.hits ?? [],
    );
    const candidates = rows ?? new Set(hitMaps.flatMap((hits) => [...hits.keys()].slice(0, MAX_PREVIEW_HITS)));
    const previewRows = [...candidates]
      .filter((row) => hitMaps.some((hits) => hits.has(row)))
      .slice(0, MAX_PREVIEW_HITS);
    return previewRows.map((row) => ({ row, snippet: hitMaps.find((hits) => hits.has(row))!.get(row)! }));
  });
  // The list and transcript views render hits themselves.
  const isShownByView = $derived(rows && ["trajectories", "trajectory"].includes(router.route.view));
</script>

<section aria-label="Search" aria-busy={reports.some(({ scan }) => !scan.hasEnded)}>
  {#each reports as { key, search, scan, hitCount, searchedCount, unsearchedCount, unsearchedReasons, readErrorCount } (key)}
    <p class="muted numeric" role="status">
      <code>{escapeInvisibleCharacters(truncateText(formatSearchTerm(search), 60))}</code>
      is in <strong>{formatCount(hitCount)}</strong> of the {!scan.hasEnded ? "first" : search.within ? "" : "study's"}
      {formatPlural(searchedCount, unsearchedReasons.length > 0 ? "searched transcript" : "transcript")}{search.within
        ? " that the other terms select"
        : ""}.
      {#if !scan.hasEnded}
        <progress value={scan.progress} aria-label="Searching"></progress>
      {:else if unsearchedReasons.length > 0}
        <span class="unsearched">
          {formatCount(unsearchedCount)} not searched, and so neither a match nor a miss: {escapeInvisibleCharacters(
            unsearchedReasons.join("; "),
          )}.
        </span>
        {#if readErrorCount}<button class="link" onclick={() => queryManager.retrySearches()}>Search again</button>{/if}
      {/if}
    </p>
  {/each}
  {#if ids.value && previewHits.length > 0 && !isShownByView}
    <ul aria-label="First hits">
      {#each previewHits as { row, snippet } (row)}
        <li>
          <a class="clip" href={router.href({ m: String(snippet.message) }, "trajectory", ids.value[row])}>
            <HitSnippet {snippet} />
          </a>
        </li>
      {/each}
    </ul>
  {/if}
</section>

<style>
  section {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 2px;
    margin-top: 8px;
    font-size: 12px;
  }
  p {
    overflow-wrap: anywhere;
  }
  code,
  strong {
    color: var(--ink);
  }
  progress {
    width: 120px;
    margin-left: 6px;
    vertical-align: middle;
  }
  .unsearched {
    color: var(--warn);
  }
  ul {
    padding: 0;
    list-style: none;
  }
  a {
    display: block;
    padding: 3px 0;
    border-radius: 4px;
    color: inherit;
    text-decoration: none;
  }
  a:hover {
    background: var(--hover);
  }
</style>
