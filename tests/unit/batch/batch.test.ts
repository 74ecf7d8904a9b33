import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { randomLcg } from "d3-random";
import { expect, onTestFinished, test } from "vitest";
import { AdaptiveConcurrencyLimiter } from "../../../src/batch/concurrency-limiter";
import { createTextMessage } from "../../../src/models/chat-messages";
import { AUDIT_HANDLER } from "../../../src/audit/plan";
import { openJournal } from "../../../src/cli/node/journal-file";
import { ModelError } from "../../../src/models/model";
import { getModelPrice, computeWorstCaseTokens } from "../../../src/models/prices";
import {
  openTestBatch,
  createModelReply,
  runPlan,
  createScriptedModel,
  createSimulatedPlan,
  createTextPart,
} from "../../support/audits";

const MODEL_NAME = "simulated/magpie";
const request = { messages: [createTextMessage("user", "Hello.")], tools: [], maxTokens: 1000 };
const createJobs = (jobCount, name = MODEL_NAME) =>
  Array.from({ length: jobCount }, (_, i) => ({
    id: `job${i}`,
    async work(client) {
      const outcome = await client.generate("target", { name }, request);
      return outcome instanceof ModelError ? outcome.kind : "replied";
    },
  }));
const resolveAfterDelay = (value) => new Promise((resolve) => setTimeout(resolve, 2, value));

test.each(["dollars", "tokens"])(
  "a spending limit in %s holds when every call in flight has worst-case usage",
  async (unit) => {
    const name = "openai/gpt-5.4-mini";
    const usage = { ...createModelReply([]).usage, ...computeWorstCaseTokens(request) };
    const cost = (await getModelPrice({ name })).cost(usage);
    const usagePerCall = unit === "dollars" ? cost : usage.input + usage.output;
    const models = { [name]: () => resolveAfterDelay(createModelReply([createTextPart("Hi.")], { usage, cost })) };
    const first = await openTestBatch({ models, concurrency: 32, cap: { [unit]: usagePerCall * 10.5 } });
    await expect(first.batch.run(createJobs(40, name))).rejects.toMatchObject({ reason: "cap" });
    expect(first.requests).toHaveLength(10);

    // The spending limit is cumulative across resumes.
    const second = await openTestBatch({
      models,
      journal: first.journal,
      concurrency: 32,
      cap: { [unit]: usagePerCall * 15.5 },
    });
    await expect(second.batch.run(createJobs(40, name))).rejects.toMatchObject({ reason: "cap" });
    expect([second.requests.length, second.batch.progress.done]).toEqual([5, 15]);
  },
);

test("a hosted model is never called without an enforceable spending limit", async () => {
  for (const [name, cap] of [
    ["openai/gpt-5.4-mini", {}],
    ["openai/unheard-of", { dollars: 5 }],
  ]) {
    const { batch, requests } = await openTestBatch({ cap });
    await expect(batch.run(createJobs(2, name))).rejects.toMatchObject({ reason: "cap" });
    expect(requests).toEqual([]);
  }
});

test("calls aborted in flight count against the spending limit, after a resume too", async () => {
  const waitForAbort = (_, signal) =>
    new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  const { batch, journal, requests } = await openTestBatch({
    models: { [MODEL_NAME]: waitForAbort },
    cap: { tokens: 1e6 },
  });
  const running = batch.run(createJobs(9));
  await expect.poll(() => requests.length).toBe(4);
  batch.stop();
  await expect(running).rejects.toMatchObject({ reason: "stopped" });
  const { input, output } = computeWorstCaseTokens(request);
  expect(batch.progress.spent.unconfirmedUsage.tokens).toBe(4 * (input + output));
  expect((await openTestBatch({ journal })).batch.progress.spent).toEqual(batch.progress.spent);
});

test("a pause stores the calls in flight and starts no others", async () => {
  const models = { [MODEL_NAME]: () => resolveAfterDelay(createModelReply([])).finally(() => batch.pause()) };
  const { batch, requests } = await openTestBatch({ models });
  await expect(batch.run(createJobs(9))).rejects.toMatchObject({ reason: "paused" });
  expect([requests.length, batch.progress.done]).toEqual([4, 4]);
});

test.each([
  ["account", "account"],
  ["transient", "unreachable"],
  ["rate_limit", "unreachable"],
  ["rejected", "account"],
])("a provider that always returns %s errors pauses the batch", async (kind, reason) => {
  const { batch, journal } = await openTestBatch({
    models: { [MODEL_NAME]: createScriptedModel(new ModelError(kind, "No.")) },
    retryMs: 0,
  });
  await expect(batch.run(createJobs(20))).rejects.toMatchObject({ reason, message: `${MODEL_NAME}: No.` });
  const resumed = await openTestBatch({
    journal,
    models: { [MODEL_NAME]: createScriptedModel([createTextPart("Hi.")]) },
  });
  const results = await resumed.batch.results(createJobs(20));
  expect(results.filter((result) => result !== "replied")).toEqual([]);
});

test("a request that always fails does not affect other jobs", async () => {
  const generateReply = async ({ conversation }) => {
    if (conversation.includes("job3/")) throw new ModelError("transient", "Broke.");
    return createModelReply([]);
  };
  const { batch } = await openTestBatch({ models: { [MODEL_NAME]: generateReply } });
  expect((await batch.results(createJobs(6))).join()).toBe("replied,replied,replied,transient,replied,replied");
});

test("a burst of rate limits halves the concurrency limit once, and successes restore it", async () => {
  const limiter = new AdaptiveConcurrencyLimiter(16);
  const runBurst = (jobCount, isRateLimited) =>
    Promise.all(Array.from({ length: jobCount }, () => limiter.run(() => resolveAfterDelay(isRateLimited), Boolean)));
  await runBurst(16, true);
  expect(limiter.concurrency).toBe(8);
  await runBurst(120, false);
  expect(limiter.concurrency).toBe(16);
});

test("a batch killed at 50 random writes loses no stored reply and counts none twice", async () => {
  const directory = mkdtempSync(join(tmpdir(), "gramscope-test-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const path = join(directory, "journal");
  const plan = createSimulatedPlan({ scenarios: 17 });
  const cap = { tokens: 1e9 };
  const random = randomLcg(0.3);
  const getRequestKey = ({ conversation, messages }) => `${conversation} ${messages.length}`;
  const storedKeys = new Set();

  for (let killCount = 0; killCount < 50; killCount++) {
    const file = await openJournal(path);
    let [remainingWrites, resolveKilled] = [Math.floor(random() * 30), undefined];
    const killed = new Promise((resolve) => (resolveKilled = resolve));
    const append = async (key, record) => {
      if (remainingWrites-- > 0) return file.append(key, record);
      // Simulates a kill: the write is partial, and the append never resolves.
      const line = `${JSON.stringify(key)}\t${JSON.stringify(record)}`;
      if (remainingWrites === -1) appendFileSync(path, line.slice(0, random() * (line.length + 1)));
      resolveKilled("killed");
      await new Promise(() => {});
    };
    const previouslyStoredKeys = new Set(storedKeys);
    const onReply = (job, conversation, messages) =>
      storedKeys.add(`seed/${job}/${conversation} ${messages.length - 1}`);
    const { batch, requests } = await openTestBatch({ journal: { ...file, append }, cap, onReply });
    expect(await Promise.race([killed, AUDIT_HANDLER.execute(plan, batch)])).toBe("killed");
    expect(requests.map(getRequestKey).filter((name) => previouslyStoredKeys.has(name))).toEqual([]);
  }

  const resumed = await runPlan(plan, { journal: await openJournal(path), cap });
  const uninterrupted = await runPlan(plan);
  expect(storedKeys.size).toBeGreaterThan(200);
  expect(uninterrupted.requests.map(getRequestKey)).toEqual(expect.arrayContaining([...storedKeys]));
  expect(resumed.requests.map(getRequestKey).filter((name) => storedKeys.has(name))).toEqual([]);
  expect({ ...resumed.batch.progress.spent, unconfirmedUsage: 0 }).toEqual({
    ...uninterrupted.batch.progress.spent,
    unconfirmedUsage: 0,
  });
  expect(resumed.study.hash).toBe(uninterrupted.study.hash);
});
