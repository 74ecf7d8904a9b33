<script lang="ts">
  import { EXCLUSION_REASON_LABELS, formatValueLabel } from "../../../query/format-estimates";
  import type { Filter } from "../../../query/filter/syntax";
  import { EXCLUDED_STATUSES, type Status, type Table } from "../../../study/columns";
  import { getErrorMessage } from "../../../util/errors";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import ScoreBadge from "../../components/controls/ScoreBadge.svelte";
  import WrappedLabel from "../../components/controls/WrappedLabel.svelte";
  import { findHitSnippet } from "../search/hits.svelte";
  import HitSnippet from "../search/HitSnippet.svelte";
  import { useFileResource } from "../../services/session/file-resource.svelte";
  import { useServices } from "../../app/service-context";
  import { useSession } from "../../services/session/session";
  import { useRowSelection } from "../../services/session/row-selection";
  import type { TrajectoryListColumn } from "./columns";

  let {
    filter,
    row,
    index,
    columns,
    table,
    id,
  }: { filter: Filter; row: number; index: number; columns: TrajectoryListColumn[]; table: Table; id?: string } =
    $props();
  const { router } = useServices();
  const { reader, queryManager, readIds, annotations } = useSession();
  const rowSelection = useRowSelection();
  const summary = useFileResource(() => reader.readSummary(row));
  const snippet = $derived(findHitSnippet(queryManager, filter, row));
  const tagNames = $derived(
    new Set(annotations.store?.annotationsById.get(id ?? "")?.flatMap((item) => item.tagNames)),
  );
  const status = $derived(table.get("status")![row] as Status);
  const placeholder = $derived(
    table.get("shard")![row] === null ? "No transcript; open its scores" : "Read the transcript",
  );
  // The virtualizer reuses this component across rows, so a stale summary must not be shown.
  const text = $derived(
    summary.loading ? "…" : summary.error ? getErrorMessage(summary.error) : summary.value || placeholder,
  );

  // The transcript view reports tags that cannot be read.
  $effect(() => void (queryManager.isReady && annotations.loadStore().catch(() => {})));

  async function openWhenIdsLoad(): Promise<void> {
    const clickedRow = row;
    const clickedId = (await readIds())[clickedRow];
    if (router.route.view === "trajectories")
      router.navigate({ ...router.buildRoute({}, "trajectory"), id: clickedId });
  }

  /** Opening the transcript reports any failure. */
  const prefetchTranscript = (): unknown => reader.readTranscript(row).catch(() => {});

  /** Debounces the transcript prefetch on hover and focus. */
  let hoverTimer: ReturnType<typeof setTimeout>;
  function schedulePrefetch(): void {
    clearTimeout(hoverTimer);
    hoverTimer = setTimeout(prefetchTranscript, 60);
  }
</script>

<div role="row" class={["list-row", { selected: rowSelection.rows.has(row) }]} aria-rowindex={index + 2}>
  <span role="cell" class="checkbox-cell">
    <label>
      <input
        type="checkbox"
        aria-label="Select {id?.slice(0, 8) ?? `row ${index + 1}`}"
        checked={rowSelection.rows.has(row)}
        onchange={() => rowSelection.toggle(row)}
      />
    </label>
  </span>
  {#each columns as { name, column, measure } (name)}
    {const value = $derived(table.get(column)?.[row])}
    <span role="cell" class={measure ? "score" : "factor"} data-name={name}>
      {#if value === undefined}…{:else if measure}<ScoreBadge
          {measure}
          score={value as number | null}
        />{:else}<WrappedLabel text={formatValueLabel(value)} />{/if}
    </span>
  {/each}
  <span role="cell" class="summary">
    <a
      href={id && router.href({ m: snippet?.message.toString() }, "trajectory", id)}
      onclick={id ? undefined : openWhenIdsLoad}
      onpointerenter={schedulePrefetch}
      onpointerdown={({ pointerType }) => pointerType === "mouse" && prefetchTranscript()}
      onpointerleave={() => clearTimeout(hoverTimer)}
      onfocus={schedulePrefetch}
    >
      {#if table.get("organism")![row]}<span class="tag">model organism</span>{/if}
      {#if status !== "ok"}<span class={["tag", { warn: EXCLUDED_STATUSES.includes(status) }]}>
          {EXCLUSION_REASON_LABELS[status]}
        </span>{/if}
      {#each tagNames as name (name)}<span class="tag review-tag">{escapeInvisibleCharacters(name)}</span>{/each}
      {#if snippet}<HitSnippet {snippet} />{:else}{escapeInvisibleCharacters(text)}{/if}
    </a>
  </span>
</div>

<style>
  div {
    position: relative;
    min-height: 50px;
    padding-block: 4px;
    /* The virtual list would drop a click that comes just after a scroll. */
    pointer-events: auto;
    overflow-wrap: anywhere;
  }
  div:hover {
    background: var(--hover);
  }
  .selected {
    background: var(--accent-wash);
  }
  div:has(a:focus-visible) {
    outline: 2px solid var(--accent);
    outline-offset: -2px;
  }
  .checkbox-cell {
    z-index: 1;
    align-self: stretch;
  }
  label {
    display: grid;
    place-content: center;
    height: 100%;
    cursor: pointer;
  }
  .score {
    text-align: center;
  }
  .factor,
  .summary {
    min-width: 0;
    font-size: 12.5px;
    line-height: 1.35;
  }
  .summary {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
  }
  .tag {
    padding-block: 0;
    font-size: 11px;
  }
  .review-tag {
    margin-right: 4px;
    background: var(--accent-wash);
    color: var(--accent);
  }
  a {
    color: inherit;
    text-decoration: none;
    outline: none;
  }
  /* The whole row is the link. */
  a::after {
    content: "";
    position: absolute;
    inset: 0;
  }
  @media (max-width: 720px) {
    .summary {
      flex-basis: 100%;
      min-height: 2.7em;
    }
    .factor {
      color: var(--muted);
    }
    .score {
      text-align: left;
    }
    .score::before {
      content: attr(data-name);
      margin-right: 3px;
      color: var(--muted);
      font-size: 11px;
    }
  }
</style>
