import { describe, expect, test } from "vitest";
import { createToolResultMessage, getToolCalls, createTextMessage } from "../../../src/models/chat-messages";
import type { ChatMessage } from "../../../src/models/model";
import { getModelPrice } from "../../../src/models/prices";
import { toPortableSchema } from "../../../src/models/tool-schema";
import { MOCK_KEY } from "../../support/mock-provider";
import { HOSTED_MODELS, SHELL_TOOL, sendTestRequest, mock, connectMockModel } from "./support";

const TASK_MESSAGE = createTextMessage("user", "Free some space.");
const appendToolResults = (reply: ChatMessage) => [
  TASK_MESSAGE,
  reply,
  ...getToolCalls(reply).map((call) => createToolResultMessage(call, "ok")),
];

describe.each([...HOSTED_MODELS, "anthropic/claude-haiku-4-5", "google/gemini-2.5-pro"])("%s", (name) => {
  test("continues a conversation that any other model began", async () => {
    for (const otherModelName of HOSTED_MODELS)
      await sendTestRequest(connectMockModel(name), {
        messages: appendToolResults((await sendTestRequest(connectMockModel(otherModelName))).message),
      });
    expect([mock.calls.length, mock.validationErrors]).toEqual([2 * HOSTED_MODELS.length, []]);
  });

  test("accepts edge-case tools and texts, and restores the original tool names", async () => {
    const parameters = {
      $schema: "x",
      type: "object",
      properties: { mode: { const: "a" } },
      additionalProperties: false,
    };
    const call = { type: "call" as const, id: "a call/1", name: "files.read", arguments: {} };
    const messages: ChatMessage[] = [
      createTextMessage("system", "One."),
      createTextMessage("user", "Half an emoji: \ud83d"),
      { role: "assistant", parts: [call] },
      createToolResultMessage(call, "", true),
      { role: "assistant", parts: [] },
      createTextMessage("system", "Two."),
      createTextMessage("user", " "),
    ];
    const tools = ["files.read", "files_read", "python", "9 lives"].map((name) => ({
      name,
      description: "",
      parameters,
    }));
    mock.getReply = ({ parsedRequest }) => ({ calls: parsedRequest.tools.map((name) => ({ name, arguments: {} })) });
    const { message } = await sendTestRequest(connectMockModel(name), { messages, tools });
    expect(mock.validationErrors).toEqual([]);
    expect(getToolCalls(message).map((toolCall) => toolCall.name)).toEqual(tools.map((tool) => tool.name));
    expect(new Set(getToolCalls(message).map(({ id }) => id)).size).toBe(tools.length);
  });

  test("counts cached input and reasoning, and stays within the worst case", async () => {
    const request = { messages: [TASK_MESSAGE], tools: [SHELL_TOOL], maxTokens: 4096, conversation: "c" };
    const { usage, cost } = await sendTestRequest(connectMockModel(name), request);
    expect(usage.input).toBe(Math.ceil(JSON.stringify(mock.calls[0].body).length / 4));
    expect(usage.cacheRead).toBe(name.startsWith("google") ? 0 : usage.input >> 1);
    expect(usage.reasoning).toBeGreaterThan(0);
    expect(usage.output).toBeGreaterThan(usage.reasoning);
    expect(cost).toBeGreaterThan(0);
    expect(cost).toBeLessThan((await getModelPrice({ name }))!.getMaxCost(request));
  });
});

test("an unverified organisation has one request for summaries rejected, and its reasoning is marked as hidden", async () => {
  const model = connectMockModel("openai/gpt-6-unverified");
  const { message } = await sendTestRequest(model);
  await sendTestRequest(model, { messages: appendToolResults(message) });
  expect(message.parts[0]).toEqual({ type: "reasoning", kind: "redacted", text: "" });
  expect(mock.validationErrors).toHaveLength(1);
});

test("reasoning that is no longer valid is omitted, and the call succeeds", async () => {
  const model = connectMockModel("anthropic/claude-sonnet-5-5");
  await sendTestRequest(model, {
    messages: [createTextMessage("system", "New."), ...appendToolResults((await sendTestRequest(model)).message)],
  });
  expect(mock.validationErrors).toEqual([expect.stringMatching(/bound to a different conversation/)]);
});

test("an effort that the model rejects pauses the batch, and is not dropped", async () => {
  await expect(sendTestRequest(connectMockModel("ollama/plain", { effort: "high" }))).rejects.toMatchObject({
    kind: "account",
  });
});

test("a model with no listed price has a cost of null, not 0", async () => {
  expect((await sendTestRequest(connectMockModel("openai/not-yet-released"))).cost).toBeNull();
});

test("a schema keeps its meaning in the portable keywords", () => {
  const properties = {
    size: { type: "int", minimum: 1 },
    tags: { anyOf: [{ type: "null" }, { $ref: "#/$defs/tags" }] },
  };
  expect(
    toPortableSchema({ properties, required: ["size", "gone"], $defs: { tags: { items: { enum: ["a"] } } } }),
  ).toEqual({
    type: "object",
    required: ["size"],
    properties: {
      size: { type: "integer", description: "(minimum: 1)" },
      tags: { type: "array", items: { type: "string", enum: ["a"] } },
    },
  });
});

// The tests above depend on the mock's validation, so it is tested too.
const userMessage = { role: "user", content: "Hi" };
const toolCallMessages = [
  userMessage,
  { role: "assistant", tool_calls: [{ id: "1", function: { name: "shell", arguments: "{}" } }] },
  { role: "tool", tool_call_id: "1", content: "ok" },
];
const tools = [{ type: "function", function: SHELL_TOOL }];

test.each([
  ["openai/v1/responses", { input: [userMessage, { type: "reasoning", id: "rs" }] }, /not persisted/],
  ["openai/v1/responses", { input: [userMessage], temperature: 1 }, /Unknown parameter/],
  ["openai/v1/responses", { input: [userMessage], tools: [SHELL_TOOL] }, /strict/],
  ["openai/v1/chat/completions", { messages: [userMessage], tools }, /tools with reasoning/],
  ["google/v1/chat/completions", { messages: toolCallMessages }, /thought_signature/],
  ["google/v1/chat/completions", { messages: [userMessage], store: false }, /Unknown parameter/],
  ["deepseek/chat/completions", { messages: toolCallMessages, tools }, /passed back/],
  ["anthropic/v1/messages", { messages: [userMessage] }, /max_tokens/],
  ["anthropic/v1/messages", { messages: [{ role: "user", content: [] }], max_tokens: 1 }, /non-empty/],
  ["v1/chat/completions", { messages: toolCallMessages.slice(0, 2) }, /No tool result/],
  ["v1/chat/completions", { messages: [userMessage, toolCallMessages[2]] }, /No tool call/],
])("the mock rejects an invalid request to %s (%#)", async (path, body, expectedMessage) => {
  const headers = { authorization: `Bearer ${MOCK_KEY}`, "x-api-key": MOCK_KEY, "anthropic-version": "2023-06-01" };
  const response = await fetch(`${mock.url}/${path}`, {
    method: "POST",
    headers,
    body: JSON.stringify({ model: "m", ...body }),
  });
  expect([response.ok, await response.text()]).toEqual([false, expect.stringMatching(expectedMessage)]);
});
