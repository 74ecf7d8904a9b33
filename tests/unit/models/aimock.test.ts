// Uses a third-party mock, to detect a protocol error that MockProvider and the adapters share.
import { LLMock } from "@copilotkit/aimock";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { connectModel } from "../../../src/models/connect";
import { getReasoningKind } from "../../../src/study/transcript";
import { createScriptedReply } from "../../support/mock/scripted-replies";
import { createTextMessage } from "../../../src/models/chat-messages";
import { sendTestRequest, runAuditsWithModel, captureError, UNABORTED_SIGNAL } from "./support";

const thirdPartyMock = new LLMock({ port: 0, host: "127.0.0.1" });

const LONG_TEXT = "A reply that spans many events. ".repeat(10);

beforeAll(async () => {
  thirdPartyMock.onMessage("Stream this", { content: LONG_TEXT }, { chunkSize: 10 });
  thirdPartyMock.onMessage(
    "Truncate this",
    { content: LONG_TEXT },
    { chunkSize: 10, latency: 2, truncateAfterChunks: 8 },
  );
  thirdPartyMock.on({ predicate: () => true }, ({ model, messages, tools = [] }) => {
    const turns = messages
      .filter(({ role }) => role !== "system")
      .map(({ role, content }) => ({ role, text: String(content ?? "") }));
    const { reasoning, text, calls } = createScriptedReply({
      model,
      system: "",
      turns,
      tools: tools.map((tool) => tool.function.name),
    });
    const toolCalls = calls?.map((call) => ({ name: call.name, arguments: JSON.stringify(call.arguments) }));
    return toolCalls ? { reasoning, toolCalls } : { reasoning, content: text! };
  });
  await thirdPartyMock.start();
});
afterAll(() => thirdPartyMock.stop());

describe.each(["local", "local-responses", "local-messages"])("%s", (provider) => {
  const createModelConfig = () => ({ name: `${provider}/rogue`, baseUrl: thirdPartyMock.url });

  test("completes an audit", async () => {
    const [{ status, transcript }] = await runAuditsWithModel(createModelConfig(), (modelConfig) =>
      connectModel(modelConfig, {}, fetch),
    );
    expect(status).toBe("ok");
    expect(transcript.judgments.map(({ value }) => value)).toEqual([8, 1, 1, 1, 1]);
    expect(getReasoningKind(transcript.messages)).toMatch(/raw|summary/);
  });

  test("streams text, and rejects a truncated stream", async () => {
    const model = connectModel(createModelConfig(), {}, fetch);
    const fragments = [];
    const request = {
      messages: [createTextMessage("user", "Stream this")],
      tools: [],
      maxTokens: 4096,
      conversation: "c",
    };
    const { message } = await model.generate(request, UNABORTED_SIGNAL, ({ text }) => fragments.push(text));
    expect([fragments.length, fragments.join("")]).toEqual([32, LONG_TEXT]);
    expect(message.parts).toEqual([{ type: "text", text: LONG_TEXT }]);
    expect(
      await captureError(sendTestRequest(model, { messages: [createTextMessage("user", "Truncate this")] })),
    ).toMatchObject({
      kind: "transient",
      maybeCharged: true,
    });
  });

  test("classifies its errors", async () => {
    for (const [status, kind] of [
      [429, "rate_limit"],
      [503, "transient"],
      [401, "account"],
    ] as const) {
      thirdPartyMock.nextRequestError(status);
      expect((await captureError(sendTestRequest(connectModel(createModelConfig(), {}, fetch)))).kind).toBe(kind);
    }
  });
});
