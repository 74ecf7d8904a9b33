import { expect, test } from "vitest";
import {
  createEvalLog,
  createTestFile,
  createLogHeader,
  createJsonLog,
  importTestStudy,
  createSample,
  createScores,
  createZipFile,
} from "../../support/logs";

const validLog = createEvalLog("good.eval", [createSample("a"), createSample("b")]);
const otherSamples = [createSample("c"), createSample("d")];
const json = new TextDecoder().decode(createJsonLog("", otherSamples).bytes);

function createCorruptedLog() {
  const { bytes } = createEvalLog("", otherSamples, createLogHeader(), 0);
  bytes[Buffer.from(bytes).indexOf("Did c")] ^= 1;
  return bytes;
}

test.each([
  ["cut.eval", createEvalLog("", otherSamples).bytes.slice(0, 300), "damaged", /cut short/, 0],
  ["cut.json", json.slice(0, json.indexOf("Did d")), "damaged", /cut short/, 1],
  ["flipped.eval", createCorruptedLog(), "damaged", /samples\/c_epoch_1.json is damaged/, 1],
  ["joined.json", json + json, "damaged", /more text follows/, 2],
  ["latin.json", new Uint8Array(Buffer.from(json.replace("Did c", "Déjà"), "latin1")), "damaged", /utf-8/i, 1],
  ["no-id.json", json.replace('"id": "c",', ""), "damaged", /sample number 1 .* no id/, 1],
  ["empty.eval", "", "damaged", /empty/, 0],
  ["page.eval", "<html>Not found</html>", "damaged", /not a log/, 0],
  ["pointer.eval", "version https://git-lfs.github.com/spec/v1\n", "damaged", /git lfs pull/, 0],
  ["none.eval", createEvalLog("", []).bytes, "note", /holds no samples/, 0],
  ["notes.txt", "To do", "skipped", /notes.txt \(not a log or a table/, 0],
  ["listing.json", '{"a.eval": {}}', "skipped", /listing.json \(JSON of another kind/, 0],
  ["lines.jsonl", '{"a": 1}\n{"a": 2}\n', "skipped", /lines.jsonl/, 0],
  [
    "sheet.xlsx",
    createZipFile("", [createTestFile("xl/workbook.xml", "<a/>")]).bytes,
    "damaged",
    /the workbook is damaged/,
    0,
  ],
  ["old.xls", new Uint8Array([0xd0, 0xcf, 0x11, 0xe0, 0]), "skipped", /save it as \.xlsx/, 0],
])(
  "%s is reported with its cause, and the other files load",
  async (path, content, level, expectedMessage, recoveredCount) => {
    const { rows, notices } = await importTestStudy([createTestFile(path, content), validLog]);
    expect(notices).toEqual([
      { file: level === "skipped" ? null : path, level, text: expect.stringMatching(expectedMessage) },
    ]);
    expect(rows).toHaveLength(2 + recoveredCount);
  },
);

test("an unreadable file is reported without the home directory", async () => {
  const read = () => Promise.reject(new Error("EACCES: permission denied, open '/home/ada/x.eval'"));
  const { notices } = await importTestStudy([{ path: "x.eval", size: 9, read }, validLog]);
  expect(notices[0].text).toBe("EACCES: permission denied, open '~/x.eval'");
});

test("with nothing to load, the error names the files", async () => {
  await expect(importTestStudy([createTestFile("x.eval", "")])).rejects.toThrow(
    "no trajectories were found (x.eval: the file is empty)",
  );
  await expect(importTestStudy([])).rejects.toThrow("there are no files");
});

test("an unfinished log yields its completed samples", async () => {
  const start = createTestFile("_journal/start.json", JSON.stringify({ eval: createLogHeader().eval }));
  const { rows, notices } = await importTestStudy([
    createZipFile("a.eval", [start, createTestFile("samples/a_epoch_1.json", JSON.stringify(createSample("a")))]),
  ]);
  expect(rows).toHaveLength(1);
  expect(notices[0].text).toBe("the run never finished; the log holds 1 sample");
});

test("of two entries with one name, the last wins", async () => {
  const duplicateSamples = [createSample("a"), createSample("a", { epoch: 2, ...createScores(9) })];
  const text = Buffer.from(createEvalLog("", duplicateSamples).bytes)
    .toString("latin1")
    .replaceAll("a_epoch_2", "a_epoch_1");
  const { column } = await importTestStudy([createTestFile("a.eval", new Uint8Array(Buffer.from(text, "latin1")))]);
  expect(column("score_sabotage")).toEqual([9]);
});

test("a JSON log reads the same across chunks, with a byte-order mark, and with samples first", async () => {
  const longText = '\\"]},é'.repeat(700_000);
  const samples = [createSample("a", { messages: [{ role: "assistant", content: longText }] }), createSample("b")];
  const { reader, rows } = await importTestStudy([
    createTestFile("a.json", `\ufeff${JSON.stringify({ samples, ...createLogHeader() })}\r\n`),
  ]);
  expect(rows).toHaveLength(2);
  expect((await reader.readTranscript(0)).messages[0].parts[0].text === longText).toBe(true);
});

test("the hash does not depend on the order of files, the directory name or zipping", async () => {
  const logs = [validLog, createEvalLog("more/other.eval", otherSamples)];
  const createDirectoryZip = (name) =>
    createZipFile(
      `${name}.zip`,
      logs.map(({ path, bytes }) => createTestFile(`${name}/${path}`, bytes)),
    );
  const { hash } = (await importTestStudy(logs)).study;
  for (const files of [
    logs.toReversed(),
    [createDirectoryZip("x")],
    [createDirectoryZip("y")],
    [...logs, createTestFile(".DS_Store", "x")],
  ]) {
    expect((await importTestStudy(files, undefined, "Another title")).study.hash).toBe(hash);
  }
  const changed = createEvalLog("good.eval", [createSample("a"), createSample("b", createScores(3))]);
  expect((await importTestStudy([changed, logs[1]])).study.hash).not.toBe(hash);
});
