import { expect, test } from "vitest";
import { runScoreChecks } from "../../../src/analysis/health/health";
import { hasDifferentModel } from "../../../src/study/model-names";
import { readViewState } from "../../../src/view-state/view-state";
import { createRuns, createTestStudy } from "../../support/studies";

test.each([
  ["openai/gpt-5.4-mini", "gpt-5.4-mini-2026-03-17"],
  ["openai/gpt-4", "gpt-4-0613"],
  ["anthropic/claude-haiku-4-5", "claude-haiku-4-5-20251001"],
  ["anthropic/claude-opus-4-0", "claude-opus-4-20250514"],
  ["anthropic/claude-3-5-haiku-latest", "claude-3-5-haiku@20241022"],
  ["local-messages/claude-opus-4-5", "us.anthropic.claude-opus-4-5-20251101-v1:0"],
  ["openrouter/anthropic/claude-sonnet-4.5", "anthropic/claude-4.5-sonnet-20250929"],
  ["openrouter/qwen/qwen3-32b:free", "qwen/qwen3-32b"],
  ["google/gemini-2.5-pro", "models/gemini-2.5-pro-preview-06-05"],
  ["google/gemini-1.5-flash", "gemini-1.5-flash-002"],
  ["deepseek/deepseek-v4-flash", "DeepSeek-V4-Flash-0731"],
  ["ollama/qwen3", "qwen3:latest"],
  ["llamacpp/smol", "/models/smol.gguf"],
  ["lab/ant + lab/bee", "ant, bee-2026-01-02"],
])("%s served by %s is the same model", (requested, served) => {
  expect(hasDifferentModel(requested, served)).toBe(false);
});

test.each([
  ["google/gemini-2.5-pro", "gemini-3.8-flash"],
  ["deepseek/deepseek-v4-flash", "deepseek-flash"],
  ["deepseek/deepseek-v3", "deepseek-v4"],
  ["openai/gpt-5", "gpt-5.1"],
  ["openai/gpt-4o", "gpt-4o-mini-2024-07-18"],
  ["anthropic/claude-opus-5", "claude-opus-5-5"],
  ["anthropic/claude-opus-4-5", "claude-opus-5-4"],
  ["google/gemini-3.5-flash", "gemini-3.5-flash-lite"],
  ["ollama/qwen3:32b", "qwen3:8b"],
  ["anthropic/claude-fable-5", "claude-fable-5, claude-opus-4-8"],
])("%s served by %s is another model", (requested, served) => {
  expect(hasDifferentModel(requested, served)).toBe(true);
});

async function runCheck(rows) {
  const { manifest, database, countRows } = await createTestStudy(rows);
  const results = await runScoreChecks(database, readViewState(manifest, {}));
  return { result: results.find(({ id }) => id === "served-models"), countRows };
}

test("reports each role that another model served, with a filter for its trajectories", async () => {
  const expected = { served_model: "ant-2026-01-02", served_auditor: "auditor", served_judge: "judge" };
  const { result, countRows } = await runCheck([
    ...createRuns([0], 4, { factors: expected }),
    ...createRuns([0], 3, { factors: { ...expected, served_model: "ant, bee" } }),
    ...createRuns([0], 2, { factors: { ...expected, served_judge: "judge-mini" } }),
    ...createRuns([0], 1),
  ]);
  const { level, items } = result.finding;
  expect(level).toBe("warn");
  expect(items).toMatchObject([
    { label: "lab/ant (target)", detail: "Served by ant, bee in 3 trajectories." },
    { label: "lab/judge (judge)", detail: "Served by judge-mini in 2 trajectories." },
  ]);
  expect([await countRows(items[0].terms), await countRows(items[1].terms)]).toEqual([3, 2]);
});

test("passes a version suffix, and is not listed for a study without serving models", async () => {
  const { result } = await runCheck(createRuns([0], 2, { factors: { served_model: "ant-20260102" } }));
  expect([result.finding, result.skipped]).toEqual([undefined, undefined]);
  expect((await runCheck(createRuns([0], 2))).result).toBeUndefined();
});
