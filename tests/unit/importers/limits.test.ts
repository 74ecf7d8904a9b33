import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { createDirectoryStore } from "../../../src/cli/node/files";
import { copyStudy } from "../../../src/study/copy";
import { encodeJson } from "../../../src/util/files";
import { parseChecksums } from "../../../src/study/manifest";
import { openStudy } from "../../../src/study/study";
import { CLI_PATH } from "../../support/command";
import { writeEvalArchive } from "../../support/eval-archive";
import {
  createEvalLog,
  createTestFile,
  createLogHeader,
  importTestStudy,
  createSample,
  createZipFile,
} from "../../support/logs";

const MB = 2 ** 20;
const directory = mkdtempSync(join(tmpdir(), "gramscope-"));
const getPath = (path) => join(directory, path);
afterAll(() => rmSync(directory, { recursive: true }));

/** A log whose zip directory gives another size for its sample. */
function createLogWithDeclaredSize(size, padding = 0) {
  const members = [
    createTestFile("samples/a_epoch_1.json", JSON.stringify(createSample("a"))),
    createTestFile("header.json", JSON.stringify(createLogHeader())),
    createTestFile("padding", new Uint8Array(padding)),
  ];
  const bytes = Buffer.from(createZipFile("", members, 0).bytes);
  bytes.writeUInt32LE(size, bytes.indexOf("PK\x01\x02") + 24);
  return bytes;
}

test("input over a limit is rejected with its file name, within 450 MB and without hanging", async () => {
  const formatConversation = (value) => `{"messages": [{"role": "user", "content": "Go"}], "extra": ${value}}`;
  const inputs = {
    "expands.eval": [createLogWithDeclaredSize(400 * MB), /1,000 times its size/],
    "entry.eval": [createLogWithDeclaredSize(600 * MB, MB), /limit of 500 MB/],
    "understated.eval": [createLogWithDeclaredSize(9), /is damaged/],
    "deep.json": [formatConversation("[".repeat(5000) + "]".repeat(5000)), /200 levels/],
    "deeper.json": ["[".repeat(8 * MB), /200 levels/],
    "values.json": [formatConversation(`[${"{},".repeat(6_000_000)}{}]`), /10,000,000 JSON values/],
    "wide.csv": [`model,sabotage,${"x,".repeat(2000)}\nant,1\n`, /1,000 columns/],
    "cells.csv": [`model,sabotage${",x".repeat(998)}\n${"ant,1\n".repeat(60_000)}`, /50,000,000 cells/],
    "large.csv": ["model,sabotage\n" + "ant,1\n".repeat(50_000), /250 MB/],
    "faults.jsonl": [`{"a": 1}\n${"{\n".repeat(1_000_000)}`, /over 1,000 records/],
  };
  mkdirSync(getPath("logs"));
  for (const [name, [content]] of Object.entries(inputs)) writeFileSync(getPath(`logs/${name}`), content);
  truncateSync(getPath("logs/large.csv"), 300 * MB);
  writeFileSync(getPath("logs/good.eval"), createEvalLog("", [createSample("a")]).bytes);

  const peakMemoryScript = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";
  const command = [
    "--max-old-space-size=200",
    "--import",
    peakMemoryScript,
    CLI_PATH,
    "build",
    getPath("logs"),
    "--out",
    getPath("out"),
    "--json",
  ];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8", timeout: 50_000 });
  expect(status, stderr).toBe(0);
  const { trajectories, notices } = JSON.parse(stdout);
  expect(trajectories).toBe(1);
  for (const [name, [, expectedMessage]] of Object.entries(inputs)) {
    expect(notices.find((notice) => notice.file === name)?.text, name).toMatch(expectedMessage);
  }
  expect(Number(stderr.trim().split("\n").at(-1)) / 1024).toBeLessThan(450);
});

test("a sample that is read an event at a time gives the same transcript", async () => {
  const messages = [0, 1, 2].map((i) => ({ id: `m${i}`, role: "user", content: `Step ${i}` }));
  const createEventBuilder = (padding) => (_, i) => ({
    ...{ event: "model", role: "target", input: messages.slice(0, i + 1), call: { request: padding } },
    output: { choices: [{ message: { id: `r${i}`, role: "assistant", content: "Done" } }] },
  });
  const header = createLogHeader({ model_roles: { auditor: { model: "lab/bee" }, target: { model: "lab/ant" } } });
  const importTranscript = async (padding) => {
    const text = JSON.stringify(createSample("a", { events: messages.map(createEventBuilder(padding)) }));
    const noise = Array.from({ length: 20_000 }, (_, i) => Math.sin(i)).join();
    await writeEvalArchive(getPath("one.eval"), [
      ["samples/a_epoch_1.json", text],
      ["header.json", JSON.stringify(header)],
      ["noise", noise],
    ]);
    const bytes = await createDirectoryStore(directory).read("one.eval");
    return (await importTestStudy([createTestFile("one.eval", new Uint8Array(bytes))])).reader.readTranscript(0);
  };
  const expected = await importTranscript("");
  expect(expected.messages).toHaveLength(6);
  expect(await importTranscript("x".repeat(11 * MB))).toEqual(expected);
});

test("no path in a zip or a study resolves outside its root", async () => {
  for (const path of ["../../up.eval", "/root.eval", "..\\up.eval"]) {
    await expect(
      importTestStudy([createZipFile("logs.zip", [createEvalLog(path, [createSample("a")])])]),
    ).rejects.toThrow("leads out of the zip");
  }
  const logs = [createEvalLog("a.eval", [createSample("a")])];
  const { study } = await importTestStudy(logs);
  expect(() => parseChecksums(encodeJson({ "transcripts/../../x.parquet": { bytes: 1, sha256: "" } }))).toThrow(
    "checksums.json",
  );

  await copyStudy(study, createDirectoryStore(getPath("linked")));
  writeFileSync(getPath("private.txt"), "private");
  symlinkSync(getPath("private.txt"), getPath("linked/saved.json"));
  await expect((await openStudy(createDirectoryStore(getPath("linked")))).source.read("saved.json")).rejects.toThrow(
    "leads out of the study",
  );
  const members = [...(await importTestStudy(logs)).store.files].map(([path, bytes]) => createTestFile(path, bytes));
  expect(
    (await importTestStudy([...members, createTestFile("saved.json", "private")])).store.files.has("saved.json"),
  ).toBe(false);
});
