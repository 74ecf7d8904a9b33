import type { Fetch } from "./bound-fetch";
import { stripModelsPrefix } from "./capabilities";
import type { ModelConfig } from "./model-config";
import type { Credentials } from "./credentials";
import { resolveEndpoint } from "./endpoint";
import { Transport } from "./transport";

/** Hosted providers list these beside their chat models. */
const NON_CHAT_MODEL_PATTERN =
  /\b(embeddings?|tts|whisper|transcribe|audio|realtime|live|moderation|dall-e|imagen?|sora|veo|lyria|aqa|babbage|davinci)\b/;

/** Lists the models at `config`'s endpoint. The request is not billed. */
export async function fetchModelNames(
  config: ModelConfig,
  credentials: Credentials,
  fetch: Fetch,
  signal: AbortSignal,
): Promise<string[]> {
  const endpoint = resolveEndpoint(config, credentials);
  // Anthropic's list has 20 entries unless a limit is given.
  const url = `${endpoint.baseUrl}/models${endpoint.preset.protocol === "messages" ? "?limit=1000" : ""}`;
  const { data }: { data?: { id: unknown }[] } = await new Transport(endpoint, fetch).sendRequest({ url }, signal);
  const names = new Set((data ?? []).map(({ id }) => stripModelsPrefix(String(id))));
  return [...names].filter((name) => !endpoint.preset.service || !NON_CHAT_MODEL_PATTERN.test(name)).sort();
}
