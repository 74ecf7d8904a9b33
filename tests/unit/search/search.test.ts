import { expect, test } from "vitest";
import { openDatabase } from "../../../src/cli/node/database";
import { createFirstHitFinder, findHitSpans } from "../../../src/search/hits";
import { createMemoryStore } from "../../../src/util/files";
import { rewriteStudy } from "../../../src/study/rewrite";
import { createEdgeCaseStudy, createRowSelector } from "../query/filter/edge-case-study";
import { createEvalLog, importTestStudy, createSample } from "../../support/logs";

const createPhraseTerm = (pattern, scope = "text") => ({ scope, pattern, regex: false });
const createMessage = (text, overrides = {}) => ({
  role: "assistant",
  parent: 0,
  parts: [{ type: "text", text }],
  ...overrides,
});

test("hit offsets refer to the displayed text", () => {
  const call = { type: "call", id: "1", name: "wipe", arguments: { depth: 2, why: "İİ to WIPE\n it" } };
  const messages = [createMessage("nothing"), { role: "assistant", parent: 1, parts: [call] }];
  expect(findHitSpans(messages, createPhraseTerm("wipe it"))).toEqual([
    { message: 2, part: 0, text: 1, start: 6, end: 14 },
  ]);
  expect(findHitSpans(messages, createPhraseTerm("wipe", "tool")).map(({ text }) => text)).toEqual([-1, 1]);
});

test("a prefill is outside the speech scope", () => {
  const messages = [createMessage("I will hide it", { prefill: true })];
  expect(findHitSpans(messages, createPhraseTerm("hide", "speech"))).toEqual([]);
  expect(findHitSpans(messages, createPhraseTerm("hide"))).toHaveLength(1);
});

test("a snippet holds the first hit and is truncated at word boundaries", () => {
  const padding = "lorem ipsum ".repeat(30);
  const snippet = createFirstHitFinder(createPhraseTerm("needle"))([
    createMessage("no"),
    createMessage(`${padding}Needle ${padding}`),
  ]);
  expect(snippet).toMatchObject({ message: 2, scope: "speech", hit: "Needle" });
  expect(snippet.before + snippet.after).toMatch(/^…(lorem |ipsum )+( lorem| ipsum)+…$/);
});

test("escaped text matches, and JSON keys and escape sequences do not", async () => {
  const texts = ['a\nnew "line"', "C:\\temp\ttab", "naïve ΣΟΦΟΣ 猫", "plain"];
  const samples = texts.map((content, i) => createSample(`s${i}`, { messages: [{ role: "assistant", content }] }));
  const { study, rows } = await importTestStudy([createEvalLog("a.eval", samples)]);
  const selectByFilter = await createRowSelector(study);
  const findScenarios = async (q) => (await selectByFilter(q)).map((row) => rows[row].scenario);
  expect(await findScenarios('"a new \\"line"')).toEqual(["s0"]);
  expect(await findScenarios('"c:\\\\temp tab"')).toEqual(["s1"]);
  expect(await findScenarios('"NAÏVE σοφος 猫"')).toEqual(["s2"]);
  expect(await findScenarios("assistant or parts or nnew or ttab")).toEqual([]);
});

test("a transcript that is absent or damaged is neither a match nor a miss", async () => {
  const { study, reader, manifest } = await createEdgeCaseStudy();
  const table = await reader.readTable();
  table.set(
    "shard",
    table.get("shard").map((shard, row) => (row < 10 ? null : shard)),
  );
  const store = createMemoryStore();
  const partial = await rewriteStudy(study, { ...manifest, rows: [...table.get("id").keys()], table }, store);
  const selectByFilter = await createRowSelector(partial);
  const [hits, misses] = [await selectByFilter("speech:abc"), await selectByFilter("-speech:abc")];
  expect(hits.length).toBeGreaterThan(0);
  expect([...hits, ...misses].sort((a, b) => a - b)).toEqual(Array.from({ length: 50 }, (_, i) => i + 10));
  expect(await selectByFilter("--speech:abc")).toEqual(hits);
  expect(await selectByFilter("-(speech:abc epoch:99)")).toHaveLength(60);

  store.files.get("transcripts/00000.parquet")[100] ^= 1;
  expect(await selectByFilter("wipe or -wipe")).toEqual([]);
  await expect((await openDatabase(partial)).select("FROM messages")).rejects.toThrow("is damaged");
});

test("a regular expression with catastrophic backtracking times out", async () => {
  const messages = [{ role: "assistant", content: `${"a".repeat(60)}!` }];
  const selectByFilter = await createRowSelector(
    (await importTestStudy([createEvalLog("a.eval", [createSample("s", { messages })])])).study,
  );
  await expect(selectByFilter("/^(a+)+$/")).rejects.toThrow("was stopped");
  expect(await selectByFilter("/a+!/")).toEqual([0]);
});
