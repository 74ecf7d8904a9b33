import { normalizeApiKey } from "../util/api-key";
import { type Effort, stripModelsPrefix } from "./capabilities";
import { DEFAULT_IDLE_TIMEOUT_SECONDS, type ModelConfig, parseModelName } from "./model-config";
import { type Credentials, getCredentialScope } from "./credentials";
import { ModelError } from "./model";
import { PROVIDER_PRESETS, type ProviderPreset, type Provider } from "./presets";

/** The resolved URL, credentials and settings of one model. */
export interface Endpoint {
  provider: Provider;
  preset: ProviderPreset;
  model: string;
  effort?: Effort;
  /** The prefix of `/chat/completions`, `/responses`, `/messages` and `/models`. */
  baseUrl: string;
  key: string;
  idleTimeoutSeconds: number;
  /** Names the provider in error messages. Never the URL: an error can be stored in a published study. */
  providerLabel: string;
}

export function resolveEndpoint(config: ModelConfig, credentials: Credentials): Endpoint {
  const { provider, model } = parseModelName(config.name);
  if (provider === "simulated") throw new ModelError("account", `${config.name} has no server to connect to.`);
  const preset = PROVIDER_PRESETS[provider];
  const credential = credentials[getCredentialScope(config)];
  const customUrl = config.baseUrl ?? credential?.gateway;
  const url = customUrl ?? preset.baseUrl;
  if (!url) throw new ModelError("account", `${config.name} needs its server's URL.`);

  const key = normalizeApiKey(credential?.key ?? "");
  if (!key && preset.service && !customUrl) throw new ModelError("account", `${preset.label} needs a key.`);
  // Validated here because the error from `fetch` would include the invalid header value.
  if (/[^!-~]/.test(key)) {
    throw new ModelError("account", "The key holds a space or a character that no key has. Copy it again.");
  }

  const needsVersionSuffix =
    preset.protocol === "messages" ? !url.endsWith("/v1") : customUrl && new URL(customUrl).pathname === "/";
  return {
    provider,
    preset,
    model: provider === "google" ? stripModelsPrefix(model) : model,
    effort: config.effort,
    baseUrl: url.replace(/\/$/, "") + (needsVersionSuffix ? "/v1" : ""),
    key,
    idleTimeoutSeconds: config.idleTimeoutSeconds ?? DEFAULT_IDLE_TIMEOUT_SECONDS,
    providerLabel: preset.baseUrl ? preset.label : "The server",
  };
}
