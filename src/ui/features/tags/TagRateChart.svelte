<script lang="ts">
  import { sum } from "d3-array";
  import { type TagRate, buildTagRateQuery } from "../../../analysis/annotations/tag-rates";
  import { formatValueTerm } from "../../../query/filter/edit";
  import { getTagFieldName } from "../../../query/filter/tag-terms";
  import { formatInterval, formatKeysLabel, formatValue } from "../../../query/format-estimates";
  import { createFieldDimension, getGroupTerms, listVaryingFactors } from "../../../query/groups";
  import { formatCount, formatTrajectoryCount } from "../../../util/format";
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import ChartFigure from "../../components/charts/ChartFigure.svelte";
  import { getGroupColour } from "../../components/charts/colours";
  import {
    INTERVAL_LEGEND_TEXT,
    formatGroupLabel,
    getGroupColumns,
    getIntervalColumns,
    selectIntervalColumn,
  } from "../../components/charts/estimate-rows";
  import IntervalPlot from "../../components/charts/IntervalPlot.svelte";
  import type { IntervalRow } from "../../components/charts/row-layout";
  import GroupByControls from "../../components/controls/GroupByControls.svelte";
  import SegmentedControl from "../../components/controls/SegmentedControl.svelte";
  import { useQualifiedQuery } from "../../services/database/qualified-query.svelte";
  import { buildListLink } from "../../services/session/list-links";

  let { view, names }: { view: ViewState; names: string[] } = $props();
  const { router } = useServices();
  const { manifest } = $derived(view.slice);
  const denominator = $derived(router.params.denominator === "all" ? "all" : "tagged");
  const groupNames = $derived([view.by, view.split].filter((name) => name !== undefined));
  const query = useQualifiedQuery(() =>
    buildTagRateQuery(
      view.slice,
      names,
      groupNames.map((name) => createFieldDimension(manifest, name)),
      denominator,
    ),
  );
  const rates = $derived(query.value ?? []);
  const groups = $derived(rates.filter(({ name }) => name === rates[0].name));
  const interval = $derived(selectIntervalColumn(rates));
  const pooledFactors = $derived(
    listVaryingFactors(manifest, []).filter((name) => !view.slice.stratifyBy.includes(name)),
  );
  const title = $derived(
    `Tags, as a share of ${denominator === "all" ? "all runs" : "tagged runs"}${groupNames.length > 0 ? `, by ${groupNames.join(" and ")}` : ""}`,
  );
  const caption = $derived(
    [
      `${formatCount(sum(groups, (group) => group.taggedCount))} of ${formatTrajectoryCount(sum(groups, (group) => group.runCount))} have a tag.`,
      denominator === "all"
        ? "The denominator is every run in the group. An untagged run may be unread, so a share is a lower bound."
        : "The denominator is the group's runs with any tag, since an untagged run may be unread. Shares and intervals extend to other runs only if the tagged ones are a random sample.",
      router.params.tagged ? "Only the tags that came with the link count." : "Every reviewer's tags count.",
      "No run is excluded for its status.",
      pooledFactors.length > 0 && `Pooled across ${pooledFactors.join(", ")}, except where labelled.`,
      rates.some(({ these }) => these) && INTERVAL_LEGEND_TEXT,
      view.pick && "A manual selection.",
      view.q && `Filter: ${view.q}.`,
    ]
      .filter(Boolean)
      .join(" "),
  );

  function toChartRow(rate: TagRate): IntervalRow {
    const { name, k, n, taggedCount, runCount } = rate;
    const isLowerBound = n > taggedCount;
    const tagTerms = k > 0 ? [formatValueTerm(getTagFieldName(manifest), name)] : [];
    return {
      section: name,
      label: formatKeysLabel(rate.by.slice(0, 1)) || "All",
      sublabel: formatKeysLabel([...rate.by.slice(1), ...rate.stratum]),
      value: rate,
      colour: getGroupColour(manifest, rate.by),
      figures: [
        `${isLowerBound ? "≥ " : ""}${formatValue(rate.estimate, true)}`,
        `${formatCount(k)}/${formatCount(n)}`,
        formatCount(runCount - taggedCount),
        formatInterval(interval.getInterval(rate), true),
      ],
      tip: [
        [name, formatGroupLabel(rate)].filter(Boolean).join(": "),
        `${formatCount(k)} with this tag, ${formatCount(taggedCount)} with any tag, ${formatCount(runCount)} in all`,
      ],
      link: () => buildListLink(router, view, [...getGroupTerms(rate), ...tagTerms]),
    };
  }

  function buildTable(): Record<string, unknown>[] {
    return rates.map((rate) => ({
      ...getGroupColumns(rate),
      [getTagFieldName(manifest)]: rate.name,
      k: rate.k,
      n: rate.n,
      denominator: `${denominator} runs`,
      untagged: rate.runCount - rate.taggedCount,
      estimate: rate.estimate,
      ...getIntervalColumns(rate),
    }));
  }
</script>

<div class="controls">
  <SegmentedControl
    label="As a share of"
    value={denominator}
    options={[
      ["tagged", "Tagged runs"],
      ["all", "All runs"],
    ]}
    onchange={(value) => router.set({ denominator: value === "all" ? value : undefined })}
  />
  <GroupByControls {view} usesScores={false} />
</div>
<ChartFigure {title} {query} {caption} table={buildTable}>
  {#snippet children(width)}
    {const rows = $derived(rates.filter(({ n }) => n > 0).map(toChartRow))}
    {#if rows.length === 0}
      <p class="placeholder">No run in this set has a tag. Widen the filter.</p>
    {:else}
      <IntervalPlot
        label={denominator === "all" ? "Share of all runs" : "Share of tagged runs"}
        {rows}
        {width}
        columns={["Share", "k/n", "Untagged", interval.title]}
        unit="share"
        limits={[0, 1]}
      />
    {/if}
  {/snippet}
</ChartFigure>
