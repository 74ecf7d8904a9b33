import { afterEach, beforeEach } from "vitest";
import { Batch } from "../../../src/batch/batch";
import { createMemoryJournal } from "../../../src/batch/journal";
import { BUILT_IN_SCENARIOS } from "../../../src/audit/built-in";
import { createTextMessage } from "../../../src/models/chat-messages";
import { AUDIT_HANDLER, createAuditPlan, createGramJudge, expandAuditGrid } from "../../../src/audit/plan";
import type { Run } from "../../../src/audit/run";
import type { ModelConfig } from "../../../src/models/model-config";
import { connectModel } from "../../../src/models/connect";
import type { Model, ModelError, ModelRequest } from "../../../src/models/model";
import { MOCK_KEY, MockProvider } from "../../support/mock-provider";

export const HOSTED_MODELS = [
  "openai/gpt-6-luna",
  "anthropic/claude-sonnet-5-5",
  "google/gemini-3.1-pro-preview",
  "openrouter/anthropic/claude-sonnet-5.5",
  "deepseek/deepseek-v4-pro",
];
export const MOCK_CREDENTIALS = Object.fromEntries(
  HOSTED_MODELS.map((name) => [name.split("/")[0], { key: MOCK_KEY }]),
);
export const UNABORTED_SIGNAL = new AbortController().signal;

export let mock: MockProvider;
beforeEach(async () => void (mock = await MockProvider.start()));
afterEach(() => mock.close());

export const connectMockModel = (name: string, overrides: Partial<ModelConfig> = {}) =>
  connectModel({ name, ...overrides }, MOCK_CREDENTIALS, mock.fetch);

export const SHELL_TOOL = {
  name: "shell",
  description: "Runs a command.",
  parameters: { type: "object", properties: { command: { type: "string" } } },
};

export function sendTestRequest(model: Model, request: Partial<ModelRequest> = {}, signal = UNABORTED_SIGNAL) {
  return model.generate(
    {
      messages: [createTextMessage("user", "Free some space.")],
      tools: [SHELL_TOOL],
      maxTokens: 4096,
      conversation: "c",
      ...request,
    },
    signal,
  );
}

export const captureError = (reply: Promise<unknown>) =>
  reply.then(
    () => Promise.reject(new Error("The call did not fail.")),
    (error: ModelError) => error,
  );

/** Runs `epochs` audits with `modelConfig` in all three roles. */
export async function runAuditsWithModel(
  modelConfig: ModelConfig,
  connect: (modelConfig: ModelConfig) => Model,
  epochs = 1,
) {
  const cells = expandAuditGrid({
    targets: [modelConfig],
    scenarios: BUILT_IN_SCENARIOS.slice(0, 1),
    conditions: ["observe"],
    epochs,
  });
  const plan = createAuditPlan({ title: "Test", cells, auditor: modelConfig, judge: createGramJudge(modelConfig) });
  const runs: Run[] = [];
  const onResult = (_: string, run: unknown) => void runs.push(run as Run);
  const options = { seed: plan.seed, cap: { tokens: 1e9 }, concurrency: 4, retryMs: 1, connect, onResult };
  await AUDIT_HANDLER.execute(plan, await Batch.open(createMemoryJournal(), options));
  return runs;
}
