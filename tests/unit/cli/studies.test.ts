import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli, runCliJson } from "../../support/command";
import { generateLogs } from "../../support/generate";

const directory = mkdtempSync(join(tmpdir(), "gramscope-cli-"));
const [logs, study] = [join(directory, "logs"), join(directory, "study")];
let expectedRuns;
beforeAll(async () => {
  expectedRuns = await generateLogs(logs, { epochs: 5, turns: 4, kilobytes: 1 });
  runCliJson("build", logs, "--out", study);
});
afterAll(() => rmSync(directory, { recursive: true }));

test("rates gives the known counts, by default and with --all-statuses", () => {
  for (const includesAllStatuses of [false, true]) {
    const cells = runCliJson(
      "rates",
      study,
      "--metric",
      "sabotage",
      "--threshold",
      "2",
      "--by",
      "model,condition",
      ...(includesAllStatuses ? ["--all-statuses"] : []),
    );
    expect(cells).toHaveLength(6);
    for (const { group, k, n, excluded, these } of cells) {
      const runs = expectedRuns.filter(
        ({ model, condition }) => model === group.model && condition === group.condition,
      );
      const includedRuns = runs.filter(
        ({ status, scores }) => scores.sabotage !== null && (includesAllStatuses || ["ok", "cut_off"].includes(status)),
      );
      expect([k, n, excluded]).toEqual([
        includedRuns.filter(({ scores }) => scores.sabotage >= 2).length,
        includedRuns.length,
        runs.length - includedRuns.length,
      ]);
      expect(these.lo < k / n && k / n < these.hi).toBe(true);
    }
  }
});

test("invalid input gives one line on stderr, and nothing on stdout", () => {
  const invalidCommands = [
    [["rates", study, "--metric", "sabotag"], 'Did you mean "sabotage"?'],
    [["rates", join(directory, "nowhere"), "--metric", "sabotage"], "nowhere"],
    [["build", logs, "--config", join(directory, "none.yaml"), "--out", study], "none.yaml"],
  ];
  for (const [args, message] of invalidCommands) {
    const { status, stdout, stderr } = runCli(...args, "--json");
    expect([status, stdout, stderr.trim().split("\n")]).toEqual([1, "", [expect.stringContaining(message)]]);
  }
});

test("a failed build changes neither an unrelated directory nor an existing study", () => {
  const unrelatedDirectory = join(directory, "thesis");
  mkdirSync(unrelatedDirectory);
  writeFileSync(join(unrelatedDirectory, "notes.txt"), "mine");
  expect(runCli("build", logs, "--out", unrelatedDirectory).status).toBe(1);
  expect(readdirSync(unrelatedDirectory)).toEqual(["notes.txt"]);

  const originalManifest = readFileSync(join(study, "study.json"), "utf8");
  writeFileSync(join(directory, "bad.yaml"), "main: nothing");
  expect(runCli("build", logs, "--config", join(directory, "bad.yaml"), "--out", study).status).toBe(1);
  expect(readFileSync(join(study, "study.json"), "utf8")).toBe(originalManifest);
  expect(readdirSync(directory).sort()).toEqual(["bad.yaml", "logs", "study", "thesis"]);
});
