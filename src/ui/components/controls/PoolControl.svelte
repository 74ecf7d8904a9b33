<script lang="ts">
  import { listVaryingFactors } from "../../../query/groups";
  import { UNPOOLED_FACTORS } from "../../../query/pooling";
  import type { Manifest } from "../../../study/manifest";
  import { useServices } from "../../app/service-context";

  interface Props {
    manifests: Manifest[];
    unpooled: string[];
    /** False for a chart that reads no score, where the judge has no part. */
    usesScores?: boolean;
  }
  let { manifests, unpooled, usesScores = true }: Props = $props();
  const { router } = useServices();
  const poolableFactors = $derived(
    new Set(manifests.flatMap((manifest) => listVaryingFactors(manifest, usesScores ? manifest.metrics : []))),
  );

  function togglePool(name: string): void {
    router.set({ pool: UNPOOLED_FACTORS.filter((other) => (other === name) === unpooled.includes(other)).join(",") });
  }
</script>

{#if poolableFactors.size > 0}
  <fieldset class="field">
    <legend>Pool across</legend>
    <div class="row">
      {#each poolableFactors as name (name)}
        <label class="check">
          <input type="checkbox" checked={!unpooled.includes(name)} onchange={() => togglePool(name)} />{name}
        </label>
      {/each}
    </div>
  </fieldset>
{/if}
