<script lang="ts">
  import { type ModelConfig, isSimulatedModel } from "../../../models/model-config";
  import { getCredentialScope } from "../../../models/credentials";
  import ApiKeyField from "./ApiKeyField.svelte";

  let { modelConfigs }: { modelConfigs: ModelConfig[] } = $props();
  const configsByScope = $derived(
    new Map(
      modelConfigs
        .filter((modelConfig) => !isSimulatedModel(modelConfig))
        .map((modelConfig) => [getCredentialScope(modelConfig), modelConfig]),
    ),
  );
</script>

{#each configsByScope as [credentialScope, modelConfig] (credentialScope)}
  <ApiKeyField {modelConfig} />
{/each}
