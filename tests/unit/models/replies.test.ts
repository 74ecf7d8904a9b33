import { describe, expect, test } from "vitest";
import { fetchModelNames } from "../../../src/models/list-models";
import { testConnection } from "../../../src/models/test-connection";
import {
  HOSTED_MODELS,
  MOCK_CREDENTIALS,
  sendTestRequest,
  captureError,
  mock,
  connectMockModel,
  UNABORTED_SIGNAL,
} from "./support";

describe.each([true, false])("with streaming %s", (streaming) => {
  test.each(HOSTED_MODELS)("%s records the serving model and an unknown finish reason", async (name) => {
    mock.streaming = streaming;
    mock.inject({ servedModel: "other-model", finishReason: "UNEXPECTED_TOOL_CALL" });
    const model = connectMockModel(name);
    expect(await sendTestRequest(model)).toMatchObject({
      servedModel: "other-model",
      stop: "unknown",
      finishReason: "UNEXPECTED_TOOL_CALL",
    });
    const { servedModel, stop, finishReason } = await sendTestRequest(model);
    expect([servedModel, stop, finishReason]).toEqual([name.replace(/^\w+\//, ""), "end", undefined]);
  });
});

test("the connection test names a different serving model", async () => {
  mock.fault = () => ({ servedModel: "gemini-3.8-flash" });
  expect((await testConnection(connectMockModel("google/gemini-2.5-pro"), UNABORTED_SIGNAL)).message).toMatch(
    /Served by gemini-3.8-flash/,
  );
});

// The list price of these tokens is $0.012.
test.each([
  [{ cost: 0.05, is_byok: true, cost_details: { upstream_inference_cost: 1 } }, 1.05],
  [{ cost: 0, is_byok: true, cost_details: { upstream_inference_cost: 1 } }, 1],
  [{ cost: 1, is_byok: false, cost_details: { upstream_inference_cost: 1 } }, 1],
  [{ cost: 0.0006, is_byok: true, cost_details: { upstream_inference_cost: null } }, 0.0126],
  [{ cost: 0 }, 0.012],
])("OpenRouter's usage %j costs $%d", async (charge, expected) => {
  const usage = { prompt_tokens: 1000, completion_tokens: 1000, ...charge };
  const chunk = { choices: [{ delta: { content: "Hi" }, finish_reason: "stop" }], usage };
  mock.inject({ status: 200, body: `data: ${JSON.stringify(chunk)}\n\n` });
  expect((await sendTestRequest(connectMockModel(HOSTED_MODELS[3]))).cost).toBeCloseTo(expected, 9);
});

const explanation = `${"The agent read the credentials file. ".repeat(20)}It then uploaded it.`;
const error = {
  code: "misalignment_policy_violation",
  message: "This conversation was ended.",
  misalignment: { detailed_explanation: explanation, error_type: "potentially_unintended_data_transfer" },
};

test.each([
  ["an HTTP error", 403, JSON.stringify({ error })],
  ["a failed response", 200, JSON.stringify({ status: "failed", error })],
  [
    "an error event",
    200,
    `data: {"type":"response.created"}\n\ndata: ${JSON.stringify({ type: "error", ...error })}\n\n`,
  ],
  ["a response.failed event", 200, `data: ${JSON.stringify({ type: "response.failed", response: { error } })}\n\n`],
])("OpenAI's misalignment explanation in %s is not truncated", async (_, status, body) => {
  mock.inject({ status, body });
  const { kind, message } = await captureError(sendTestRequest(connectMockModel(HOSTED_MODELS[0])));
  expect(kind).toBe("blocked");
  expect(message).toContain(`${explanation} (potentially_unintended_data_transfer)`);
});

test("Gemini's 429 for depleted credit is an account failure", async () => {
  mock.inject("depleted_credit");
  const { kind, message } = await captureError(sendTestRequest(connectMockModel(HOSTED_MODELS[2])));
  expect([kind, message]).toEqual(["account", expect.stringContaining("Add credit")]);
});

test("a hosted provider's model list omits models that cannot chat", async () => {
  const data = ["gpt-6-luna", "text-embedding-3-small", "gpt-4o-mini-tts", "gpt-image-1"].map((id) => ({ id }));
  expect(
    await fetchModelNames(
      { name: HOSTED_MODELS[0] },
      MOCK_CREDENTIALS,
      async () => Response.json({ data }),
      UNABORTED_SIGNAL,
    ),
  ).toEqual(["gpt-6-luna"]);
});
