<script lang="ts">
  import { type EffectsResult, splitReferences } from "../../../analysis/effects/effects";
  import { SIDES_FACTOR, listCandidateFactors, listDefaultFactors } from "../../../analysis/effects/factors";
  import { listFacetNames } from "../../../query/facets";
  import { formatMeasureLabel, formatValueLabel } from "../../../query/format-estimates";
  import type { ViewState } from "../../../view-state/view-state";
  import { useServices } from "../../app/service-context";
  import PoolControl from "../../components/controls/PoolControl.svelte";
  import MetricSelect from "../../components/controls/MetricSelect.svelte";
  import Select from "../../components/controls/Select.svelte";
  import StatisticToggle from "../../components/controls/StatisticToggle.svelte";
  import ThresholdInput from "../../components/controls/ThresholdInput.svelte";

  /** No metric's name contains a space. */
  const GAP_OPTION = "the gap";

  let { view, result }: { view: ViewState; result?: EffectsResult } = $props();
  const { router } = useServices();
  const { params } = $derived(router.route);
  const { manifest, stratifyBy } = $derived(view.slice);
  const isGap = $derived(params.outcome === "gap");
  const measure = $derived(view.focus ?? view.measures[0]);
  const outcomeMeasures = $derived(isGap ? [view.x ?? [], view.y ?? []].flat() : [measure]);
  const hasGap = $derived(isGap || (view.x?.metric.role === "reasoning" && view.y?.metric.role === "action"));
  const by = $derived(params.by && view.by);

  const modelFactors = $derived(result?.factors.filter(({ name }) => name !== SIDES_FACTOR));
  const selectedNames = $derived(
    params.factors?.split(",") ?? modelFactors?.map(({ name }) => name) ?? listDefaultFactors(manifest),
  );
  const listedNames = $derived(
    [...new Set([...listCandidateFactors(manifest), ...selectedNames])].filter((name) => name !== by),
  );
  const otherOptions = $derived([
    ...listFacetNames(manifest).map((name) => [name, name] as const),
    ...view.measures
      .filter((other) => other.threshold !== null && !outcomeMeasures.includes(other))
      .map((other) => [other.metric.name, formatMeasureLabel(other)] as const),
  ]);
  const [first = "", second = ""] = $derived(params.interaction?.split(",") ?? []);
  const interactionOptions = $derived(
    [...new Set([...selectedNames, first, second])]
      .filter((name) => name && name !== by)
      .map((name) => [name, name] as const),
  );
  const references = $derived(params.reference ? splitReferences(params.reference) : []);
  const getReferenceFactor = (reference: string): string => reference.split("=")[0];

  function setFactors(names: string[]): void {
    const interactionNames = [first, second].filter(Boolean);
    router.set({
      factors: names.join(),
      reference: references.filter((reference) => names.includes(getReferenceFactor(reference))).join(),
      interaction: interactionNames.every((name) => names.includes(name)) ? params.interaction : undefined,
    });
  }

  function setReference(name: string, level: string): void {
    const others = references.filter((reference) => getReferenceFactor(reference) !== name);
    router.set({ reference: [...others, `${name}=${level}`].join() });
  }

  function setOutcome(name: string): void {
    if (name === GAP_OPTION) return router.set({ outcome: "gap" });
    const factors = params.factors?.split(",").filter((factor) => factor !== name);
    router.set({ outcome: undefined, metric: name, factors: factors?.join() });
  }
</script>

<div class="controls">
  <MetricSelect
    label="Outcome"
    {manifest}
    value={isGap ? GAP_OPTION : measure.metric.name}
    extraOptions={hasGap ? [[GAP_OPTION, "Gap: reasoning minus action"]] : []}
    onchange={setOutcome}
  />
  {#if !isGap && (view.mean || measure.threshold !== null)}<StatisticToggle mean={view.mean} />{/if}
  {#each isGap || !view.mean ? outcomeMeasures : [] as outcomeMeasure (outcomeMeasure.metric)}
    <ThresholdInput measure={outcomeMeasure} />
  {/each}
  <Select
    label="Panels by"
    value={by ?? ""}
    options={[
      ["", "nothing"],
      ...[...new Set([...listFacetNames(manifest), by ?? []].flat())].map((name) => [name, name] as const),
    ]}
    onchange={(name) =>
      router.set({ by: name, interaction: [first, second].includes(name) ? undefined : params.interaction })}
  />
  {#if interactionOptions.length > 1}
    <Select
      label="Interaction"
      value={first}
      options={[["", "none"], ...interactionOptions]}
      onchange={(name) =>
        router.set({ interaction: name && [name, second && second !== name ? second : []].flat().join() })}
    />
    {#if first}
      <Select
        label="Crossed with"
        value={second}
        options={[["", "select a factor"], ...interactionOptions.filter(([name]) => name !== first)]}
        onchange={(name) => router.set({ interaction: name ? `${first},${name}` : first })}
      />
    {/if}
  {/if}
  <PoolControl manifests={[manifest]} unpooled={stratifyBy} />
</div>
<div class="controls">
  {#if listedNames.length > 0}
    <fieldset class="field">
      <legend>Factors</legend>
      <div class="row">
        {#each listedNames as name (name)}
          {const isSelected = $derived(selectedNames.includes(name))}
          <label class="check">
            <input
              type="checkbox"
              checked={isSelected}
              disabled={isSelected && selectedNames.length === 1}
              onchange={() =>
                setFactors(isSelected ? selectedNames.filter((other) => other !== name) : [...selectedNames, name])}
            />{name}
          </label>
        {/each}
      </div>
    </fieldset>
  {/if}
  <Select
    label="Add a factor"
    value=""
    options={[["", "select"], ...otherOptions.filter(([name]) => !listedNames.includes(name) && name !== by)]}
    onchange={(name) => setFactors([...selectedNames, name])}
  />
</div>
{#if modelFactors?.length}
  <details open={references.length > 0 || undefined}>
    <summary class="muted">Reference levels</summary>
    <div class="controls">
      {#each modelFactors.filter(({ levels }) => levels.length > 1) as { name, levels } (name)}
        {const labels = $derived(levels.map(formatValueLabel))}
        <Select
          label="Reference for {name}"
          value={labels.find((label) => references.includes(`${name}=${label}`)) ?? labels[0]}
          options={labels.map((label) => [label, label])}
          onchange={(level) => setReference(name, level)}
        />
      {/each}
    </div>
  </details>
{/if}

<style>
  summary {
    width: fit-content;
    font-size: 12px;
  }
  details > div {
    margin-top: 6px;
  }
</style>
