import type { ModelConfig } from "../../../models/model-config";
import { getCredentialScope } from "../../../models/credentials";
import type { ApiKeyStore } from "../../services/api-keys.svelte";
import { useServices } from "../../app/service-context";

/** A key is usually pasted, but may be typed. */
const DEBOUNCE_MS = 400;

export async function fetchModelList(
  apiKeys: ApiKeyStore,
  server: ModelConfig,
  signal: AbortSignal,
): Promise<string[]> {
  const { fetchModelNames } = await import("../../../models/list-models");
  return fetchModelNames(server, apiKeys.getCredentials([server]), fetch, signal);
}

/**
 * Call during component initialisation. Fetches the provider's model list once a key is entered, and discards it when the
 * provider, URL or key changes. `models` is undefined until then, and can be assigned a list fetched on request.
 */
export function useModelList(getServer: () => ModelConfig | undefined): { models: string[] | undefined } {
  const { apiKeys } = useServices();
  const list = $state<{ models: string[] | undefined }>({ models: undefined });
  // A string, so that typing a model's name does not rerun the effect.
  const serverKey = $derived.by(() => {
    const server = getServer();
    return (
      server && JSON.stringify([server.name.split("/")[0], server.baseUrl, apiKeys.get(getCredentialScope(server))])
    );
  });

  $effect(() => {
    void serverKey;
    list.models = undefined;
    const controller = new AbortController();
    const timer = setTimeout(async () => {
      const server = getServer();
      if (!server || !apiKeys.get(getCredentialScope(server))?.trim()) return;
      // The key may be incomplete. "List models" and "Test connection" report errors.
      const models = await fetchModelList(apiKeys, server, controller.signal).catch(() => undefined);
      if (models && !controller.signal.aborted) list.models = models;
    }, DEBOUNCE_MS);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  });
  return list;
}
