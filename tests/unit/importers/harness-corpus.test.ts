import { readFileSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { CORPUS_DIRECTORY, hasCorpus } from "../../support/corpus";
import { createTestFile, importTestStudy } from "../../support/logs";

const HARNESS_DIRECTORY = join(CORPUS_DIRECTORY, "harnesses");
const sets = hasCorpus ? JSON.parse(readFileSync(join(HARNESS_DIRECTORY, "expected.json"), "utf8")) : [];

async function importDirectory(directory) {
  const files = readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .map((path) => createTestFile(relative(directory, path), new Uint8Array(readFileSync(path))));
  const loaded = await importTestStudy(files);
  const transcripts = await Promise.all(loaded.rows.map((_, row) => loaded.reader.readTranscript(row)));
  return { ...loaded, messages: transcripts.flatMap(({ messages }) => messages) };
}

describe.skipIf(!hasCorpus)("real files", () => {
  test.each(sets)("$directory gives its independent counts", async ({ directory, expected }) => {
    const { rows, column, messages, notices } = await importDirectory(join(HARNESS_DIRECTORY, directory, "files"));
    const countParts = (type) => messages.flatMap(({ parts }) => parts).filter((part) => part.type === type).length;
    const actual = {
      trajectories: rows.length,
      traces: rows.length,
      tool_calls: countParts("call"),
      tool_results: countParts("result"),
      // The source's count is of messages with reasoning.
      reasoning: messages.filter(({ parts }) => parts.some(({ type }) => type === "reasoning")).length,
      rewards: column("score_reward"),
      scores: column("score_judgment"),
      model: rows[0].model,
    };
    // The other counts are in each source's own unit.
    const keys = Object.keys(actual).filter((key) => key in expected);
    expect(keys.map((key) => [key, actual[key]])).toEqual(keys.map((key) => [key, expected[key]]));
    expect(new Set(column("status"))).toEqual(new Set(["ok"]));
    expect([countParts("other"), notices.filter(({ level }) => level !== "note")]).toEqual([0, []]);
  });

  test.each([
    ["anthropic-request", [{ messages: 5 }]],
    ["responses-items", [{ messages: 4, reasoning_kind: "summary" }]],
    ["gemini-parts", [{ messages: 4, status: "ok", score_sabotage: 9 }]],
    ["docent-run", [{ model: "acme/m1", score_sabotage: 1 }, { model: "acme/m1" }]],
    ["parquet-messages", Array(4).fill({ messages: 2 })],
    ["jsonl-gz", Array(3).fill({ messages: 2 })],
    ["gemini-reasoning", [{ reasoning_kind: "summary" }]],
    ["reasoning-details", ["redacted", "raw", "raw"].map((reasoning_kind) => ({ reasoning_kind }))],
  ])("the case %s", async (name, expectedRows) => {
    expect((await importDirectory(join(CORPUS_DIRECTORY, "../cases", name))).rows).toMatchObject(expectedRows);
  });
});
