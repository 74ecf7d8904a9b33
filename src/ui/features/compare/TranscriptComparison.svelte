<script lang="ts">
  import { greatest } from "d3-array";
  import type { Comparison } from "../../../analysis/comparison/comparison";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Select from "../../components/controls/Select.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import TranscriptPane from "./TranscriptPane.svelte";
  import { listScenarioPairs } from "./scenario-pairs";
  import type { SelectedSide } from "./sides";

  const MAX_LISTED_SCENARIOS = 500;

  let { sides, comparison }: { sides: SelectedSide[]; comparison: Comparison } = $props();
  const { router } = useServices();
  const pairs = $derived(listScenarioPairs(comparison));
  const { ta, tb, scenario: requestedScenario } = $derived(router.params);
  const linkedScenario = useAsyncResource(async () => {
    const [{ session }, id] = ta ? [sides[0], ta] : [sides[1], tb];
    if (!id) return undefined;
    const [ids, scenarios] = await Promise.all([session.readIds(), session.reader.readColumn("scenario")]);
    return scenarios[ids.indexOf(id)] as string | null | undefined;
  });
  const maxDifferenceScenario = $derived(
    greatest(pairs, ({ difference }) => (difference === null ? -1 : Math.abs(difference)))?.name,
  );
  const scenario = $derived(requestedScenario ?? linkedScenario.value ?? maxDifferenceScenario ?? null);
  const scenarioNames = $derived(
    [...new Set([scenario, ...pairs.slice(0, MAX_LISTED_SCENARIOS).map(({ name }) => name)])]
      .filter((name) => name !== null)
      .sort(),
  );

  let section = $state<HTMLElement>();
  $effect(() => {
    if (requestedScenario) section?.scrollIntoView({ block: "nearest" });
  });
</script>

<section class="panel stack stale" aria-label="Side by side" bind:this={section}>
  <div class="controls">
    <h2>Side by side</h2>
    {#if scenario !== null}
      <Select
        label="Scenario"
        value={scenario}
        options={scenarioNames.map((name) => [name, escapeInvisibleCharacters(name)])}
        onchange={(scenario) => router.set({ scenario, ta: undefined, tb: undefined })}
      />
    {/if}
  </div>
  <div class="panes">
    {#each sides as side, i (i)}
      <TranscriptPane
        {side}
        measuredSide={comparison.sides[i]}
        {scenario}
        id={i === 0 ? ta : tb}
        onselect={(id) => router.set({ [i === 0 ? "ta" : "tb"]: id, scenario: scenario ?? undefined })}
      />
    {/each}
  </div>
</section>

<style>
  h2 {
    flex: 1;
    align-self: center;
    white-space: nowrap;
  }
  .panes {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(100%, 340px), 1fr));
    gap: 16px;
  }
</style>
