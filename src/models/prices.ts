import type { Part } from "../study/transcript";
import { type ModelConfig, parseModelName } from "./model-config";
import type { CustomPrice } from "./custom-price";
import type { ModelRequest, Usage } from "./model";
import { PROVIDER_PRESETS } from "./presets";

/** In US dollars. */
export interface Price {
  perMillion: { input: number; output: number };
  cost(usage: Usage): number;
  /** The maximum cost of `request`, which is reserved against the spending limit while the call is in flight. */
  getMaxCost(request: ModelRequest): number;
}

/** Providers add, and bill for, tool-use instructions and message delimiters. */
const REQUEST_OVERHEAD_TOKENS = 1000;
const MESSAGE_OVERHEAD_TOKENS = 16;
/** An average, for estimates. Text is mostly ASCII, so it also applies to character counts. */
export const BYTES_PER_TOKEN = 4;
const CACHE_WRITE_MULTIPLIER = 1.25;
/** Added to the upstream cost when the user brings their own upstream key. */
const OPENROUTER_BYOK_FEE_RATE = 0.05;
const HOUR_MS = 3_600_000;

const getJsonByteLength = (value: unknown): number => new TextEncoder().encode(JSON.stringify(value)).length;

/** An upper bound on a request's tokens. No token is shorter than one byte. */
export function computeWorstCaseTokens({ messages, tools, maxTokens }: ModelRequest): {
  input: number;
  output: number;
} {
  const sizes = messages.map(
    ({ parts, replay }) => Math.max(getJsonByteLength(parts), getJsonByteLength(replay)) + MESSAGE_OVERHEAD_TOKENS,
  );
  return {
    input: sizes.reduce((sum, size) => sum + size, getJsonByteLength(tools) + REQUEST_OVERHEAD_TOKENS),
    output: maxTokens,
  };
}

/** For a server that reports no usage. Counting zero would bypass the spending limit. */
export function estimateUsage({ messages, tools }: ModelRequest, reply: Part[]): Usage {
  const estimateTokenCount = (value: unknown): number => Math.ceil(getJsonByteLength(value) / BYTES_PER_TOKEN);
  const input = estimateTokenCount([tools, messages.map(({ parts }) => parts)]);
  return { input, output: estimateTokenCount(reply), cacheRead: 0, cacheWrite: 0, reasoning: 0 };
}

type CostFunction = (usage: Partial<Usage>, timestamp?: number) => number;

function createPrice(cost: CostFunction, maxFeeRate = 0): Price {
  return {
    perMillion: { input: cost({ input: 1000 }) * 1000, output: cost({ output: 1000 }) * 1000 },
    cost,
    getMaxCost(request) {
      const tokens = computeWorstCaseTokens(request);
      // Cached input can be priced above plain input, and a peak-hour price can begin during the call.
      const usages = [tokens, { ...tokens, cacheWrite: tokens.input }, { ...tokens, cacheRead: tokens.input }];
      return (
        (1 + maxFeeRate) * Math.max(...usages.flatMap((usage) => [cost(usage), cost(usage, Date.now() + HOUR_MS)]))
      );
    },
  };
}

function createCustomCostFunction(price: CustomPrice): CostFunction {
  return ({ input = 0, output = 0, cacheRead = 0, cacheWrite = 0 }) =>
    (Math.max(0, input - cacheRead - cacheWrite) * price.input +
      cacheRead * (price.cacheRead ?? price.input) +
      cacheWrite * (price.cacheWrite ?? price.input * CACHE_WRITE_MULTIPLIER) +
      output * price.output) /
    1e6;
}

/** The user's price, or else the bundled list's. The list has none for simulated models or the user's own server. */
export async function getModelPrice({ name, price }: ModelConfig): Promise<Price | null> {
  if (price) return createPrice(createCustomCostFunction(price));
  const { provider, model } = parseModelName(name);
  if (provider === "simulated" || !PROVIDER_PRESETS[provider].service) return null;
  const { calcPrice } = await import("@pydantic/genai-prices");
  const calculateListPrice = (
    { input = 0, output = 0, cacheRead, cacheWrite }: Partial<Usage>,
    timestamp = Date.now(),
  ): number | undefined =>
    calcPrice(
      { input_tokens: input, output_tokens: output, cache_read_tokens: cacheRead, cache_write_tokens: cacheWrite },
      model,
      { providerId: provider, timestamp: new Date(timestamp) },
    )?.total_price;
  // A list price of zero indicates a router that bills at another model's price, unless the name ends in ":free".
  if (!calculateListPrice({ input: 1000, output: 1000 }) && !(provider === "openrouter" && model.endsWith(":free")))
    return null;
  return createPrice(
    (usage, timestamp) => calculateListPrice(usage, timestamp) ?? 0,
    provider === "openrouter" ? OPENROUTER_BYOK_FEE_RATE : 0,
  );
}
