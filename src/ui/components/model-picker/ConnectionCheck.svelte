<script lang="ts">
  import type { ModelConfig } from "../../../models/model-config";
  import { getCredentialScope } from "../../../models/credentials";
  import { getErrorMessage } from "../../../util/errors";
  import { formatPlural, escapeInvisibleCharacters } from "../../../util/format";
  import Notice from "../controls/Notice.svelte";
  import { fetchModelList } from "./model-list.svelte";
  import { useServices } from "../../app/service-context";

  interface Props {
    /** Its name is a placeholder unless `hasModelName` is true. */
    modelConfig: ModelConfig;
    hasModelName: boolean;
    needsTools: boolean;
    onlist: (models: string[]) => void;
  }
  let { modelConfig, hasModelName, needsTools, onlist }: Props = $props();
  const { apiKeys } = useServices();

  type CheckResult = { level: "note" | "warn" | "danger"; message: string; models?: string[] };
  let checkResult = $state.raw<CheckResult & { configKey: string }>();
  let controller = $state.raw<AbortController>();

  // A result is valid for one model, URL and API key.
  const configKey = $derived(JSON.stringify([modelConfig, apiKeys.get(getCredentialScope(modelConfig))]));
  $effect(() => {
    void configKey;
    return () => controller?.abort();
  });

  async function runCheck(check: (signal: AbortSignal) => Promise<CheckResult>): Promise<void> {
    if (controller) return;
    const { signal } = (controller = new AbortController());
    checkResult = undefined;
    const outcome = await check(signal).catch((error): CheckResult => ({
      level: "danger",
      message: getErrorMessage(error),
    }));
    controller = undefined;
    if (signal.aborted) return;
    if (outcome.models) onlist(outcome.models);
    checkResult = { ...outcome, configKey };
  }

  // These run in the page, since a browser may prompt for local network access.
  async function checkConnection(signal: AbortSignal): Promise<CheckResult> {
    const [{ connectModel }, { testConnection }] = await Promise.all([
      import("../../../models/connect"),
      import("../../../models/test-connection"),
    ]);
    const { outcome, message } = await testConnection(
      connectModel(modelConfig, apiKeys.getCredentials([modelConfig]), fetch),
      signal,
    );
    return { level: outcome === "failed" ? "danger" : outcome === "no_tools" && needsTools ? "warn" : "note", message };
  }

  async function checkModelList(signal: AbortSignal): Promise<CheckResult> {
    const models = await fetchModelList(apiKeys, modelConfig, signal);
    return { level: "note", message: `The server offers ${formatPlural(models.length, "model")}.`, models };
  }
</script>

<div class="row">
  <button
    type="button"
    disabled={!hasModelName}
    onclick={() => runCheck(checkConnection)}
    title="Makes two short calls"
  >
    Test connection
  </button>
  <button type="button" class="quiet" onclick={() => runCheck(checkModelList)}>List models</button>
  {#if controller}<button type="button" class="link" onclick={() => controller?.abort()}>Cancel</button>{/if}
</div>
<div role="status">
  {#if controller}
    <span class="muted">Waiting for an answer…</span>
  {:else if checkResult?.configKey === configKey}
    <Notice level={checkResult.level}>{escapeInvisibleCharacters(checkResult.message)}</Notice>
  {/if}
</div>
