import { formatSuggestion } from "../util/errors";
import { EFFORTS, type Effort, validateEffort } from "./capabilities";
import { type CustomPrice, parsePriceFlag } from "./custom-price";
import { PROVIDER_PRESETS, PROVIDERS, type Provider } from "./presets";

/** JSON-serializable. Never contains an API key. */
export interface ModelConfig {
  /** `provider/name` */
  name: string;
  /** The reasoning effort. Absent selects the provider's default. */
  effort?: Effort;
  /** Entered only by the user: it must not be written to, or read from, a link or a study. */
  baseUrl?: string;
  /** Overrides the price list. Like `baseUrl`, it is never read from a link or a study: a cap depends on it. */
  price?: CustomPrice;
  /** How long the server may send nothing before a call fails. Defaults to `DEFAULT_IDLE_TIMEOUT_SECONDS`. */
  idleTimeoutSeconds?: number;
}

/** Named as the command-line flags are. */
export interface ModelOptions {
  effort?: string;
  baseUrl?: string;
  /** Values of `--price`. Each applies to the model that it names. */
  price?: string[];
  /** In seconds. */
  idleTimeout?: number;
}

/** Reasoning models can send nothing for many minutes, and a call that times out may still be charged. */
export const DEFAULT_IDLE_TIMEOUT_SECONDS = 1200;
const MAX_IDLE_TIMEOUT_SECONDS = 86_400;

export const SIMULATED_PROVIDER = "simulated";
const PRIVATE_HOST_PATTERN =
  /^(localhost|\[::1\]|(127|10)(\.\d+){3}|(192\.168|172\.(1[6-9]|2\d|3[01]))(\.\d+){2}|.+\.(localhost|local))$/;

export function parseModelName(name: string): { provider: Provider | typeof SIMULATED_PROVIDER; model: string } {
  const [first, ...rest] = name.trim().split("/");
  const model = rest.join("/").trim();
  if (rest.length === 0) throw new Error(`Write the model "${name}" as provider/name, such as openai/gpt-6-luna.`);
  const input = first.trim().toLowerCase();
  const knownProviders = [...PROVIDERS, SIMULATED_PROVIDER] as const;
  const provider = knownProviders.find((id) => id === (input === "gemini" ? "google" : input));
  if (!provider) {
    throw new Error(
      `There is no provider "${first}".${formatSuggestion(input, knownProviders) || ` Use one of: ${knownProviders.join(", ")}.`}`,
    );
  }
  if (model === "") throw new Error(`Name a model after "${provider}/".`);
  return { provider, model };
}

/** The canonical `provider/model` form. Throws if the provider is unknown. */
export function normalizeModelName(name: string): string {
  const { provider, model } = parseModelName(name);
  return `${provider}/${model}`;
}

export function isSimulatedModel({ name }: ModelConfig): boolean {
  return name.startsWith(`${SIMULATED_PROVIDER}/`);
}

/** Whether calls go to a remote service, which may bill and monitor them. */
export function isHostedModel(config: ModelConfig): boolean {
  if (supportsBaseUrl(config.name)) return !!config.baseUrl && !isPrivateNetworkUrl(config.baseUrl);
  return !isSimulatedModel(config);
}

function isPrivateNetworkUrl(url: string): boolean {
  return PRIVATE_HOST_PATTERN.test(new URL(url).hostname);
}

/** Normalizes a base URL. Accepts a missing scheme, a trailing slash or the full path of an API method. */
export function parseBaseUrl(text: string): string {
  const input = text.trim();
  const hasScheme = input.includes("://");
  const absoluteUrl = hasScheme ? input : `http://${input}`;
  // Errors omit `text`, because it could be a key pasted into the wrong field.
  const url = URL.canParse(absoluteUrl) ? new URL(absoluteUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || !(hasScheme || /[.:]|^localhost/.test(input))) {
    throw new Error("The base URL must look like http://localhost:8080/v1.");
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new Error("The base URL cannot contain a password, a query or a fragment. Give the key separately.");
  }
  if (!hasScheme && !isPrivateNetworkUrl(url.href)) url.protocol = "https:";
  return url.href.replace(/\/+$/, "").replace(/\/(chat\/completions|responses|messages)$/, "");
}

/** `baseUrl` applies only to self-hosted providers; a hosted service keeps its default URL. */
export function parseModelConfig(
  name: string,
  { effort, baseUrl, price, idleTimeout }: ModelOptions = {},
): ModelConfig {
  const { provider } = parseModelName(name);
  const config: ModelConfig = { name: normalizeModelName(name) };
  if (effort !== undefined) {
    config.effort = EFFORTS.find((level) => level === effort.trim().toLowerCase());
    if (!config.effort) throw new Error(`The reasoning effort "${effort}" is not one of: ${EFFORTS.join(", ")}.`);
    validateEffort(config);
  }
  if (provider === SIMULATED_PROVIDER) return config;
  const priceFlag = price?.map(parsePriceFlag).findLast((flag) => normalizeModelName(flag.name) === config.name);
  if (priceFlag) config.price = priceFlag.price;
  if (idleTimeout !== undefined) {
    if (!(idleTimeout > 0 && idleTimeout <= MAX_IDLE_TIMEOUT_SECONDS)) {
      throw new Error(
        `The idle timeout must be above 0 and at most ${MAX_IDLE_TIMEOUT_SECONDS} seconds, not ${idleTimeout}.`,
      );
    }
    config.idleTimeoutSeconds = idleTimeout;
  }
  if (!supportsBaseUrl(name)) return config;
  if (baseUrl) config.baseUrl = parseBaseUrl(baseUrl);
  else if (!PROVIDER_PRESETS[provider].baseUrl) throw new Error(`${config.name} needs a base URL: give --base-url.`);
  return config;
}

/** Parses all models of one command. Rejects a `baseUrl` that none uses, since calls would silently go elsewhere. */
export function parseModelConfigs(names: string[], options: ModelOptions = {}): ModelConfig[] {
  if (options.baseUrl && !names.some(supportsBaseUrl)) {
    throw new Error("--base-url is for models written as local/name, and none of these is.");
  }
  for (const { name } of options.price?.map(parsePriceFlag) ?? []) {
    if (!names.map(normalizeModelName).includes(normalizeModelName(name))) {
      throw new Error(`--price names ${name}, but the models are: ${[...new Set(names)].join(", ")}.`);
    }
  }
  return names.map((name) => parseModelConfig(name, options));
}

function supportsBaseUrl(name: string): boolean {
  const { provider } = parseModelName(name);
  return provider !== SIMULATED_PROVIDER && !PROVIDER_PRESETS[provider].service;
}
