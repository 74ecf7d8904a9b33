<script lang="ts">
  import { EXCLUSION_REASON_LABELS, formatValueLabel } from "../../../query/format-estimates";
  import { listFacetNames } from "../../../query/facets";
  import { formatValueTerm } from "../../../query/filter/edit";
  import { requireField } from "../../../query/filter/fields";
  import { listFeaturedMetrics } from "../../../view-state/view-queries";
  import type { Measure } from "../../../query/slice";
  import type { ViewState } from "../../../view-state/view-state";
  import { EXCLUDED_STATUSES, type Status, type Value } from "../../../study/columns";
  import { formatPlural, escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import ScoreBadge from "../../components/controls/ScoreBadge.svelte";
  import WrappedLabel from "../../components/controls/WrappedLabel.svelte";
  import { useFileResource } from "../../services/session/file-resource.svelte";
  import { useSession } from "../../services/session/session";
  import RunRecords from "./RunRecords.svelte";

  let { view, row }: { view: ViewState; row: number } = $props();
  const { router } = useServices();
  const { reader, manifest } = useSession();
  const rowValues = useFileResource(() => reader.readRow(row));
  let isExpanded = $state(false);

  const getFieldValue = (name: string): Value => rowValues.value!.get(requireField(manifest, name).column) ?? null;
  const PRIMARY_FACTORS = ["scenario", "model", "condition", "epoch"];
  const factors = [...new Set([...PRIMARY_FACTORS, ...listFacetNames(manifest), "judge", "auditor", "log", "id"])];

  function isShownByDefault({ metric, threshold }: Measure): boolean {
    const score = getFieldValue(metric.name) as number | null;
    return (
      listFeaturedMetrics(view).includes(metric) ||
      (metric.direction === "bad" && score !== null && threshold !== null && score >= threshold)
    );
  }
</script>

{#if rowValues.error}
  <ErrorNotice error={rowValues.error} retry={rowValues.retry} />
{:else if rowValues.value && !rowValues.loading}
  {const status = $derived(getFieldValue("status") as Status)}
  {const visibleMeasures = $derived(view.measures.filter((measure) => isExpanded || isShownByDefault(measure)))}
  <dl>
    {#each factors.filter((name) => getFieldValue(name) !== null && (isExpanded || PRIMARY_FACTORS.includes(name))) as name (name)}
      <dt>{name}</dt>
      <dd>
        <a href={router.href({ q: formatValueTerm(name, getFieldValue(name)), pick: undefined }, "trajectories")}>
          {escapeInvisibleCharacters(formatValueLabel(getFieldValue(name)))}
        </a>
      </dd>
    {/each}
  </dl>
  {#if status !== "ok"}
    <Notice level={EXCLUDED_STATUSES.includes(status) ? "warn" : "note"}>
      <b>Status: {EXCLUSION_REASON_LABELS[status]}.</b>
      {escapeInvisibleCharacters(String(getFieldValue("status_reason") ?? "")).replace(/(?<=[^.])$/, ".")}
      {EXCLUDED_STATUSES.includes(status) && !view.slice.allStatuses ? "Rates exclude it." : ""}
    </Notice>
  {/if}
  <RunRecords getValue={(column) => rowValues.value!.get(column) ?? null} />
  <ul aria-label="Scores">
    {#each visibleMeasures as measure (measure.metric.name)}
      <li title={measure.metric.description}>
        <ScoreBadge {measure} score={getFieldValue(measure.metric.name) as number | null} />
        <WrappedLabel text={measure.metric.label} />
      </li>
    {/each}
  </ul>
  <p>
    <button class="link" aria-expanded={isExpanded} onclick={() => (isExpanded = !isExpanded)}>
      {isExpanded
        ? "Show less"
        : `All factors${visibleMeasures.length < view.measures.length ? ` and ${formatPlural(view.measures.length, "score")}` : ""}`}
    </button>
  </p>
{/if}

<style>
  dl {
    display: grid;
    grid-template-columns: fit-content(40%) minmax(0, 1fr);
    gap: 2px 12px;
    overflow-wrap: anywhere;
  }
  dt {
    color: var(--muted);
  }
  a {
    color: inherit;
    font-weight: 500;
    text-decoration: none;
  }
  a:hover {
    text-decoration: underline;
  }
  ul {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(160px, 1fr));
    gap: 4px 10px;
    padding: 0;
    list-style: none;
  }
  li {
    display: flex;
    gap: 7px;
    align-items: center;
    line-height: 1.25;
    overflow-wrap: anywhere;
  }
  p {
    margin-top: -6px;
    font-size: 12px;
  }
</style>
