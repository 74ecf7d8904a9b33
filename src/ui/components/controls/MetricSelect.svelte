<!-- The menu of a study's metrics. A metric with several scorings is one option, with a second menu for its judge. -->
<script lang="ts">
  import { findMetric, listNumericMetrics } from "../../../study/columns";
  import type { Manifest, Metric } from "../../../study/manifest";
  import {
    findScoring,
    formatScoringJudges,
    getFirstScoring,
    getScoringNumber,
    listScorings,
  } from "../../../study/scorings";
  import { groupMetricOptions } from "./metric-options";
  import SearchableSelect from "./SearchableSelect.svelte";
  import Select, { type SelectOption } from "./Select.svelte";

  /** A native menu shows this many options at a glance, and suits touch screens better. */
  const MAX_NATIVE_OPTIONS = 12;

  interface Props {
    label?: string;
    judgeLabel?: string;
    manifest: Manifest;
    /** Defaults to the numeric metrics. */
    metrics?: Metric[];
    /** Options that are not metrics. They are listed first. */
    extraOptions?: SelectOption[];
    /** The stored name of a metric, such as `sabotage_2`, or the value of an extra option. */
    value: string;
    onchange: (value: string) => void;
  }
  let {
    label = "Metric",
    judgeLabel = "Judge",
    manifest,
    metrics = listNumericMetrics(manifest),
    extraOptions = [],
    value,
    onchange,
  }: Props = $props();

  const listOfferedScorings = (metric: Metric): Metric[] =>
    listScorings(manifest, metric).filter((scoring) => metrics.includes(scoring));
  const firstScorings = $derived([...new Set(metrics.map((metric) => getFirstScoring(manifest, metric)))]);
  const groups = $derived(groupMetricOptions(manifest, firstScorings));
  const selectedMetric = $derived(findMetric(manifest, value));
  const scorings = $derived(selectedMetric ? listOfferedScorings(selectedMetric) : []);
  const MetricMenu = $derived(firstScorings.length > MAX_NATIVE_OPTIONS ? SearchableSelect : Select);

  /** Keeps the selected judge, if it scored the metric `name` too. */
  function selectMetric(name: string): void {
    const metric = findMetric(manifest, name);
    if (!metric) return onchange(name);
    const offeredScorings = listOfferedScorings(metric);
    const matchingScoring = selectedMetric && findScoring(manifest, metric, getScoringNumber(manifest, selectedMetric));
    onchange((offeredScorings.find((scoring) => scoring === matchingScoring) ?? offeredScorings[0]).name);
  }
</script>

<MetricMenu
  {label}
  value={selectedMetric ? getFirstScoring(manifest, selectedMetric).name : value}
  options={groups.length === 1 ? [...extraOptions, ...groups[0].options] : extraOptions}
  groups={groups.length === 1 ? [] : groups}
  onchange={selectMetric}
/>
{#if selectedMetric && listScorings(manifest, selectedMetric).length > 1}
  <Select
    label={judgeLabel}
    {value}
    options={scorings.map((scoring) => [scoring.name, formatScoringJudges(manifest, scoring)])}
    {onchange}
  />
{/if}
