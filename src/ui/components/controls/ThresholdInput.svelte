<script lang="ts">
  import type { Measure } from "../../../query/slice";
  import { cancelThresholdPreview, setThreshold } from "../../services/session/thresholds";
  import { useServices } from "../../app/service-context";

  let { measure }: { measure: Measure } = $props();
  const { router } = useServices();
  const { metric, threshold } = $derived(measure);
  const id = $props.id();

  function updateThreshold({ currentTarget: { value }, type }: Event & { currentTarget: HTMLInputElement }): void {
    setThreshold(router, metric, value === "" ? null : Number(value), type === "change");
  }
</script>

{#if metric.type !== "binary"}
  <div class="field">
    <label for={id}>{metric.label} threshold</label>
    <div class="check">
      {#if metric.type === "1-10"}
        <input
          {id}
          type="range"
          min="1"
          max="10"
          value={threshold ?? 5}
          oninput={updateThreshold}
          onchange={updateThreshold}
          ontouchcancel={() => cancelThresholdPreview(router)}
        />
        <b class="numeric">{threshold === null ? "none" : `≥ ${threshold}`}</b>
      {:else}
        ≥ <input {id} type="number" step="any" placeholder="none" value={threshold} onchange={updateThreshold} />
      {/if}
    </div>
  </div>
{/if}

<style>
  label {
    overflow-wrap: anywhere;
  }
  input {
    width: 110px;
  }
  b {
    min-width: 2.4em;
  }
</style>
