import { expect, test } from "vitest";
import { importFiles } from "../../../src/importers/import";
import { createMemoryStore } from "../../../src/util/files";
import { readStudyContent, scoreVersionMatch } from "../../../src/study/identity";
import { StudyReader } from "../../../src/study/reader";

const createRange = (start, end) => Array.from({ length: end - start }, (_, index) => start + index);

async function importContent(path, text, title, setup?) {
  const bytes = new TextEncoder().encode(text);
  const files = path ? [{ path, size: bytes.length, read: async (start, end) => bytes.slice(start, end) }] : [];
  const study = await importFiles(files, createMemoryStore(), { title, setup });
  return readStudyContent(study, new StudyReader(study));
}

function importConversations(start, end, title = "Paper", model = "ant") {
  const records = createRange(start, end).map((index) => ({
    uuid: `run-${index}`,
    model,
    scores: { sabotage: 1 },
    messages: [
      { role: "user", content: `Job ${index}` },
      { role: "assistant", content: "Done" },
    ],
  }));
  return importContent("log.jsonl", records.map((record) => JSON.stringify(record)).join("\n"), title);
}

function importTable(rowCount, getScore, title = "Paper") {
  const lines = createRange(0, rowCount).map((index) => `ant,s${index},${getScore(index)}`);
  return importContent("scores.csv", ["model,scenario,sabotage", ...lines].join("\n"), title);
}

const isMatch = (known, content) => scoreVersionMatch(known.fingerprint, content) > 0;

test.each([
  ["logs were added", 0, 1500, "Paper", true],
  ["most logs were removed", 0, 100, "Paper", true],
  ["the title changed and a few logs were added", 0, 700, "Final", true],
  ["it shares only the title", 1000, 1600, "Paper", false],
  ["it shares the title and a small baseline", 540, 1200, "Paper", false],
  ["it is a much larger study with another title", 0, 1500, "Survey", false],
])("version matching when %s", async (_, start, end, title, expected) => {
  expect(isMatch(await importConversations(0, 600), await importConversations(start, end, title))).toBe(expected);
});

test("equal stated ids do not match the runs of another model", async () => {
  expect(isMatch(await importConversations(0, 9), await importConversations(0, 9, "Paper", "bee"))).toBe(false);
});

test("a table matches its edited version, although every id changed, and no other table", async () => {
  const getScore = (index) => 1 + (index % 10);
  const known = await importTable(40, getScore);
  const edited = await importTable(90, (index) => (index === 3 ? 10 : getScore(index)));
  expect(known.fingerprint.idSample.some((id) => edited.itemIds.has(id))).toBe(false);
  expect(isMatch(known, edited)).toBe(true);
  expect(isMatch(known, await importTable(90, getScore, "Other"))).toBe(false);
  expect(isMatch(known, await importTable(40, (index) => getScore(index * 3)))).toBe(false);
});

test("studies of reported figures match by their claims", async () => {
  const importClaims = (...texts) =>
    importContent("", "", "Paper", { claims: texts.map((text) => ({ text, metric: "sabotage", reported: "1/2" })) });
  const known = await importClaims("a", "b");
  expect(isMatch(known, await importClaims("a", "b", "c"))).toBe(true);
  expect(isMatch(known, await importClaims("x", "y"))).toBe(false);
});
