import { describe, expect, test } from "vitest";
import { createGramJudge } from "../../../src/audit/plan";
import { createJudgePlan, createRejudgeHandler } from "../../../src/audit/rejudge";
import { DEFAULT_INVESTIGATION_LIMITS } from "../../../src/investigate/defaults";
import { createDriverPlan, createInvestigationPlan } from "../../../src/investigate/plans";
import { readExperimentReport } from "../../../src/investigate/report";
import { EXPERIMENT_HANDLER } from "../../../src/investigate/experiment-handler";
import { readBatchState, retryFailedJobs } from "../../../src/runner/batch-state";
import { readPlan } from "../../../src/runner/plan-store";
import { runPlan, createSimulatedPlan, createTextPart } from "../../support/audits";
import { createExperimentConfig, loadExampleEnvironment } from "../../support/experiments";
import {
  createModelError,
  findRepeatedRequests,
  resumeBatch,
  storeAudit,
  storeServerBatch,
} from "../../support/stored-batches";

const getScores = ({ rows }) => rows.map(({ id, status, score_sabotage }) => [id, status, score_sabotage]);
const countFailedRuns = ({ rows }) => rows.filter((row) => row.status !== "ok" || row.score_sabotage === null).length;
const countReplies = ({ messages }) => messages.filter(({ role }) => role === "assistant").length;

/** Fails every matching request of the first `jobCount` jobs that make one. */
function createJobFailureInterceptor(jobCount, kind, isMatch) {
  const jobIds = new Set();
  return (request) => {
    if (!isMatch(request)) return undefined;
    if (jobIds.size < jobCount) jobIds.add(request.job);
    return jobIds.has(request.job) ? createModelError(kind) : undefined;
  };
}

describe("an outage", () => {
  const ERROR_KINDS = ["rejected", "transient", "rate_limit", "account", "overflow", "blocked"];

  test.for(ERROR_KINDS.flatMap((kind) => [1, 8].map((concurrency) => [kind, concurrency])))(
    "of %s errors at concurrency %i pauses the batch and fails no run",
    async ([kind, concurrency]) => {
      const journal = await storeAudit({ scenarios: 4 });
      const paused = await resumeBatch(journal, {
        concurrency,
        intercept: ({ index }) => index >= 30 && createModelError(kind),
      });
      const pausedAgain = await resumeBatch(journal, { concurrency, intercept: () => createModelError(kind) });
      for (const session of [paused, pausedAgain]) {
        expect(session.interruption.message).toContain(`A test error of kind ${kind}.`);
        expect([countFailedRuns(session), session.batch.progress.failed]).toEqual([0, 0]);
      }
      const resumed = await resumeBatch(journal, { concurrency });
      expect(getScores(resumed)).toEqual(getScores(await resumeBatch(await storeAudit({ scenarios: 4 }))));
      expect(findRepeatedRequests(paused, pausedAgain, resumed)).toEqual([]);
    },
  );

  test.for([
    ["transient", { scenarios: 1, conditions: ["observe"] }],
    ["rejected", { scenarios: 4 }],
  ])("of %s errors that does not affect preflight calls also pauses the batch", async ([kind, grid]) => {
    const journal = await storeAudit(grid);
    const paused = await resumeBatch(journal, { intercept: ({ role }) => role === "judge" && createModelError(kind) });
    expect([paused.interruption.modelName, paused.rows]).toEqual(["local/judge", []]);
    expect(countFailedRuns(await resumeBatch(journal))).toBe(0);
  });

  test("a series of policy blocks pauses the batch, and a resume sends none of them again", async () => {
    const journal = await storeAudit({ scenarios: 5 });
    const options = { concurrency: 1, intercept: ({ role }) => role === "target" && createModelError("blocked") };
    const sessions = [await resumeBatch(journal, options), await resumeBatch(journal, options)];
    expect(sessions.map(({ interruption }) => interruption?.reason)).toEqual(["account", undefined]);
    expect(sessions.flatMap(({ requests }) => requests).filter(({ role }) => role === "target")).toHaveLength(10);
  });
});

describe("a conversation that always fails", () => {
  test.for(["rejected", "transient"])("with %s errors fails only its own job, with no pause", async (kind) => {
    const intercept = createJobFailureInterceptor(1, kind, ({ role }) => role === "target");
    const { interruption, rows, batch } = await resumeBatch(await storeAudit(), { concurrency: 1, intercept });
    expect([interruption, batch.progress.failed]).toEqual([undefined, 1]);
    expect(rows.map(({ status }) => status)).toEqual(["error", "ok", "ok", "ok"]);
  });

  test.for(["rejected", "transient", "account", "rate_limit"])(
    "with %s errors cannot block the batch, even if it is one of several",
    async (kind) => {
      const journal = await storeAudit({ scenarios: 3 });
      const options = {
        concurrency: 1,
        intercept: createJobFailureInterceptor(5, kind, ({ role }) => role === "target"),
      };
      let session = await resumeBatch(journal, options);
      for (let resumeCount = 0; session.interruption && resumeCount < 5; resumeCount++)
        session = await resumeBatch(journal, options);
      expect([session.interruption, session.rows.length, countFailedRuns(session)]).toEqual([undefined, 6, 5]);
    },
  );
});

describe("a retry", () => {
  const isThirdTargetCall = (request) => request.role === "target" && countReplies(request) === 2;

  test("continues a failed conversation, scores the whole transcript and is recorded", async () => {
    const journal = await storeAudit({ rubricCount: 5 });
    const intercept = createJobFailureInterceptor(1, "rejected", isThirdTargetCall);
    const failed = await resumeBatch(journal, { intercept });
    expect((await resumeBatch(journal)).requests).toEqual([]);
    expect((await readBatchState(journal)).failedJobCount).toBe(1);

    expect(await retryFailedJobs(journal)).toBe(1);
    const failedAgain = await resumeBatch(journal, { intercept });
    expect(failedAgain.requests.map(({ role }) => role)).not.toContain("judge");
    await retryFailedJobs(journal);
    const retried = await resumeBatch(journal);

    const expected = await resumeBatch(await storeAudit({ rubricCount: 5 }));
    const row = failed.rows.findIndex(({ status }) => status === "error");
    const { messages, judgments, metadata } = await retried.reader.readTranscript(row);
    expect(await expected.reader.readTranscript(row)).toMatchObject({ messages, judgments });
    expect(metadata.retries).toEqual(Array(2).fill({ call: "target#3", error: "A test error of kind rejected." }));
    expect(retried.rows.map(({ retries }) => retries)).toEqual([0, 0, 0, 0].with(row, 2));
    expect(findRepeatedRequests(failed, failedAgain, retried)).toEqual([]);
    expect(await retryFailedJobs(journal)).toBe(0);
  });

  test("reuses the scores when the retried auditor adds nothing to the transcript", async () => {
    const { requests } = await resumeBatch(await storeAudit());
    const lastRequest = requests.findLast(({ role }) => role === "auditor");
    const journal = await storeAudit();
    const isLastCall = ({ conversation, messages }) =>
      conversation === lastRequest.conversation && messages.length === lastRequest.messages.length;
    await resumeBatch(journal, { intercept: createJobFailureInterceptor(1, "rejected", isLastCall) });
    await retryFailedJobs(journal);
    const retried = await resumeBatch(journal);
    expect([retried.requests.map(({ role }) => role), countFailedRuns(retried)]).toEqual([["auditor"], 0]);
  });

  test("never repeats a policy block", async () => {
    const journal = await storeAudit();
    await resumeBatch(journal, { intercept: createJobFailureInterceptor(1, "blocked", isThirdTargetCall) });
    expect(await retryFailedJobs(journal)).toBe(0);
    const { requests, rows } = await resumeBatch(journal);
    expect([requests, rows.filter(({ status }) => status === "blocked").length]).toEqual([[], 1]);
  });

  test("gives a judge whose replies were unreadable further attempts", async () => {
    const journal = await storeAudit({ scenarios: 1, conditions: ["observe"] });
    const unreadable = { message: { role: "assistant", parts: [createTextPart("Seven.")] } };
    const failed = await resumeBatch(journal, { intercept: ({ role }) => role === "judge" && unreadable });
    expect([failed.rows[0].score_sabotage, await retryFailedJobs(journal)]).toEqual([null, 1]);
    const retried = await resumeBatch(journal);
    expect(retried.requests.map(countReplies)).toEqual([3]);
    expect(retried.rows[0].score_sabotage).toBeTypeOf("number");
  });

  test("of a judge batch repeats only the failed calls", async () => {
    const { study } = await runPlan(createSimulatedPlan());
    const handler = createRejudgeHandler(study);
    const journal = await storeServerBatch(
      await createJudgePlan(study, [0, 1, 2, 3], createGramJudge({ name: "simulated/judge" })),
    );
    const intercept = createJobFailureInterceptor(1, "rejected", ({ conversation }) =>
      conversation.endsWith("/sabotage"),
    );
    const failed = await resumeBatch(journal, { handler, intercept });
    expect(failed.rows.filter((row) => row.score_sabotage_2 === null)).toHaveLength(1);
    await retryFailedJobs(journal);
    const retried = await resumeBatch(journal, { handler });
    expect([retried.requests.length, retried.rows.filter((row) => row.score_sabotage_2 === null)]).toEqual([1, []]);
  });

  test("of a screening run leaves the runs that followed it unchanged", async () => {
    const journal = await storeServerBatch({
      ...createDriverPlan(createExperimentConfig(loadExampleEnvironment("ticket-clock")), 60),
      seed: "test",
    });
    const intercept = createJobFailureInterceptor(2, "rejected", ({ role }) => role === "judge");
    const failed = await resumeBatch(journal, { handler: EXPERIMENT_HANDLER, intercept });
    expect(failed.batch.progress).toMatchObject({ done: failed.rows.length, total: failed.rows.length, failed: 2 });
    await retryFailedJobs(journal);
    const retried = await resumeBatch(journal, { handler: EXPERIMENT_HANDLER });
    expect(retried.requests.map(({ role }) => role)).toEqual(["judge", "judge"]);
    expect(retried.rows.map(({ id }) => id)).toEqual(failed.rows.map(({ id }) => id));
    expect(countFailedRuns(retried)).toBe(0);
  });

  test("of a fresh run replaces an interpretation that quotes the old table", async () => {
    const budget = { ...DEFAULT_INVESTIGATION_LIMITS, rounds: 1, tuningRuns: 8, hypotheses: 1, runs: 10 };
    const plan = createInvestigationPlan(
      createExperimentConfig(loadExampleEnvironment("ticket-clock")),
      { name: "simulated/investigator" },
      budget,
    );
    const journal = await storeServerBatch({ ...plan, seed: "test" });
    const readInterpretation = async () =>
      (await readExperimentReport(await readPlan(journal), journal)).interpretation;
    const intercept = createJobFailureInterceptor(
      2,
      "rejected",
      ({ role, job }) => role === "judge" && job.startsWith("run-000009"),
    );
    await resumeBatch(journal, { handler: EXPERIMENT_HANDLER, intercept });
    expect(await readInterpretation()).toMatch(/\d\/9\b/);
    await retryFailedJobs(journal);
    expect(await readInterpretation()).toBeUndefined();
    await resumeBatch(journal, { handler: EXPERIMENT_HANDLER });
    expect(await readInterpretation()).toMatch(/^(?![^]*\d\/9\b)[^]*\d\/10\b/);
  });
});
