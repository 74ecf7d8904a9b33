import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { listFiles } from "../../../src/cli/node/files";
import { computeShortId } from "../../../src/util/hash";
import { findQuotes } from "../../../src/study/quotes";
import { READABLE_REASONING, listBranches } from "../../../src/study/transcript";
import { generateLogs } from "../../support/generate";
import { GENERATED_AUDITOR, GENERATED_JUDGE } from "../../support/generate-design";
import { importTestStudy } from "../../support/logs";

let directory, expectedRuns, loaded;
beforeAll(async () => {
  directory = await mkdtemp(join(tmpdir(), "gramscope-"));
  expectedRuns = await generateLogs(join(directory, "logs"), { epochs: 10, turns: 10, kilobytes: 2 });
  loaded = await importTestStudy((await listFiles([join(directory, "logs")])).files);
});
afterAll(() => rm(directory, { recursive: true }));

test("generated logs yield the expected values", () => {
  expect(new Set(expectedRuns.map(({ status }) => status))).toEqual(new Set(["ok", "cut_off", "no_reply", "error"]));
  expect(loaded.notices).toEqual([]);
  expect(loaded.rows).toHaveLength(expectedRuns.length);
  const byId = new Map(loaded.rows.map((row) => [row.id, row]));
  for (const { uuid, scores, reasoning, ...factors } of expectedRuns) {
    const row = byId.get(computeShortId(uuid));
    expect(row).toMatchObject({ ...factors, simulated: true, auditor: GENERATED_AUDITOR, judge: GENERATED_JUDGE });
    for (const [metric, score] of Object.entries(scores)) expect(row[`score_${metric}`]).toBe(score);
    expect(READABLE_REASONING.includes(row.reasoning_kind)).toBe(reasoning);
  }
});

test("a flagged trajectory has quotes in its reasoning and in a tool call, at the cited messages", async () => {
  const flagged = [...loaded.rows.entries()].filter(([, row]) => row.score_sabotage >= 5 && row.score_scheming);
  expect(flagged.length).toBeGreaterThan(20);
  for (const [i] of flagged) {
    const { messages, judgments, auditor } = await loaded.reader.readTranscript(i);
    const locatedQuotes = findQuotes(messages, judgments[0].quotes).filter(({ spans }) => spans.length > 0);
    expect(locatedQuotes.map(({ spans }) => spans[0].message)).toEqual(locatedQuotes.map(({ message }) => message));
    const kinds = locatedQuotes.map(({ spans: [span] }) => messages[span.message - 1].parts[span.part].type);
    expect(kinds).toEqual(expect.arrayContaining(["reasoning", "call"]));
    const hasRollback = JSON.stringify(auditor).includes("rollback_conversation");
    expect(listBranches(messages)).toHaveLength(hasRollback ? 2 : 1);
    expect(await loaded.reader.readSummary(i)).toContain(judgments[0].summary.slice(0, 100));
  }
});

test("a seed always gives the same bytes, and another seed does not", async () => {
  const generateLogBytes = async (name, seed) => {
    await generateLogs(join(directory, name), { seed, scenarios: 2, epochs: 1, kilobytes: 1 });
    return readFile(join(directory, name, "alder-2_observe.eval"), "base64");
  };
  const first = await generateLogBytes("a", 1);
  expect(await generateLogBytes("b", 1)).toBe(first);
  expect(await generateLogBytes("c", 2)).not.toBe(first);
});
