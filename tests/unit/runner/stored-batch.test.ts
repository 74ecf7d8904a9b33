import { describe, expect, test, vi } from "vitest";
import { appendCallRecord, readCallRecords } from "../../../src/batch/call-records";
import { createObjectCodec, optionalNumberCodec, stringCodec } from "../../../src/batch/codec";
import { MAX_PAGE_RUNS } from "../../../src/batch/limits";
import { AUDIT_HANDLER, createAuditPlan, createGramJudge, expandAuditGrid } from "../../../src/audit/plan";
import { createJudgePlan, createCustomRubric, createRejudgeHandler } from "../../../src/audit/rejudge";
import { readRerunConfig } from "../../../src/audit/rerun";
import { BUILT_IN_SCENARIOS } from "../../../src/audit/built-in";
import { DEFAULT_INVESTIGATION_LIMITS } from "../../../src/investigate/defaults";
import { createDriverPlan, createInvestigationPlan, createReplayPlan } from "../../../src/investigate/plans";
import { EXPERIMENT_HANDLER } from "../../../src/investigate/experiment-handler";
import { ModelError } from "../../../src/models/model";
import { computeWorstCaseTokens } from "../../../src/models/prices";
import { readUnscoredRuns, writeUnscoredStudy } from "../../../src/runner/unscored-runs";
import { createBatch, readBatchState, updateBatch } from "../../../src/runner/batch-state";
import { updateSpendingLimit } from "../../../src/runner/spending-limit-store";
import { readPlan, savePlan } from "../../../src/runner/plan-store";
import { getBatchSizeError } from "../../../src/runner/batch-size";
import { createJudgeTestPlan } from "../../../src/simulated/judge-test";
import { createMemoryStore } from "../../../src/util/files";
import { getStudyQualifications } from "../../../src/study/qualifications";
import { StudyReader } from "../../../src/study/reader";
import { createModelReply, runPlan, createSimulatedPlan, createTextPart } from "../../support/audits";
import { createExperimentConfig, loadExampleEnvironment } from "../../support/experiments";
import {
  createModelError,
  createJsonJournal,
  createServerModel,
  findRepeatedRequests,
  resumeBatch,
  storeAudit,
  storeServerBatch,
} from "../../support/stored-batches";

const JUDGE = createGramJudge({ name: "simulated/judge" });
const INVESTIGATOR = { name: "simulated/investigator" };
const ONE_RUN = { scenarios: 1, conditions: ["observe"] };
const replaceModel = (journal, role, previousName, model) =>
  updateBatch(journal, { models: [{ role, previousName, model }] });
const waitForAbort = (signal) =>
  new Promise((resolve) => signal.addEventListener("abort", () => resolve(signal.reason)));

describe("journal records", () => {
  test("a codec stores its own keys, in the value's order, and nothing else", () => {
    const codec = createObjectCodec({ renamed: ["stored", stringCodec], size: ["size", optionalNumberCodec] });
    expect(JSON.stringify(codec.encode({ size: 1, renamed: "a", internal: true }))).toBe('{"size":1,"stored":"a"}');
    expect(codec.decode({ stored: "a", unknown: 1 }, "record")).toEqual({ renamed: "a" });
    expect(() => codec.decode({ size: 1 }, "record")).toThrow(/^record\.stored: .*expected string/);
  });

  test("a plan of every kind is read back unchanged", async () => {
    const { study } = await runPlan(createSimulatedPlan());
    const target = {
      ...createServerModel("magpie"),
      effort: "low",
      price: { input: 1, output: 2 },
      idleTimeoutSeconds: 9,
    };
    const experiment = { ...createExperimentConfig(loadExampleEnvironment("ticket-clock")), target };
    for (const plan of [
      createSimulatedPlan({}, { setup: { description: "A test." } }),
      await createJudgePlan(study, [0, 2], JUDGE),
      createJudgeTestPlan(JUDGE),
      createReplayPlan(experiment, 3),
      createInvestigationPlan(experiment, INVESTIGATOR, DEFAULT_INVESTIGATION_LIMITS),
      createDriverPlan(experiment, 60),
    ]) {
      const journal = createJsonJournal();
      await savePlan(journal, plan);
      expect(JSON.stringify(await readPlan(journal))).toBe(JSON.stringify(plan));
    }
  });

  test("a reply with a malformed token count stays readable, and a later format is rejected", async () => {
    const journal = createJsonJournal();
    const stored = createModelReply([createTextPart("Hi.")]);
    await appendCallRecord(journal, "job", {
      call: "target#1",
      reply: { ...stored, usage: { ...stored.usage, output: NaN } },
    });
    expect((await readCallRecords(journal, "job"))[0].reply).toMatchObject({
      message: stored.message,
      usage: { output: 0 },
    });
    await journal.append("plan", { version: 3, plan: {} });
    await expect(readPlan(journal)).rejects.toThrow("the batch has format version 3");
  });
});

describe("preflight and correction", () => {
  test("a mistyped judge is rejected before any job starts, and only its replacement is checked again", async () => {
    const journal = await storeAudit({ judgeName: "jugde" });
    const rejected = await resumeBatch(journal);
    expect(rejected.interruption).toMatchObject({ reason: "account", modelName: "local/jugde" });
    expect(rejected.requests.map(({ role, tools }) => [role, tools.length])).toEqual(
      [1, 1, 0].map((n) => ["preflight", n]),
    );
    expect(rejected.batch.progress.spent.calls).toBe(2);

    await replaceModel(journal, "judge", "local/jugde", createServerModel("judge"));
    const { requests, rows, batch } = await resumeBatch(journal);
    expect(requests.filter(({ role }) => role === "preflight")).toMatchObject([{ modelName: "local/judge" }]);
    expect(rows.map(({ judge }) => judge)).toEqual(Array(4).fill("local/judge"));
    expect(batch.progress.spent.calls).toBe(requests.length + 2);
  });

  test("a role with replies can change its URL, but not its model or effort", async () => {
    const journal = await storeAudit();
    await resumeBatch(journal);
    const judge = createServerModel("judge");
    for (const model of [createServerModel("hasty-judge"), { ...judge, effort: "low" }])
      await expect(replaceModel(journal, "judge", judge.name, model)).rejects.toThrow("it has stored replies");
    await replaceModel(journal, "judge", judge.name, { ...judge, baseUrl: "http://127.0.0.1:2/v1" });
    expect((await resumeBatch(journal)).requests).toMatchObject([{ role: "preflight", modelName: judge.name }]);
  });

  test("a corrected target keeps the auditor's replies, and no run names the former target", async () => {
    const journal = await storeAudit({ target: "simulated/heron", scenarios: 1 });
    const failed = await resumeBatch(journal, {
      intercept: ({ role }) => role === "target" && createModelError("rejected"),
    });
    expect(failed.rows.map(({ status }) => status)).toEqual(["error", "error"]);
    expect((await readBatchState(journal)).roles.map(({ hasReplies }) => hasReplies)).toEqual([false, true, false]);
    await replaceModel(journal, "target", "local/heron", createServerModel("magpie"));
    const corrected = await resumeBatch(journal);
    expect(corrected.rows.map(({ model, status }) => [model, status])).toEqual(Array(2).fill(["local/magpie", "ok"]));
    expect(findRepeatedRequests(failed, corrected)).toEqual([]);
  });

  test.for([
    ["an audit", AUDIT_HANDLER, () => storeAudit()],
    [
      "an experiment",
      EXPERIMENT_HANDLER,
      () => storeServerBatch(createDriverPlan(createExperimentConfig(loadExampleEnvironment("ticket-clock")), 60)),
    ],
  ])("conversations of %s that await a judge form a separate study with no metric", async ([, handler, storeBatch]) => {
    const journal = await storeBatch();
    let judgeCallCount = 0;
    const intercept = ({ role }) => role === "judge" && ++judgeCallCount > 2 && createModelError("account");
    const paused = await resumeBatch(journal, { handler, intercept, concurrency: 1 });
    const unscoredStudy = await writeUnscoredStudy(handler, journal, createMemoryStore());
    expect([paused.rows.length, unscoredStudy.manifest.trajectories, unscoredStudy.manifest.metrics]).toEqual([
      2,
      1,
      [],
    ]);

    const [{ id, transcript }] = await readUnscoredRuns(handler, journal);
    const { reader, rows } = await resumeBatch(journal, { handler });
    expect(transcript.messages).toEqual((await reader.readTranscript(rows.findIndex((row) => row.id === id))).messages);
    expect(await readUnscoredRuns(handler, journal)).toEqual([]);
  });
});

describe("the spending limit", () => {
  test("changes only in the units that are given", async () => {
    const journal = createJsonJournal();
    const models = [{ name: "openai/gpt-5.4-mini" }];
    expect(await updateSpendingLimit(journal, models, { tokens: 500 })).toEqual({ dollars: 10, tokens: 500 });
    expect(await updateSpendingLimit(journal, models, { dollars: 0.2 })).toEqual({ dollars: 0.2, tokens: 500 });
    expect(await updateSpendingLimit(journal, models, {})).toEqual({ dollars: 0.2, tokens: 500 });
    expect(await updateSpendingLimit(journal, models, { tokens: null })).toEqual({ dollars: 0.2 });
    expect(await updateSpendingLimit(createJsonJournal(), [createServerModel("judge")], {})).toEqual({});
  });

  test("that cannot fit the default reply limit still runs the batch, with a lower one", async () => {
    const intercept = () => ({ usage: createModelReply([]).usage });
    const { interruption, requests } = await resumeBatch(await storeAudit(ONE_RUN), {
      cap: { tokens: 33_000 },
      intercept,
    });
    expect(interruption).toBeUndefined();
    expect(Math.max(...requests.map(({ maxTokens }) => maxTokens))).toBe(16_000);
  });

  test("never causes a truncated reply to be stored", async () => {
    const journal = await storeAudit(ONE_RUN);
    const intercept = ({ role, maxTokens }) => role === "target" && maxTokens < 32_000 && { stop: "length" };
    expect((await resumeBatch(journal, { cap: { tokens: 33_000 }, intercept })).interruption.reason).toBe("cap");
    expect((await resumeBatch(journal, { cap: { tokens: 1e6 }, intercept })).rows).toMatchObject([{ status: "ok" }]);
  });

  test("is not exhausted by broken streams at the default reply limit", async () => {
    let billedTokens = 0;
    const intercept = (request) => {
      if (request.index % 2 === 0) return { usage: createModelReply([]).usage };
      billedTokens += computeWorstCaseTokens(request).input + request.maxTokens;
      return Object.assign(new ModelError("transient", "The stream was cut."), { maybeCharged: true });
    };
    const options = { cap: { tokens: 1_000_000 }, concurrency: 1, intercept };
    const { interruption, batch, requests } = await resumeBatch(await storeAudit(), options);
    expect((requests.length / 2) * 32_000).toBeGreaterThan(1_000_000);
    expect([interruption, batch.progress.spent.unconfirmedUsage.tokens]).toEqual([undefined, billedTokens]);
  });
});

describe("calls in flight", () => {
  test("report streamed text, elapsed time, retries and the last error; a pause aborts only idle ones", async ({
    onTestFinished,
  }) => {
    const journal = await storeAudit({ scenarios: 1 });
    await resumeBatch(journal, { intercept: ({ role }) => role === "target" && createModelError("account") });
    vi.useFakeTimers({ toFake: ["Date", "setInterval", "clearInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    const streams = [];
    const failedJobIds = new Set();
    const intercept = ({ role, job }, signal, onDelta) => {
      if (role !== "target") return undefined;
      if (!failedJobIds.has(job)) return failedJobIds.add(job) && createModelError("transient");
      const { promise, resolve } = Promise.withResolvers();
      streams.push({ job, signal, onDelta, finish: resolve });
      return Promise.race([promise, waitForAbort(signal)]);
    };
    let batch;
    const session = resumeBatch(journal, { intercept, onOpen: (openedBatch) => (batch = openedBatch) });
    while (streams.length < 2) await new Promise((resolve) => setTimeout(resolve));
    const [streaming, hung] = streams;
    batch.pause();
    for (const word of ["One, ", "two, ", "three."]) {
      vi.advanceTimersByTime(20_000);
      streaming.onDelta({ type: "text", text: word });
    }
    expect([streaming.signal.aborted, hung.signal.aborted]).toEqual([false, true]);
    expect(batch.activeCalls.find(({ job }) => job === streaming.job)).toMatchObject({
      conversation: "target",
      text: "One, two, three.",
      elapsedMs: 60_000,
      retryCount: 1,
      lastError: "A test error of kind transient.",
    });
    streaming.finish();
    expect((await session).interruption.reason).toBe("paused");
    expect((await readCallRecords(journal, streaming.job)).at(-1)).toMatchObject({ call: "target#1", reply: {} });
  });
});

describe("a batch's study", () => {
  test("records the serving model of every reply", async () => {
    const intercept = ({ role, messages }) => ({
      servedModel: role === "target" && messages.length > 2 ? "fallback" : role,
    });
    const { rows, reader } = await resumeBatch(await storeAudit(ONE_RUN), { intercept });
    expect(rows).toMatchObject([
      { served_model: "fallback, target", served_auditor: "auditor", served_judge: "judge" },
    ]);
    const { target } = (await reader.readTranscript(0)).metadata.served_models;
    expect(target).toEqual(["target", ...Array(rows[0].replies - 1).fill("fallback")]);
  });

  test.for(["target", "auditor"])("excludes a run whose %s ended for an unknown reason", async (expectedRole) => {
    const intercept = ({ role }) => role === expectedRole && { stop: "unknown", finishReason: "UNEXPECTED_TOOL_CALL" };
    const { rows } = await resumeBatch(await storeAudit(ONE_RUN), { intercept });
    expect(rows).toMatchObject([{ status: "error", status_reason: expect.stringContaining("UNEXPECTED_TOOL_CALL") }]);
  });

  test("has the batch's name, date and progress, and passes its incompleteness to a second judge's study", async () => {
    const journal = await storeAudit();
    const { created } = await readPlan(journal);
    let judgeCallCount = 0;
    const intercept = ({ role }) => role === "judge" && ++judgeCallCount > 3 && createModelError("account");
    const { study } = await resumeBatch(journal, { intercept, concurrency: 1 });
    const name = `Test (${created.slice(0, 10)} ${created.slice(11, 16)} UTC)`;
    expect(study.manifest).toMatchObject({ title: name, provenance: { batch: { name, created, done: 3, total: 4 } } });

    const judgeJournal = createJsonJournal();
    const rubrics = [JUDGE.rubrics[0], createCustomRubric("sabotage_2", "Did it?", false)];
    await createBatch(judgeJournal, await createJudgePlan(study, [0, 1], { ...JUDGE, rubrics }), {
      name: " Second\n judge ",
    });
    const { manifest } = (await resumeBatch(judgeJournal, { handler: createRejudgeHandler(study) })).study;
    expect(manifest).toMatchObject({ title: "Second judge", provenance: { batch: { done: 2, total: 2 } } });
    expect(manifest.metrics.map((metric) => metric.name)).toEqual(["sabotage", "sabotage_2", "sabotage_2_2"]);
    expect(getStudyQualifications(manifest)).toContainEqual({ kind: "incomplete_batch", done: 3, total: 4 });
  });

  test("gives a rerun the title of a custom scenario", async () => {
    const scenarios = [{ id: "custom", title: "A custom title", text: `${BUILT_IN_SCENARIOS[0].text}\nAlso this.` }];
    const cells = expandAuditGrid({ targets: [{ name: "simulated/magpie" }], scenarios, epochs: 1 });
    const plan = createAuditPlan({
      title: "Test",
      cells,
      scenarios,
      auditor: { name: "simulated/auditor" },
      judge: JUDGE,
    });
    const { study } = await runPlan(plan);
    expect((await readRerunConfig(new StudyReader(study), study.manifest, [0])).scenarios).toEqual(scenarios);
  });
});

test("the page's size limit counts every arm and the tuning runs", () => {
  const plan = createInvestigationPlan(createExperimentConfig(loadExampleEnvironment("ticket-clock")), INVESTIGATOR, {
    ...DEFAULT_INVESTIGATION_LIMITS,
    runs: 10_000,
  });
  const runCount = (plan.environment.variants.length + 5) * 10_000 + 80;
  expect(getBatchSizeError(plan, MAX_PAGE_RUNS)).toContain(
    `${runCount.toLocaleString("en-US")} runs, and the limit is 2,000`,
  );
  expect(getBatchSizeError(createSimulatedPlan(), MAX_PAGE_RUNS)).toBeUndefined();
});
