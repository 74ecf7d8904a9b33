import { normalizeApiKey } from "../util/api-key";
import { type ModelConfig, parseBaseUrl, parseModelName } from "./model-config";
import { PROVIDER_PRESETS } from "./presets";

export interface Credential {
  key: string;
  /** The gateway URL that the key was issued for, which replaces the provider's base URL. */
  gateway?: string;
}

/** Keyed by `getCredentialScope`. May be passed to a worker, and must never be persisted. */
export type Credentials = Record<string, Credential>;

/** A custom `baseUrl` is scoped by origin, so it never receives a key that was entered for another endpoint. */
export function getCredentialScope({ name, baseUrl }: ModelConfig): string {
  return baseUrl ? new URL(baseUrl).origin : name.split("/")[0];
}

/** Reads only the keys that `configs` need. Throws an error that names the variable if a required key is missing. */
export function readEnvCredentials(env: Record<string, string | undefined>, configs: ModelConfig[]): Credentials {
  const credentials: Credentials = {};
  for (const config of configs) {
    const { provider } = parseModelName(config.name);
    if (provider === "simulated") continue;
    const service = config.baseUrl ? undefined : PROVIDER_PRESETS[provider].service;
    const variables = service?.keyVariables ?? ["LOCAL_API_KEY"];
    const key = variables.map((name) => normalizeApiKey(env[name] ?? "")).find(Boolean);
    if (service && !key) throw new Error(`${config.name} needs a key: set ${variables[0]}.`);
    // LOCAL_API_KEY applies only to --base-url, so a server at its default URL receives no key.
    if (!key || !(service || config.baseUrl)) continue;
    // With OPENAI_BASE_URL set, the key is the gateway's and must not be sent to OpenAI.
    const gateway = service && env[service.baseUrlVariable];
    credentials[getCredentialScope(config)] = gateway ? { key, gateway: parseBaseUrl(gateway) } : { key };
  }
  return credentials;
}
