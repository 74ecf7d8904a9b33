import { describe, expect, test } from "vitest";
import { EFFORTS, getDefaultMaxTokens, getSupportedEfforts } from "../../../src/models/capabilities";
import { parseModelConfig, parseModelConfigs } from "../../../src/models/model-config";
import { getModelPrice } from "../../../src/models/prices";
import { HOSTED_MODELS, sendTestRequest, captureError, mock, connectMockModel } from "./support";

describe("reasoning effort", () => {
  test.each([
    ["openai/gpt-6-luna", "none low medium high xhigh max"],
    ["openai/gpt-6.1-sol", "low medium high xhigh max"],
    ["openai/gpt-6-astra", "low medium high xhigh max"],
    ["openai/gpt-5.5-pro", "medium high xhigh"],
    ["openai/gpt-5.1", "none low medium high"],
    ["anthropic/claude-opus-5-5", "low medium high xhigh max"],
    ["anthropic/claude-sonnet-5-5", "none low medium high xhigh max"],
    ["anthropic/claude-sonnet-5-6", "low medium high xhigh max"],
    ["anthropic/claude-fable-5", "low medium high xhigh max"],
    ["anthropic/claude-opus-4-6", "none low medium high max"],
    ["anthropic/claude-haiku-4-5-20251001", "none low medium high"],
    ["google/gemini-3.1-pro-preview", "low medium high"],
    ["google/gemini-3.8-flash", "low medium high"],
    ["google/gemini-3.5-flash", "none minimal low medium high"],
    ["google/gemini-4-neon", "low medium high xhigh"],
    ["google/gemini-2.5-pro", "low medium high"],
    ["deepseek/deepseek-flash", "none low medium high max"],
    ["openrouter/anthropic/claude-opus-5.5", "minimal low medium high xhigh max"],
    ["vllm/qwen", EFFORTS.join(" ")],
  ])("%s accepts %s, and other values are rejected without a request", async (name, list) => {
    const supported = list.split(" ");
    expect(getSupportedEfforts(name)).toEqual(supported);
    for (const effort of EFFORTS) {
      if (supported.includes(effort)) await sendTestRequest(connectMockModel(name, parseModelConfig(name, { effort })));
      else
        expect(() => parseModelConfig(name, { effort })).toThrow(`"${effort}". Use one of: ${supported.join(", ")}.`);
    }
    expect([mock.calls.length, mock.validationErrors]).toEqual([supported.length, []]);
  });

  test.each(["openai/gpt-6.1-sol", "anthropic/claude-opus-5-5", "google/gemini-3.8-flash"])(
    "%s rejects the effort none, which pauses a batch",
    async (name) => {
      const { kind, message } = await captureError(sendTestRequest(connectMockModel(name, { effort: "none" })));
      expect([kind, message]).toEqual(["account", expect.stringContaining("refuses this reasoning effort")]);
    },
  );
});

describe("reply limit", () => {
  test.each([
    ["anthropic/claude-opus-5-6", undefined, 32_000],
    ["anthropic/claude-opus-5-6", "high", 64_000],
    ["anthropic/claude-opus-4-8", "max", 128_000],
    ["anthropic/claude-opus-4-1", "high", 32_000],
    ["openrouter/anthropic/claude-haiku-4.5", "max", 64_000],
    ["google/gemini-4-neon", "xhigh", 64_000],
    ["openai/gpt-4o-mini", undefined, 16_384],
    ["vllm/qwen", undefined, 32_000],
  ])("the default for %s at effort %s is %d", (name, effort, expected) => {
    expect(getDefaultMaxTokens({ name, effort })).toBe(expected);
  });

  /** Rejects every request whose limit is above `maximum`. `#` in `message` is the requested limit. */
  function rejectAboveLimit(maximum, message, status = 400) {
    mock.fault = ({ body: { max_tokens } }) =>
      max_tokens > maximum
        ? { status, body: JSON.stringify({ error: { message: message.replace("#", max_tokens) } }) }
        : undefined;
  }
  const getSentLimits = () => mock.calls.map(({ body }) => body.max_tokens);

  test.each([
    "max_tokens is too large: #. This model supports at most 8192 completion tokens, whereas you provided more.",
    "max_tokens: # > 8192, which is the maximum allowed number of output tokens for claude-3-5-haiku-20241022",
    "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
    "`max_tokens` must be less than or equal to `8192`, which is less than the `context_window` for this model",
    "It has a maxOutputTokens value of # but the supported range is from 1 (inclusive) to 8193 (exclusive).",
  ])("a model's maximum is used from then on: %s", async (message) => {
    rejectAboveLimit(8192, message);
    const model = connectMockModel("vllm/qwen");
    for (const maxTokens of [32_000, 32_000, 100]) await sendTestRequest(model, { maxTokens });
    expect(getSentLimits()).toEqual([32_000, 8192, 8192, 100]);
  });

  test.each([
    "This model's maximum context length is 8192 tokens. However, you requested # output tokens and your prompt contains at least 1 input tokens.",
    "This model's maximum context length is 8192 tokens. However, you requested more (900 in the messages, # in the completion).",
    "Error code: 400 - max_tokens is too large for the model at http://gateway:4000",
    "max_tokens=# cannot be greater than max_model_len=8192.",
    "input length and `max_tokens` exceed context limit: 900 + # > 8192",
    "`inputs` tokens + `max_new_tokens` must be <= 8192. Given: 900 `inputs` tokens and # `max_new_tokens`",
  ])("with no stated maximum output, the limit is halved for that request: %s", async (message) => {
    rejectAboveLimit(7292, message);
    const model = connectMockModel("vllm/qwen");
    for (const maxTokens of [32_000, 7000]) await sendTestRequest(model, { maxTokens });
    expect(getSentLimits()).toEqual([32_000, 16_000, 8000, 4000, 7000]);
  });

  test("a rejection of the parameter's name does not lower its value", async () => {
    rejectAboveLimit(0, "Error code: 400 - Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
    await sendTestRequest(connectMockModel("vllm/qwen"), { maxTokens: 32_000 });
    expect(mock.calls.map(({ body }) => body.max_completion_tokens)).toEqual([undefined, 32_000]);
  });

  test("a prompt that leaves no room for a reply is an overflow", async () => {
    rejectAboveLimit(0, "The maximum context length is 8192 tokens, and you requested # output tokens.");
    expect((await captureError(sendTestRequest(connectMockModel("vllm/qwen"), { maxTokens: 1000 }))).kind).toBe(
      "overflow",
    );
    expect(getSentLimits()).toEqual([1000, 500]);
  });

  test.each([
    [429, "Request too large for this model on tokens per min: Limit 3000.", [32_000, 16_000, 8000]],
    [402, "This needs more credits, or fewer max_tokens. You requested # tokens, but can only afford 4000.", [32_000]],
  ])("an account limit (%d) pauses the batch before replies would be truncated", async (status, message, expected) => {
    rejectAboveLimit(3000, message, status);
    expect((await captureError(sendTestRequest(connectMockModel("vllm/qwen"), { maxTokens: 32_000 }))).kind).toBe(
      "account",
    );
    expect(getSentLimits()).toEqual(expected);
  });
});

describe("entered prices", () => {
  const usage = { input: 4e6, output: 1e6, cacheRead: 2e6, cacheWrite: 1e6, reasoning: 0 };

  test.each([
    ["2,10", 2 + 4 + 2.5 + 10],
    ["$2, $10, .5", 2 + 1 + 2.5 + 10],
    ["2,10,0.5,4", 2 + 1 + 4 + 10],
    ["0,0", 0],
  ])("%s apply to the named model only", async (amounts, expected) => {
    const [priced, other] = parseModelConfigs(["google/unlisted", "openai/unlisted"], {
      price: [`Gemini/unlisted=${amounts}`],
    });
    expect((await getModelPrice(priced)).cost(usage)).toBe(expected);
    expect(await getModelPrice(other)).toBeNull();
  });

  test.each([HOSTED_MODELS[0], "vllm/qwen"])("set the cost of a reply from %s", async (name) => {
    const { cost, usage } = await sendTestRequest(connectMockModel(name, { price: { input: 1e6, output: 2e6 } }));
    expect(cost).toBe(usage.input + 2 * usage.output);
  });

  test.each([
    ["2,10", "must be MODEL=INPUT,OUTPUT"],
    ["openai/a=2", "must be MODEL=INPUT,OUTPUT"],
    ["openai/a=2,-1", 'The price "-1" must be a number'],
    ["openai/a=2,", 'The price "" must be a number'],
    ["openai/b=2,10", "--price names openai/b, but the models are: openai/a."],
  ])("--price %s is rejected", (flag, message) => {
    expect(() => parseModelConfigs(["openai/a"], { price: [flag] })).toThrow(message);
  });
});

test.each([0, -1, NaN, 1e9])("an idle timeout of %d is rejected", (idleTimeout) => {
  expect(() => parseModelConfig(HOSTED_MODELS[0], { idleTimeout })).toThrow("The idle timeout must be above 0");
});
