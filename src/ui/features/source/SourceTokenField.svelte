<script lang="ts">
  import { SERVICE_LABELS, type TokenService, getTokenOrigin } from "../../../sources/endpoints";
  import { useServices } from "../../app/service-context";
  import { readSourceSettings } from "../../services/site/source-settings";
  import { SourceRequests } from "./source-requests.svelte";

  let { service, isNeeded, onsubmit }: { service: TokenService; isNeeded: boolean; onsubmit: () => void } = $props();
  const { tokens } = useServices().getStore(SourceRequests);
  const id = $props.id();
  const host = $derived(new URL(getTokenOrigin(service, readSourceSettings().endpoints)).host);
</script>

<details open={isNeeded}>
  <summary class="muted">{tokens[service] ? "A token is set" : "Private or gated? Use a token"}</summary>
  <div class="field">
    <label for={id}>{SERVICE_LABELS[service]} token</label>
    <input
      {id}
      type="password"
      autocomplete="off"
      spellcheck="false"
      aria-describedby="{id}-scope"
      bind:value={tokens[service]}
      onkeydown={(event) => event.key === "Enter" && onsubmit()}
    />
    <small id="{id}-scope" class="muted">
      Read access is enough. Sent only to {host}, and forgotten when this tab closes or reloads.
    </small>
  </div>
</details>

<style>
  .field {
    margin-top: 8px;
  }
</style>
