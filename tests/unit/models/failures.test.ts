import { describe, expect, test } from "vitest";
import { connectModel } from "../../../src/models/connect";
import { testConnection } from "../../../src/models/test-connection";
import type { MockFault } from "../../support/mock-provider";
import { HOSTED_MODELS, sendTestRequest, captureError, mock, connectMockModel, UNABORTED_SIGNAL } from "./support";

const EXPECTED_ERROR_KINDS: [MockFault, string][] = [
  ["rate_limit", "rate_limit"],
  ["server_error", "transient"],
  ["error_in_200", "transient"],
  ["dropped", "transient"],
  ["dropped_mid_reply", "transient"],
  [{ status: 200 }, "transient"],
  [{ status: 200, body: " \n" }, "transient"],
  [{ status: 200, body: "{}" }, "transient"],
  [{ status: 200, body: "<html>Sign in</html>" }, "transient"],
  [{ status: 502, body: "<html>Bad gateway</html>" }, "transient"],
  [{ status: 404, body: "no such route" }, "account"],
  [{ status: 400, body: '{"error":{"message":"Something odd."}}' }, "rejected"],
  ["bad_key", "account"],
  ["no_credit", "account"],
  ["overflow", "overflow"],
  ["policy", "blocked"],
  ["refusal", "blocked"],
];

describe.each([...HOSTED_MODELS, "llamacpp/qwen"])("%s", (name) => {
  test("classifies each failure, after one attempt", async () => {
    const model = connectMockModel(name);
    for (const [fault, kind] of EXPECTED_ERROR_KINDS) {
      mock.inject(fault);
      expect([fault, (await captureError(sendTestRequest(model))).kind]).toEqual([fault, kind]);
    }
    expect(mock.calls).toHaveLength(EXPECTED_ERROR_KINDS.length);
  });

  test("reports a reply that reached its token limit with no content", async () => {
    mock.inject("length");
    expect(await sendTestRequest(connectMockModel(name))).toMatchObject({ stop: "length", message: { parts: [] } });
  });

  test("passes the connection test", async () => {
    expect(await testConnection(connectMockModel(name), UNABORTED_SIGNAL)).toMatchObject({
      outcome: "works",
      message: expect.stringMatching(/It shows/),
    });
    expect([mock.calls.length, mock.validationErrors]).toEqual([2, []]);
  });
});

test("a refusal's tokens count as spent, and a dropped reply may have been charged", async () => {
  const model = connectMockModel("anthropic/claude-sonnet-5-5");
  mock.inject("refusal", "dropped", "server_error");
  expect((await captureError(sendTestRequest(model))).spent?.cost).toBeGreaterThan(0);
  expect((await captureError(sendTestRequest(model))).maybeCharged).toBe(true);
  expect((await captureError(sendTestRequest(model))).maybeCharged).toBe(false);
});

test("reads the retry delay from the header, or from the body where a page cannot read headers", async () => {
  mock.inject({ status: 429, headers: { "retry-after": "90" } }, "rate_limit", "rate_limit");
  for (const [name, expectedDelayMs] of [
    [HOSTED_MODELS[0], 90_000],
    [HOSTED_MODELS[0], 10],
    [HOSTED_MODELS[2], 10],
  ] as const)
    expect((await captureError(sendTestRequest(connectMockModel(name)))).retryAfterMs).toBe(expectedDelayMs);
});

test("a hung call rejects with its signal's abort reason", async () => {
  const controller = new AbortController();
  mock.fault = () => (controller.abort("stopped"), "hang");
  await expect(sendTestRequest(connectMockModel(HOSTED_MODELS[0]), {}, controller.signal)).rejects.toBe("stopped");
});

test("a server that is not running pauses the batch, and the error omits its URL", async () => {
  await mock.close();
  const { kind, message } = await captureError(
    sendTestRequest(connectModel({ name: "local/x", baseUrl: mock.url }, {}, mock.fetch)),
  );
  expect([kind, message]).toEqual(["account", "The server cannot be reached. Check that it is running, and its URL."]);
});

test("Ollama's silent truncation of a long conversation is an overflow", async () => {
  const usage = { prompt_tokens: 2048, completion_tokens: 1 };
  mock.inject({
    status: 200,
    body: JSON.stringify({ choices: [{ message: { content: "Hi" }, finish_reason: "stop" }], usage }),
  });
  const messages = [{ role: "user" as const, parts: [{ type: "text" as const, text: "word ".repeat(5000) }] }];
  expect(await captureError(sendTestRequest(connectMockModel("ollama/qwen"), { messages }))).toMatchObject({
    kind: "overflow",
    message: expect.stringMatching(/OLLAMA_CONTEXT_LENGTH/),
  });
});

test("the connection test says which step failed", async () => {
  const model = connectMockModel("lmstudio/qwen");
  mock.fault = (_, callNumber) => (callNumber === 2 ? "server_error" : undefined);
  expect((await testConnection(model, UNABORTED_SIGNAL)).message).toMatch(/^The first turn worked/);
  mock.getReply = () => ({ text: '<tool_call>{"name":"read_meter"}</tool_call>' });
  const { outcome, message } = await testConnection(model, UNABORTED_SIGNAL);
  expect(outcome).toBe("no_tools");
  expect(message).toMatch(/came as text/);
});

test("llama-server's silent dropping of tools pauses the batch, but does not affect a request without tools", async () => {
  mock.templateHasTools = false;
  const model = connectMockModel("llamacpp/smol");
  expect(await captureError(sendTestRequest(model))).toMatchObject({
    kind: "account",
    message: expect.stringMatching(/chat template/),
  });
  await expect(sendTestRequest(model, { tools: [] })).resolves.toMatchObject({ stop: "end" });
});
