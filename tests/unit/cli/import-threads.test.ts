import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { generateLogs } from "../../support/generate";
import { spawnCli } from "../../support/spawn-cli";

const root = mkdtempSync(join(tmpdir(), "gramscope-test-"));
afterAll(() => rmSync(root, { recursive: true }));

// The importing thread takes over from a worker that fails, so equal output alone does not show that workers ran.
const RESULT_LOGGER = `
  process.on("worker", (worker) =>
    worker.on("message", ({ value }) => value?.[0]?.trajectories && console.error("converted in", worker.threadId)));`;

async function buildWithThreads(threadCount: string) {
  const outputDirectory = join(root, `study-${threadCount}`);
  const args = ["build", join(root, "logs"), "--out", outputDirectory];
  const nodeFlags = ["--import", `data:text/javascript,${encodeURIComponent(RESULT_LOGGER)}`];
  const { status, stderr } = await spawnCli(args, { GRAMSCOPE_THREADS: threadCount }, nodeFlags).ended;
  const workerCount = new Set(stderr.match(/converted in \d+/g)).size;
  return { status, stderr, workerCount, readManifest: () => readFileSync(join(outputDirectory, "study.json"), "utf8") };
}

test("build writes the same study with and without worker threads", { timeout: 120_000 }, async () => {
  await generateLogs(join(root, "logs"), { epochs: 3 });
  const [serial, parallel, invalid] = await Promise.all(["1", "3", "many"].map(buildWithThreads));
  expect([serial.workerCount, parallel.workerCount]).toEqual([0, 3]);
  // The manifest has the checksums of the other files.
  expect(parallel.readManifest()).toBe(serial.readManifest());
  expect(invalid).toMatchObject({ status: 1, stderr: expect.stringContaining('GRAMSCOPE_THREADS is "many"') });
});
