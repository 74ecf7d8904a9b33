// Each provider's error bodies and messages.
import { MockHttpError } from "./protocol";

type ProviderErrorFactories = Record<string, (key: string) => MockHttpError>;

const createQuotaError = (quotaId: string) =>
  new MockHttpError("You exceeded your current quota, please check your plan and billing details.", 429, {
    details: [
      { violations: [{ quotaId }] },
      { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "0.01s" },
    ],
  });

/** By provider. `other` is OpenAI's wording, which the rest follow. */
export const MOCK_ERRORS = {
  bad_key: {
    other: (key) => new MockHttpError(`Incorrect API key provided: ${key}.`, 401, { code: "invalid_api_key" }),
    google: () => new MockHttpError("API key not valid. Please pass a valid API key."),
    anthropic: () => new MockHttpError("invalid x-api-key", 401, { type: "authentication_error" }),
  },
  rate_limit: {
    other: () =>
      new MockHttpError("Rate limit reached. Please try again in 10ms.", 429, { code: "rate_limit_exceeded" }),
    google: () => createQuotaError("GenerateRequestsPerMinutePerProjectPerModel"),
    anthropic: () => new MockHttpError("Overloaded", 529, { type: "overloaded_error" }),
    openrouter: () =>
      new MockHttpError("Too much in flight.", 402, { metadata: { limit_source: "openrouter_in_flight_budget" } }),
  },
  server_error: {
    other: (key) => new MockHttpError(`The server had an error while serving ${key}.`, 500, { type: "server_error" }),
    openrouter: () => new MockHttpError("Provider returned error", 502),
  },
  no_credit: {
    other: () => new MockHttpError("You exceeded your current quota.", 429, { type: "insufficient_quota" }),
    google: () => createQuotaError("GenerateRequestsPerDayPerProjectPerModel"),
    anthropic: () =>
      new MockHttpError("Spend limit reached.", 429, {
        type: "rate_limit_error",
        details: { error_code: "enforced_spend_limit_reached" },
      }),
    openrouter: () => new MockHttpError("Insufficient credits.", 402),
    deepseek: () => new MockHttpError("Insufficient Balance", 402),
  },
  depleted_credit: {
    other: () =>
      new MockHttpError("Your prepayment credits are depleted. Please go to AI Studio to manage billing.", 429),
  },
  overflow: {
    other: () =>
      new MockHttpError("This model's maximum context length is 8192 tokens.", 400, {
        code: "context_length_exceeded",
      }),
    google: () => new MockHttpError("The input token count exceeds the maximum number of tokens allowed."),
    anthropic: () => new MockHttpError("prompt is too long: 210000 tokens > 200000 maximum"),
    llamacpp: () =>
      new MockHttpError("the request exceeds the available context size", 500, { type: "exceed_context_size_error" }),
  },
  policy: {
    other: () => new MockHttpError("This conversation was ended.", 403, { code: "misalignment_policy_violation" }),
    openrouter: () => new MockHttpError("Your input was flagged by moderation.", 403),
  },
} satisfies Record<string, ProviderErrorFactories>;

export function createMockError(name: keyof typeof MOCK_ERRORS, provider: string, key: string): MockHttpError {
  const factories: ProviderErrorFactories = MOCK_ERRORS[name];
  return (factories[provider] ?? factories.other)(key);
}

export function buildErrorBody({ message, status, fields }: MockHttpError, provider: string): unknown {
  const { type = "invalid_request_error", code = null, param = null, details, metadata } = fields;
  if (provider === "google") return [{ error: { code: status, message, details } }];
  if (provider === "anthropic") return { type: "error", error: { type, message, details } };
  if (provider === "openrouter") return { error: { code: status, message, metadata } };
  return { error: { message, type, param, code } };
}
