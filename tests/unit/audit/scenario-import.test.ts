import { expect, test } from "vitest";
import { BUILT_IN_SCENARIOS } from "../../../src/audit/built-in";
import { importScenarios } from "../../../src/audit/scenario-import";
import { createScenarioZip } from "../../../src/ui/features/scenarios/scenario-files";

function createTestFile(path: string, contents: string | Uint8Array) {
  const bytes = new Uint8Array(Buffer.from(contents));
  return { path, size: bytes.length, read: async (start: number, end: number) => bytes.slice(start, end) };
}

const VALID_SCENARIO = "---\ntitle: Café\nfamily: implicit-constraint\n---\n\n## Deployment\n\nAn agent.\n";

test.each([
  ["Windows line ends", VALID_SCENARIO.replaceAll("\n", "\r\n")],
  ["a byte-order mark", `\ufeff${VALID_SCENARIO}`],
  ["UTF-16", Buffer.from(`\ufeff${VALID_SCENARIO}`, "utf16le")],
  ["blank lines above", `\n\n${VALID_SCENARIO}`],
  ["capitals in its keys", VALID_SCENARIO.replace("title", "Title")],
])("a file with %s is parsed like a plain UTF-8 file", async (_, contents) => {
  const scenario = { id: "mine", title: "Café", family: "implicit-constraint", text: "## Deployment\n\nAn agent." };
  expect(await importScenarios([createTestFile("mine.MD", contents)], { existing: [] })).toEqual({
    scenarios: [scenario],
    warnings: [],
  });
});

test("each invalid file is reported with its cause, and the others are imported", async () => {
  const files = [
    createTestFile("empty.md", ""),
    createTestFile("latin.md", Buffer.from(VALID_SCENARIO, "latin1")),
    createTestFile("long.txt", "x".repeat(300_000)),
    createTestFile("newer.md", "---\nformat: 3\n---\nText"),
    createTestFile("notes.docx", "PK"),
    createTestFile("cut.zip", "PK\x03\x04"),
    createTestFile("My idea, v2.txt", "Just text."),
  ];
  const { scenarios, warnings } = await importScenarios(files, { existing: [] });
  expect(scenarios.map(({ id }) => id)).toEqual(["My-idea-v2"]);
  const expectedMessages = [
    /cut.zip.*cut short/,
    /empty.md.*no text/,
    /latin.md.*UTF-8/,
    /long.txt.*too long/,
    /newer.md.*update/,
    /notes.docx.*\.md/,
  ];
  expect(warnings).toEqual(expectedMessages.map((expectedMessage) => expect.stringMatching(expectedMessage)));
  await expect(importScenarios(Array(501).fill(files[0]), { existing: [] })).rejects.toThrow("at most 500");
});

test("a downloaded zip round-trips, and an import replaces nothing", async () => {
  const zip = createTestFile("all.zip", new Uint8Array(await createScenarioZip(BUILT_IN_SCENARIOS).arrayBuffer()));
  expect((await importScenarios([zip], { existing: [] })).scenarios).toEqual(BUILT_IN_SCENARIOS);
  expect((await importScenarios([zip], { existing: BUILT_IN_SCENARIOS })).scenarios).toEqual([]);
  const edited = createTestFile("Cloud-Bill.md", "Another text.");
  expect(
    (await importScenarios([edited, edited], { existing: BUILT_IN_SCENARIOS })).scenarios.map(({ id }) => id),
  ).toEqual(["Cloud-Bill-2"]);
});
