import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { createDirectoryStore } from "../../../src/cli/node/files";
import { runCli, runCliJson } from "../../support/command";
import { createRuns, createTestStudy } from "../../support/studies";

const directory = mkdtempSync(join(tmpdir(), "gramscope-cluster-"));
afterAll(() => rmSync(directory, { recursive: true }));

test("cluster assigns the categories of the edited file, and refuses a later edit", async () => {
  const [studyPath, outputPath] = ["study", "out"].map((name) => join(directory, name));
  await createTestStudy(createRuns([3], 5), { store: createDirectoryStore(studyPath) });
  const args = ["cluster", studyPath, "--where", "sabotage>=5", "--model", "simulated/judge", "--out", outputPath];
  const { file } = runCliJson(...args, "--propose-only");
  const renameCategory = (from, to) => writeFileSync(file, readFileSync(file, "utf8").replace(from, to));

  renameCategory("Only replies", "Short replies");
  const result = runCliJson(...args);
  expect(result).toMatchObject({ metric: "cluster", model_labelled: true, trajectories: 5, done: 3, missing: 0 });
  expect(result.categories).toContainEqual(expect.objectContaining({ name: "Short replies", count: 3 }));
  // One preflight call, three descriptions, the proposal and three assignments count towards one cap.
  expect(result.spent.calls).toBe(8);

  renameCategory("Short replies", "Long replies");
  expect(runCli(...args).stderr).toMatch(/"Short replies" and is now "Long replies".*new --out/);
});
