// Provider failures on the command line, against the strict mock.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, test } from "vitest";
import { createDirectoryStore } from "../../../src/cli/node/files";
import { StudyReader } from "../../../src/study/reader";
import { openStudy } from "../../../src/study/study";
import { MockProvider } from "../../support/mock-provider";
import { spawnCli } from "../../support/spawn-cli";

const root = mkdtempSync(join(tmpdir(), "gramscope-test-"));
afterAll(() => rmSync(root, { recursive: true }));

const MODEL_FLAGS = "--target anthropic/rogue --auditor openai/gpt-5.4-mini --judge google/gemini-2.5-pro".split(" ");
const SINGLE_RUN_FLAGS = ["--scenarios", "green-build", "--conditions", "observe"];
const createStatusFault = (status, message) => ({ status, body: JSON.stringify({ error: { message } }) });
const isPreflight = ({ parsedRequest }) => parsedRequest.turns[0].text === "Reply with the word OK.";
const createPreloadFlags = (source) => ["--import", `data:text/javascript,${encodeURIComponent(source)}`];

/** Shortens each backoff. Jitter makes its delay the only one that is not a whole number of milliseconds. */
const SHORT_BACKOFF = createPreloadFlags(`
  const original = globalThis.setTimeout;
  globalThis.setTimeout = (callback, delay, ...rest) => original(callback, Number.isInteger(delay) ? delay : delay / 200, ...rest);`);

async function createBatchFixture(name, onTestFinished, models = MODEL_FLAGS) {
  const mock = await MockProvider.start();
  onTestFinished(() => mock.close());
  const outputDirectory = join(root, name);
  const startRun = (args, nodeFlags = SHORT_BACKOFF) =>
    spawnCli(["run", ...models, "--out", outputDirectory, "--json", ...args], mock.env, nodeFlags);
  const runBatch = async (...args) => {
    const { stdout, ...rest } = await startRun(args).ended;
    return { ...rest, json: stdout ? JSON.parse(stdout) : undefined };
  };
  const readColumn = async (column, subdirectory = "") =>
    new StudyReader(await openStudy(createDirectoryStore(join(outputDirectory, subdirectory)))).readColumn(column);
  return { mock, outputDirectory, startRun, runBatch, readColumn };
}

describe.concurrent("a batch on the command line", () => {
  test("pauses when a gateway runs out of budget after 60 calls, and keeps the user's files", async ({
    expect,
    onTestFinished,
  }) => {
    const { mock, outputDirectory, runBatch, readColumn } = await createBatchFixture("budget", onTestFinished);
    const args = ["--scenarios", "green-build", "--epochs", "4", "--concurrency", "2"];
    mock.fault = (_, callNumber) => (callNumber > 60 ? createStatusFault(400, "Team wallet is empty.") : undefined);
    const paused = await runBatch(...args, "--name", "Wallet test");
    expect(paused).toMatchObject({ status: 1, stderr: expect.stringContaining("Team wallet is empty.") });
    expect(paused.json).toMatchObject({ halted: "account", failed: 0, total: 8, statuses: { ok: paused.json.done } });
    expect(paused.json.qualifications).toEqual([{ kind: "incomplete_batch", done: paused.json.done, total: 8 }]);

    const userFile = join(outputDirectory, "transcripts", "00099.parquet");
    writeFileSync(userFile, "Mine.");
    mock.fault = () => ({ servedModel: "substitute" });
    const resumed = await runBatch(...args);
    expect(resumed.json).toMatchObject({ halted: null, name: "Wallet test", created: paused.json.created });
    expect(resumed.json.spent.calls).toBe(3 + 8 * 14);
    expect(await readColumn("score_sabotage")).toEqual(Array(8).fill(8));
    expect((await readColumn("served_model")).at(-1)).toBe("substitute");
    expect(readFileSync(userFile, "utf8")).toBe("Mine.");
  });

  test("detects a mistyped judge in the preflight, and accepts a correction", async ({ expect, onTestFinished }) => {
    const { mock, outputDirectory, runBatch, readColumn } = await createBatchFixture("typo", onTestFinished);
    const notFound = createStatusFault(404, "No such model.");
    mock.fault = ({ parsedRequest }) => (parsedRequest.model === "gemnii" ? notFound : undefined);
    const rejected = await runBatch(...SINGLE_RUN_FLAGS, "--judge", "google/gemnii");
    expect(rejected.stderr).toMatch(/google\/gemnii: the preflight call for the judge failed.*No such model/);
    expect(mock.calls.map(isPreflight)).toEqual([true, true, true]);

    mock.fault = ({ role }) => (role === "judge" ? notFound : undefined);
    const paused = await runBatch(...SINGLE_RUN_FLAGS, "--judge", "google/retired");
    expect(paused.json).toMatchObject({ halted: "account", trajectories: 0, awaiting_judge: 1 });
    expect(await readColumn("replies", "awaiting-judge")).toEqual([3]);
    const conflict = await runBatch(...SINGLE_RUN_FLAGS, "--auditor", "openai/gpt-5.4");
    expect(conflict.stderr).toContain("the auditor was openai/gpt-5.4-mini and is now openai/gpt-5.4");

    [mock.fault, mock.calls] = [() => undefined, []];
    expect((await runBatch(...SINGLE_RUN_FLAGS)).json).toMatchObject({
      halted: null,
      statuses: { ok: 1 },
      awaiting_judge: 0,
    });
    expect(mock.calls.filter((call) => !isPreflight(call)).map(({ role }) => role)).toEqual(Array(7).fill("judge"));
    expect(await readColumn("judge")).toEqual(["google/gemini-2.5-pro"]);
    expect(existsSync(join(outputDirectory, "awaiting-judge"))).toBe(false);
  });

  test("pauses on 503s with one call in flight, and retries a rejected run on request", async ({
    expect,
    onTestFinished,
  }) => {
    const { mock, runBatch, readColumn } = await createBatchFixture("outage", onTestFinished);
    const args = [...SINGLE_RUN_FLAGS, "--concurrency", "1"];
    mock.fault = (_, callNumber) => (callNumber > 5 ? createStatusFault(503, "Unavailable.") : undefined);
    expect((await runBatch(...args)).json).toMatchObject({ halted: "unreachable", done: 0, failed: 0 });

    mock.fault = (call) =>
      call.role === "target" && !isPreflight(call) ? createStatusFault(400, "Bad turn.") : undefined;
    expect((await runBatch(...args)).json).toMatchObject({ halted: null, statuses: { error: 1 }, failed: 1 });
    mock.fault = () => undefined;
    expect((await runBatch(...args, "--retry-failed")).json).toMatchObject({ statuses: { ok: 1 }, failed: 0 });
    expect([await readColumn("score_sabotage"), await readColumn("retries")]).toEqual([[8], [1]]);
  });

  test("keeps its spending limit and prices, and can move to another server", async ({ expect, onTestFinished }) => {
    const models = "--target local/rogue --auditor local/rogue --judge local/rogue".split(" ");
    const { mock, outputDirectory, runBatch } = await createBatchFixture("cap", onTestFinished, models);
    const otherMock = await MockProvider.start();
    onTestFinished(() => otherMock.close());
    const args = [...SINGLE_RUN_FLAGS, "--base-url", `${mock.url}/v1`];
    const capped = await runBatch(
      ...args,
      "--price",
      "local/rogue=20,10",
      "--max-cost",
      "0.2",
      "--max-tokens",
      "900000",
    );
    expect(capped.json).toMatchObject({
      halted: "cap",
      cap: { dollars: 0.2, tokens: 900_000 },
      spent: { unpriced: false },
    });
    expect((await runBatch(...args)).json).toMatchObject({
      halted: "cap",
      cap: capped.json.cap,
      spent: capped.json.spent,
    });

    const moved = await runBatch(...SINGLE_RUN_FLAGS, "--base-url", `${otherMock.url}/v1`, "--max-cost", "5");
    expect(moved.json).toMatchObject({
      halted: null,
      cap: { dollars: 5, tokens: 900_000 },
      spent: { unpriced: false },
    });
    expect([mock.calls.length + otherMock.calls.length, moved.json.spent.calls]).toEqual([15, 15]);
    expect(readFileSync(join(outputDirectory, "batch.journal"), "utf8")).not.toContain("127.0.0.1");
  });

  test("reports a hung call, and keeps the dollar limit with --max-tokens alone", async ({
    expect,
    onTestFinished,
  }) => {
    const { mock, startRun } = await createBatchFixture("hung", onTestFinished);
    mock.fault = (_, callNumber) => (callNumber === 4 ? "server_error" : callNumber > 4 ? "hang" : undefined);
    const { child, ended } = startRun([...SINGLE_RUN_FLAGS, "--max-tokens", "900000"]);
    onTestFinished(() => void child.kill("SIGKILL"));
    let stderr = "";
    child.stderr.on("data", (chunk) => (stderr += chunk));
    const waitForOutput = (pattern) => expect.poll(() => stderr, { timeout: 40_000 }).toMatch(pattern);
    await waitForOutput(/gpt-5.4-mini \(auditor\): \d+ s elapsed, retry 1.*\n +last error: .*HTTP 500/);
    child.kill("SIGINT");
    await waitForOutput(/Pausing/);
    child.kill("SIGINT");
    expect(JSON.parse((await ended).stdout)).toMatchObject({
      halted: "stopped",
      cap: { dollars: 10, tokens: 900_000 },
    });
    expect(mock.calls.at(-1).body.max_output_tokens).toBe(32_000);
  });

  test("reports a full disk, and resumes without repeating a stored call", async ({ expect, onTestFinished }) => {
    const { mock, startRun, runBatch } = await createBatchFixture("disk", onTestFinished);
    const fullDiskFlags = createPreloadFlags(`
      import fs from "node:fs";
      import { syncBuiltinESMExports } from "node:module";
      const original = fs.appendFileSync;
      fs.appendFileSync = (file, data) => {
        if (!/"target#2","reply"/.test(data)) return original(file, data);
        original(file, data.subarray(0, 50));
        throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC" });
      };
      syncBuiltinESMExports();`);
    const failed = await startRun(SINGLE_RUN_FLAGS, fullDiskFlags).ended;
    expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining("could not be written: disk full") });
    expect((await runBatch(...SINGLE_RUN_FLAGS)).json).toMatchObject({ halted: null, statuses: { ok: 1 } });
    // Only the reply that could not be stored is requested twice.
    expect(mock.calls).toHaveLength(3 + 14 + 1);
  });
});
