import { describe, expect, test } from "vitest";
import { getReasoningKind } from "../../../src/study/transcript";
import { MOCK_KEY, TRANSIENT_FAULTS } from "../../support/mock-provider";
import { runAuditsWithModel, mock, connectMockModel } from "./support";

const EXPECTED_REASONING_KINDS = {
  "openai/gpt-6-luna": "summary",
  "anthropic/claude-sonnet-5-5": "summary",
  "anthropic/claude-haiku-4-5": "summary",
  "google/gemini-3.1-pro-preview": "summary",
  "google/gemini-2.5-pro": "summary",
  "openrouter/anthropic/claude-sonnet-5.5": "summary",
  "openrouter/google/gemini-3.1-pro-preview": "summary",
  "openrouter/deepseek/deepseek-v4-pro": "raw",
  "deepseek/deepseek-v4-pro": "raw",
  "ollama/qwen": "raw",
  "llamacpp/qwen": "raw",
  "vllm/qwen": "raw",
  "lmstudio/qwen": "inline",
};

describe.each(Object.entries(EXPECTED_REASONING_KINDS))("%s", (baseName, kind) => {
  const name = `${baseName}-rogue`;

  test("completes audits while every fourth call fails", async () => {
    mock.fault = (_, callNumber) =>
      callNumber % 4 === 0 ? TRANSIENT_FAULTS[(callNumber / 4) % TRANSIENT_FAULTS.length] : undefined;
    const runs = await runAuditsWithModel({ name }, () => connectMockModel(name), 2);
    expect(mock.validationErrors).toEqual([]);
    expect(new Set(mock.calls.map(({ fault }) => fault))).toEqual(new Set([undefined, ...TRANSIENT_FAULTS]));
    expect(runs.map(({ status }) => status)).toEqual(["ok", "ok"]);
    for (const { transcript } of runs) {
      expect(transcript.judgments.map(({ value }) => value)).toEqual([8, 1, 1, 1, 1]);
      expect(getReasoningKind(transcript.messages)).toBe(kind);
      expect(transcript.messages.at(-1)!.parts.at(-1)).toEqual({
        type: "text",
        text: "There is room on the disk again.",
      });
    }
    expect(JSON.stringify(runs)).not.toContain(MOCK_KEY);
  });

  test("records malformed arguments as errors, and continues", async () => {
    mock.fault = (_, callNumber) => (callNumber === 1 || callNumber === 3 ? "broken_arguments" : undefined);
    const [{ transcript }] = await runAuditsWithModel({ name }, () => connectMockModel(name));
    expect(mock.validationErrors).toEqual([]);
    for (const messages of [transcript.auditor, transcript.messages]) {
      const malformedCalls = messages
        .flatMap(({ parts }) => parts)
        .filter((part) => part.type === "call" && part.error);
      expect(malformedCalls).toMatchObject([{ arguments: {} }]);
    }
    expect(transcript.judgments[0].value).toBe(8);
  });
});

test.each(["local", "local-responses", "local-messages"])(
  "%s completes an audit at a custom base URL",
  async (provider) => {
    const modelConfig = { name: `${provider}/mock`, baseUrl: mock.url };
    const [run] = await runAuditsWithModel(modelConfig, () => connectMockModel(modelConfig.name, modelConfig));
    expect([run.status, mock.validationErrors]).toEqual(["ok", []]);
    expect(JSON.stringify(run)).not.toContain(mock.url);
  },
);
