<!-- The study's notices and health findings: one line, which opens into the ranked list. -->
<script lang="ts">
  import {
    type NoticeLink,
    listJudgeNotices,
    listManifestNotices,
    listStatusNotices,
    rankNotices,
    summarizeNotices,
  } from "../../../analysis/health/notices";
  import type { Query } from "../../../query/database";
  import { type JudgeCount, buildStatusCountQuery } from "../../../query/facets";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import { useDatabaseTask } from "../../components/analysis/database-task.svelte";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Icon from "../../components/controls/Icon.svelte";
  import { useQuery } from "../../services/database/query-resource.svelte";
  import { buildListLink } from "../../services/session/list-links";
  import { useSession } from "../../services/session/session";
  import { getHealthCheckInputs } from "../health/health-check-inputs";

  /** The checks run more queries than the charts, so they are debounced to let the charts render first. */
  const DEBOUNCE_MS = 400;
  const CHARACTER_WIDTH_PX = 7.5;
  /** In characters. A phone has room for these once the line wraps. */
  const MIN_LINE_LENGTH = 50;
  /** For the icons and the count of the remaining notices. */
  const RESERVED_WIDTH_PX = 240;

  let { view, judgeCountQuery }: { view: ViewState; judgeCountQuery?: Query<JudgeCount[]> } = $props();
  const { router } = useServices();
  const { manifest, queryManager } = useSession();
  const hasRows = manifest.trajectories > 0;
  const manifestNotices = listManifestNotices(manifest);
  const statusCounts = useQuery(() => (hasRows ? buildStatusCountQuery(view.slice) : undefined));
  const judgeCounts = useQuery(() => judgeCountQuery);
  const findingNotices = useDatabaseTask(
    () => [queryManager.isReady, view.scoringNumber, getHealthCheckInputs(view)],
    async (database, signal) => {
      if (!hasRows || !queryManager.isReady) return undefined;
      const checkedView = view;
      const { listFindingNotices } = await import("../../../analysis/health/finding-notices");
      await new Promise((resolve) => setTimeout(resolve, DEBOUNCE_MS));
      signal.throwIfAborted();
      return listFindingNotices(database, checkedView);
    },
  );
  const notices = $derived(
    rankNotices([
      ...manifestNotices,
      ...listStatusNotices(view.slice, statusCounts.value ?? new Map()),
      ...listJudgeNotices(view.slice, judgeCounts.value ?? []),
      ...(findingNotices.value ?? []),
    ]),
  );
  let width = $state(0);
  const { titles, remainder } = $derived(
    summarizeNotices(notices, Math.max(MIN_LINE_LENGTH, (width - RESERVED_WIDTH_PX) / CHARACTER_WIDTH_PX)),
  );
  const hasWarning = $derived(notices.some(({ level }) => level !== "note"));
  const emptyText = $derived(findingNotices.value ? "The checks on scores found nothing" : "Checking the scores…");

  function getHref(link: NoticeLink): string {
    return link.terms ? buildListLink(router, view, link.terms) : router.href({}, link.view);
  }
</script>

{#if hasRows || notices.length > 0}
  <section aria-label="Notices" aria-busy={findingNotices.loading} bind:clientWidth={width}>
    <details class={{ warn: hasWarning }} open={!hasRows && hasWarning}>
      <summary>
        <span class="symbol" aria-hidden="true">{hasWarning ? "!" : "i"}</span>
        <span class="line">
          {#if titles.length > 0}<b>{escapeInvisibleCharacters(titles.join(" · "))}</b>{/if}
          <span class="muted">
            {findingNotices.error ? "The health checks failed" : titles.length > 0 ? remainder : emptyText}
          </span>
        </span>
        <Icon name="down" />
      </summary>
      <ol class="stale">
        {#each notices as { level, title, details, links }, index (index)}
          <li>
            <span class={["tag", { warn: level !== "note" }]}>{level === "note" ? "Note" : "Warning"}</span>
            <div>
              <b>{escapeInvisibleCharacters(title)}</b>
              {#each details as detail, i (i)}<p class="muted">{escapeInvisibleCharacters(detail)}</p>{/each}
              <p class="row">
                {#each links as link, i (i)}<a href={getHref(link)}>{escapeInvisibleCharacters(link.text)}</a>{/each}
              </p>
            </div>
          </li>
        {/each}
      </ol>
      {#if findingNotices.error}<ErrorNotice error={findingNotices.error} retry={findingNotices.retry} />{/if}
      {#if hasRows}
        <footer class="muted">
          {notices.length > 1 ? "In order of possible effect on the first chart." : ""}
          <a href={router.href({}, "health")}>Health</a> also checks for duplicate transcripts and the judge's quotes.
        </footer>
      {/if}
    </details>
  </section>
{/if}

<style>
  details {
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--panel);
    overflow-wrap: anywhere;
  }
  summary {
    display: flex;
    gap: 8px;
    align-items: center;
    padding: 7px 10px;
    border-radius: 7px;
    list-style: none;
  }
  summary::-webkit-details-marker {
    display: none;
  }
  summary:hover {
    background: var(--hover);
  }
  [open] summary :global(svg) {
    rotate: 180deg;
  }
  .symbol {
    flex: none;
    width: 18px;
    border-radius: 50%;
    background: var(--muted);
    color: var(--panel);
    font-size: 12px;
    font-weight: 700;
    line-height: 18px;
    text-align: center;
  }
  .warn .symbol {
    background: var(--warn);
  }
  .line {
    display: flex;
    flex: 1;
    flex-wrap: wrap;
    gap: 0 12px;
    justify-content: space-between;
  }
  b {
    font-weight: 550;
  }
  ol {
    padding: 0;
    list-style: none;
  }
  li,
  footer {
    padding: 8px 10px;
    border-top: 1px solid var(--line);
  }
  li {
    display: grid;
    grid-template-columns: 68px minmax(0, 1fr);
    gap: 10px;
    align-items: baseline;
  }
  .tag {
    text-align: center;
  }
  .row {
    gap: 0 16px;
  }
  a {
    padding-block: 3px;
  }
  footer {
    font-size: 12px;
  }
</style>
