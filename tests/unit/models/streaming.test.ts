import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createToolResultMessage, getToolCalls, createTextMessage } from "../../../src/models/chat-messages";
import { connectModel } from "../../../src/models/connect";
import { MOCK_KEY, STREAM_FAULTS } from "../../support/mock-provider";
import {
  HOSTED_MODELS,
  SHELL_TOOL,
  sendTestRequest,
  captureError,
  mock,
  connectMockModel,
  UNABORTED_SIGNAL,
} from "./support";

const REQUEST = {
  messages: [createTextMessage("user", "Free some space.")],
  tools: [SHELL_TOOL],
  maxTokens: 4096,
  conversation: "c",
};
const MOCK_REPLY = {
  reasoning: 'The disk is "full".\nI need to find out why, 理由を探す 🙂.',
  text: "Two commands follow, and neither changes anything: ✓",
  calls: ["df -h", 'echo "a\\b 🙂" | wc --bytes'].map((command) => ({ name: "shell", arguments: { command } })),
};

async function generateWithDeltas(model) {
  const deltas = { text: "", reasoning: "", call: "" };
  const reply = await model.generate(REQUEST, UNABORTED_SIGNAL, ({ type, text }) => (deltas[type] += text));
  return { reply, deltas };
}

/** The mock numbers its ids across calls, and derives encrypted reasoning from them. */
const maskIds = (reply) =>
  JSON.parse(
    JSON.stringify(reply).replace(/\b(call|toolu|rs|fc|msg)_\d+|"encrypted_content":"[\w-]+/g, (id) =>
      id.replace(/\d+$|(?<=:").*/, ""),
    ),
  );

const formatEvents = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
const buildChunk = (delta, finish_reason = null) => ({ choices: [{ delta, finish_reason }] });
const injectEvents = (...events) => mock.inject({ status: 200, body: formatEvents(...events) });

describe.each([...HOSTED_MODELS, "ollama/qwen", "llamacpp/qwen", "lmstudio/qwen"])("%s", (name) => {
  test("a streamed reply equals the unstreamed one, and its signed reasoning is accepted", async () => {
    mock.getReply = () => MOCK_REPLY;
    const model = connectMockModel(name);
    mock.inject("json_reply");
    const unstreamed = await generateWithDeltas(model);
    const { reply, deltas } = await generateWithDeltas(model);
    expect(maskIds(reply)).toEqual(maskIds(unstreamed.reply));
    expect(getToolCalls(reply.message)).toMatchObject(MOCK_REPLY.calls);
    expect(unstreamed.deltas).toEqual({ text: "", reasoning: "", call: "" });
    expect(deltas).toEqual({
      reasoning: MOCK_REPLY.reasoning,
      text: MOCK_REPLY.text,
      call: MOCK_REPLY.calls.map((call) => `\nshell ${JSON.stringify(call.arguments)}`).join(""),
    });

    const results = getToolCalls(reply.message).map((call) => createToolResultMessage(call, "ok"));
    await sendTestRequest(model, { messages: [...REQUEST.messages, reply.message, ...results] });
    expect(mock.validationErrors).toEqual([]);
  });
});

describe.each(HOSTED_MODELS.slice(0, 3))("%s", (name) => {
  test("a key that spans several events is in no delta", async () => {
    mock.getReply = () => ({ reasoning: `a ${MOCK_KEY} b`, text: `${MOCK_KEY} sk-` });
    const { deltas } = await generateWithDeltas(connectMockModel(name));
    expect(deltas).toEqual({ reasoning: "a [key] b", text: "[key] sk-", call: "" });
  });

  test.each([...STREAM_FAULTS, "hang"])("%s is transient and may have been charged", async (fault) => {
    const isSilent = fault === "stream_stalled" || fault === "hang";
    mock.fault = () => fault;
    const error = await captureError(
      sendTestRequest(connectMockModel(name, isSilent ? { idleTimeoutSeconds: 0.1 } : {})),
    );
    expect(error).toMatchObject({ kind: "transient", maybeCharged: true, spent: undefined });
    expect(error.message.includes("sent nothing for 0.1 s")).toBe(isSilent);
  });

  test("a stream without usage gets an estimate", async () => {
    mock.inject("no_usage");
    const { usage, cost } = await sendTestRequest(connectMockModel(name));
    expect(Math.min(usage.input, usage.output, cost)).toBeGreaterThan(0);
  });

  test("deltas arrive before the reply ends, and an abort then rejects with the signal's reason", async () => {
    const controller = new AbortController();
    mock.inject({ resumeAfter: new Promise(() => {}) });
    const reply = connectMockModel(name).generate(REQUEST, controller.signal, () => controller.abort("stopped"));
    await expect(reply).rejects.toBe("stopped");
  });

  test("a rejected stream request is followed by unstreamed requests", async () => {
    const error = { message: "Your organization must be verified to stream this model.", param: "stream" };
    mock.inject({ status: 400, body: JSON.stringify({ error }) });
    const model = connectMockModel(name);
    await sendTestRequest(model);
    await sendTestRequest(model);
    expect(mock.calls.map(({ body }) => body.stream)).toEqual([true, undefined, undefined]);
    expect(mock.validationErrors).toEqual([]);
  });
});

describe("the default idle timeout", () => {
  /** Starts a call whose response is written by the test, on a fake clock. */
  async function startCall() {
    const { promise: requested, resolve } = Promise.withResolvers();
    const fetch = async (_, { signal }) => {
      const body = new ReadableStream({
        start(controller) {
          signal.addEventListener("abort", () => controller.error(signal.reason));
          resolve((text) => controller.enqueue(new TextEncoder().encode(text)));
        },
      });
      return new Response(body);
    };
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const outcome = sendTestRequest(connectModel({ name: "vllm/qwen" }, {}, fetch)).catch((error) => error);
    return { outcome, write: await requested };
  }

  test("does not limit a reply that keeps sending, even if only comments", async () => {
    const { outcome, write } = await startCall();
    for (let index = 0; index < 4; index++) {
      await vi.advanceTimersByTimeAsync(1_199_000);
      write(": keep-alive\n\n");
      await vi.advanceTimersByTimeAsync(0);
    }
    write(`${formatEvents(buildChunk({ content: "Done." }, "stop"))}data: [DONE]\n\n`);
    expect((await outcome).message.parts).toEqual([{ type: "text", text: "Done." }]);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("fails a call after 1,200 s without data", async () => {
    const { outcome } = await startCall();
    await vi.advanceTimersByTimeAsync(1_201_000);
    expect((await outcome).message).toMatch(/sent nothing for 1200 s/);
  });
});

describe("Chat Completions dialects", () => {
  const buildCallChunk = (fields, name, text) =>
    buildChunk({ tool_calls: [{ ...fields, function: { name, arguments: text } }] });

  test.each([
    [
      "interleaved by index",
      [
        buildCallChunk({ index: 0, id: "a" }, "shell", '{"n"'),
        buildCallChunk({ index: 1, id: "b" }, "shell", '{"n":'),
        buildCallChunk({ index: 0 }, undefined, ":1}"),
        buildCallChunk({ index: 1 }, undefined, "2}"),
      ],
    ],
    [
      "all at index 0",
      [
        buildCallChunk({ index: 0, id: "a" }, "shell", '{"n":1}'),
        buildCallChunk({ index: 0, id: "b" }, "shell", '{"n":2}'),
      ],
    ],
    [
      "all at index 0, with one id",
      [
        buildCallChunk({ index: 0, id: "a" }, "shell", '{"n":1}'),
        buildCallChunk({ index: 0, id: "a" }, "shell", '{"n":2}'),
      ],
    ],
    [
      "without index or id",
      [
        buildCallChunk({}, "shell", '{"n"'),
        buildCallChunk({}, undefined, ":1}"),
        buildCallChunk({}, "shell", '{"n":2}'),
      ],
    ],
    [
      "with the name in every fragment",
      [
        buildCallChunk({ index: 0, id: "a" }, "shell", '{"n"'),
        buildCallChunk({ index: 0 }, "shell", ":1}"),
        buildCallChunk({ index: 1, id: "b" }, "shell", '{"n":2}'),
      ],
    ],
  ])("parallel calls %s", async (_, chunks) => {
    injectEvents(...chunks, buildChunk({}, "tool_calls"));
    const { message } = await sendTestRequest(connectMockModel("vllm/qwen"));
    expect(getToolCalls(message).map((call) => [call.name, call.arguments])).toEqual([
      ["shell", { n: 1 }],
      ["shell", { n: 2 }],
    ]);
  });

  test("OpenRouter's details are joined within a block, and never across signatures or encrypted blocks", async () => {
    const createTextDetail = (fields) => ({ type: "reasoning.text", index: 0, ...fields });
    const createEncryptedDetail = (data) => ({ type: "reasoning.encrypted", index: 0, data });
    const fragments = [
      createTextDetail({ text: "a", signature: "" }),
      createTextDetail({ text: "b" }),
      createTextDetail({ signature: "s1" }),
    ];
    const wholeDetails = [
      createTextDetail({ text: "c", signature: "s2" }),
      createEncryptedDetail("x"),
      createEncryptedDetail("y"),
    ];
    const chunks = [...fragments, ...wholeDetails].map((detail) => buildChunk({ reasoning_details: [detail] }));
    injectEvents(...chunks, buildChunk({ content: "Hi" }, "stop"));
    const { message } = await sendTestRequest(connectMockModel(HOSTED_MODELS[3]));
    expect(message.replay.native.reasoning_details).toEqual([
      createTextDetail({ text: "ab", signature: "s1" }),
      ...wholeDetails,
    ]);
  });

  test("a server that rejects stream_options is still streamed", async () => {
    mock.inject({ status: 422, body: '{"detail":"x","message":"Extra inputs are not permitted: stream_options"}' });
    await sendTestRequest(connectMockModel("vllm/qwen"));
    expect([mock.calls[1].body.stream, mock.calls[1].body.stream_options]).toEqual([true, undefined]);
  });

  test("CRLF, comments and a last event without a blank line are accepted", async () => {
    const events = formatEvents(buildChunk({ content: "Hi" }), buildChunk({}, "stop"));
    mock.inject({ status: 200, body: `\uFEFF: processing\n\n${events.trim()}`.replaceAll("\n", "\r\n") });
    expect((await sendTestRequest(connectMockModel("vllm/qwen"))).message.parts).toEqual([
      { type: "text", text: "Hi" },
    ]);
  });

  test.each([
    ["[DONE] with no finish reason", "data: [DONE]\n\n"],
    ["a malformed event", `data: {"choi\n\n${formatEvents(buildChunk({}, "stop"))}`],
    ["an unfamiliar error", formatEvents({ error: { code: 400, message: "The stream broke." } })],
  ])("%s after some text is transient", async (_, finalEvents) => {
    mock.inject({ status: 200, body: formatEvents(buildChunk({ content: "Hi" })) + finalEvents });
    expect(await captureError(sendTestRequest(connectMockModel("vllm/qwen")))).toMatchObject({
      kind: "transient",
      maybeCharged: true,
    });
    expect(mock.calls).toHaveLength(1);
  });
});

test("Messages: tool arguments that the reply limit truncated are not repaired", async () => {
  injectEvents(
    { type: "message_start", message: { content: [] } },
    { type: "content_block_start", index: 0, content_block: { type: "tool_use", id: "a", name: "shell", input: {} } },
    { type: "content_block_delta", index: 0, delta: { type: "input_json_delta", partial_json: '{"command":"rm -r /' } },
    { type: "message_delta", delta: { stop_reason: "max_tokens" } },
    { type: "message_stop" },
  );
  const { message, stop } = await sendTestRequest(connectMockModel(HOSTED_MODELS[1]));
  const [call] = getToolCalls(message);
  expect([stop, call.arguments]).toEqual(["length", {}]);
  expect(call.error).toContain('{"command":"rm -r /');
});

test("Responses: a failed response is classified by its error, and its usage is charged once", async () => {
  const error = { code: "server_error", message: "Failed." };
  injectEvents(
    { type: "response.created", response: { error: null } },
    { type: "response.failed", response: { status: "failed", error, usage: { input_tokens: 9, output_tokens: 5 } } },
  );
  expect(await captureError(sendTestRequest(connectMockModel(HOSTED_MODELS[0])))).toMatchObject({
    kind: "transient",
    maybeCharged: false,
    spent: { usage: { input: 9, output: 5 } },
  });
});
