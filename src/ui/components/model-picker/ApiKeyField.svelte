<script lang="ts">
  import { type ModelConfig, parseModelName } from "../../../models/model-config";
  import { getCredentialScope } from "../../../models/credentials";
  import { PROVIDER_PRESETS, type Provider } from "../../../models/presets";
  import { useServices } from "../../app/service-context";

  let { modelConfig }: { modelConfig: ModelConfig } = $props();
  const { apiKeys } = useServices();
  const id = $props.id();
  const credentialScope = $derived(getCredentialScope(modelConfig));
  const preset = $derived(PROVIDER_PRESETS[parseModelName(modelConfig.name).provider as Provider]);
  const host = $derived(new URL(modelConfig.baseUrl ?? preset.baseUrl!).host);
</script>

<div class="field">
  <label for={id}>{preset.service ? `${preset.label} key` : "Key, if the server needs one"}</label>
  <input
    {id}
    type="password"
    autocomplete="off"
    spellcheck="false"
    aria-describedby="{id}-where"
    bind:value={() => apiKeys.get(credentialScope) ?? "", (key) => apiKeys.set(credentialScope, key)}
  />
  <small id="{id}-where" class="muted">Sent only to {host}, and forgotten when this tab closes or reloads.</small>
</div>

<style>
  small {
    font-size: 11.5px;
    overflow-wrap: anywhere;
  }
</style>
