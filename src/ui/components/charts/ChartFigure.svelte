<script lang="ts">
  import { type Snippet, flushSync } from "svelte";
  import { describeQualifications } from "../../../study/qualification-text";
  import { getStudyQualifications } from "../../../study/qualifications";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import ErrorNotice from "../controls/ErrorNotice.svelte";
  import QueryLoadingIndicator from "../controls/QueryLoadingIndicator.svelte";
  import type { QueryResource } from "../../services/database/query-resource.svelte";
  import type { QualifiedQueryResource } from "../../services/database/qualified-query.svelte";
  import { hasSession, useSession } from "../../services/session/session";
  import AddToReportButton from "../report/AddToReportButton.svelte";
  import FigureExportMenu from "./export/FigureExportMenu.svelte";
  import { useDeferredRender } from "./deferred-render.svelte";

  interface Props {
    title: string;
    /** What a reader needs in order to quote the chart: metric, threshold, judge and n. */
    caption: string;
    /** Provides the loading, error and empty states, the chart's SQL, and its qualifications. */
    query?: QualifiedQueryResource<unknown[]>;
    /** A second query that the chart depends on. */
    secondaryQuery?: QueryResource<unknown>;
    /** The numbers behind the chart, for download. */
    table?: () => Record<string, unknown>[];
    controls?: Snippet;
    /** Receives the available width in pixels. */
    children: Snippet<[number]>;
  }
  let { title, caption, query, secondaryQuery, table, controls, children }: Props = $props();
  const studyQualifications = hasSession() ? getStudyQualifications(useSession().manifest) : [];
  const qualifications = $derived(query?.qualifications ?? studyQualifications);
  const deferredRender = useDeferredRender();
  const failedQuery = $derived([query, secondaryQuery].find((resource) => resource?.error));
  let width = $state(0);
  let figure = $state<HTMLElement>();
  let fixedWidth = $state<number>();

  /** Calls `read` while the figure has only its plot, `plotWidth` wide. The browser paints nothing meanwhile. */
  function withPlotWidth<T>(plotWidth: number, read: (figure: HTMLElement) => T): T {
    const scroller = figure!.closest("main")!;
    const { scrollTop } = scroller;
    flushSync(() => (fixedWidth = plotWidth));
    try {
      return read(figure!);
    } finally {
      flushSync(() => (fixedWidth = undefined));
      scroller.scrollTop = scrollTop;
    }
  }
</script>

<figure
  class={["panel stack", { "plot-only": fixedWidth }]}
  style:width={fixedWidth && `${fixedWidth}px`}
  aria-label={title}
  aria-busy={query?.loading || secondaryQuery?.loading || !deferredRender.isReady}
  bind:this={figure}
  {@attach query?.trackVisibility}
  {@attach secondaryQuery?.trackVisibility}
>
  <header>
    <h2>{escapeInvisibleCharacters(title)}</h2>
    {@render controls?.()}
    <div class="actions">
      <AddToReportButton
        disabled={Boolean(failedQuery) || (query && !query.value?.length)}
        getItem={() => ({ kind: "chart", title, caption, qualifications, table, withPlotWidth })}
      />
      <FigureExportMenu {figure} {title} {table} {qualifications} sql={query?.sql} />
    </div>
  </header>
  <div class="stale" bind:clientWidth={width}>
    {#if failedQuery}
      <ErrorNotice error={failedQuery.error} retry={failedQuery.retry} />
    {:else if query && !query.value}
      <QueryLoadingIndicator />
    {:else if query?.value?.length === 0}
      <p class="placeholder">This set has nothing to count. Widen the filter.</p>
    {:else if !deferredRender.isReady}
      <div style:height="50vh"></div>
    {:else if width > 0}
      {@render children(fixedWidth ?? width)}
    {/if}
  </div>
  <figcaption class="muted">
    {escapeInvisibleCharacters(`${describeQualifications(qualifications)} ${caption}`.trim())}
  </figcaption>
</figure>

<style>
  figure {
    overflow-wrap: break-word;
  }
  header {
    display: flex;
    flex-wrap: wrap;
    gap: 0 12px;
    align-items: center;
    margin-top: -4px;
  }
  h2 {
    flex: 1 1 200px;
    overflow-wrap: anywhere;
  }
  .actions {
    display: flex;
    margin-left: auto;
  }
  figure.plot-only {
    flex: none;
    box-sizing: content-box;
    padding: 8px;
    border: 0;
  }
  .plot-only :is(h2, figcaption, .actions) {
    display: none;
  }
  figcaption {
    font-size: 12px;
  }
</style>
