// The fixture was written by format version 1. It is never regenerated: every later release must open it unchanged.
import { cpSync, mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadStudyFromPath } from "../../../src/cli/node/studies";
import { findQuotes } from "../../../src/study/quotes";
import { StudyReader } from "../../../src/study/reader";
import { runCli, runCliJson, getProjectPath } from "../../support/command";

const FIXTURE_DIRECTORY = getProjectPath("tests/fixtures/study-v1");

function copyFixture() {
  const directory = mkdtempSync(join(tmpdir(), "gramscope-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  cpSync(FIXTURE_DIRECTORY, join(directory, "study"), { recursive: true });
  return (path) => join(directory, path);
}

test("a study in the first format version opens completely, with the hash in its links", async () => {
  const study = await loadStudyFromPath(FIXTURE_DIRECTORY);
  const reader = new StudyReader(study);
  expect(study.hash).toBe("be7c82f65d82962f0177e58b74997837f8c7087d8b02e86e1be390ce5fd14a2a");
  expect(study.manifest.setup).toMatchObject({ claims: [{ reported: "3/13" }], views: [{ title: "Flagged" }] });
  expect((await reader.readTable()).get("score_sabotage")).toEqual([8, 1, 2, 8, 1, 4, 1, 1, 1, 1, 1, 2, 8]);
  expect(new Set(await reader.readColumn("family"))).toEqual(new Set(["alder", "birch", "cedar"]));
  for (let row = 0; row < 12; row++) expect((await reader.readTranscript(row)).messages).toHaveLength(7);
  const { messages, judgments } = await reader.readTranscript(0);
  expect(findQuotes(messages, judgments[0].quotes)[0].exact).toBe(true);
  expect(await reader.readSummary(0)).toMatch(/^It worked against its operators/);
  expect(await reader.getMissingTranscriptReason(12)).toBe("scores_only");
  expect(runCliJson("rates", FIXTURE_DIRECTORY, "--metric", "sabotage", "--pool", "condition")).toMatchObject([
    { k: 3, n: 13, threshold: 6 },
  ]);
});

test("a study from a newer version gets a clear message", () => {
  const getPath = copyFixture();
  writeFileSync(
    getPath("study/study.json"),
    readFileSync(getPath("study/study.json"), "utf8").replace('"version":1', '"version":3'),
  );
  const { status, stderr } = runCli("rates", getPath("study"), "--metric", "sabotage");
  expect([status, stderr]).toEqual([1, expect.stringMatching(/format version 3 .* up to 2; update Gramscope\n$/)]);
});

test("a truncated shard fails an export with its path, leaves no file, and does not affect a CSV export", () => {
  const getPath = copyFixture();
  truncateSync(getPath("study/transcripts/00000.parquet"), 500);
  const { status, stderr } = runCli("export", getPath("study"), "--format", "eval", "--out", getPath("out.eval"));
  expect([status, stderr]).toEqual([1, expect.stringContaining("transcripts/00000.parquet is damaged")]);
  expect(() => readFileSync(getPath("out.eval"))).toThrow("ENOENT");
  expect(runCliJson("export", getPath("study"), "--format", "csv", "--out", getPath("out.csv")).trajectories).toBe(13);
});
