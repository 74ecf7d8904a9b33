import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { createDirectoryStore } from "../../../src/cli/node/files";
import { describeInputLayout } from "../../../src/cli/node/input-paths";
import { listInputs } from "../../../src/cli/node/inputs";
import { recoverDirectory } from "../../../src/cli/node/replace/work-directory";
import { importFiles } from "../../../src/importers/import";
import { StudyReader } from "../../../src/study/reader";
import { readTree, writeTree } from "../../support/file-faults";
import { createTestFile, importTestStudy } from "../../support/logs";

const root = mkdtempSync(join(tmpdir(), "gramscope-inputs-"));
afterAll(() => rmSync(root, { recursive: true }));

async function buildTable(paths, outputName, setup = undefined) {
  const { files, ...options } = await listInputs(
    paths.map((path) => join(root, path)),
    { setup },
  );
  return new StudyReader(
    await importFiles(files, createDirectoryStore(join(root, outputName)), { ...options, setup }),
  ).readTable();
}

test.each([
  [["/home/ada/logs"], false, [""], "logs"],
  [["/x/logs/base", "/x/logs/rt"], false, ["base", "rt"], "logs"],
  [["/x/ant/base", "/x/bee/rt"], false, ["ant/base", "bee/rt"], "x"],
  [["/x/clients/acme/logs", "/x/runs"], false, ["logs", "runs"], "logs + runs"],
  [["/x/ant/base/logs", "/x/bee/rt/logs"], true, ["ant/base/logs", "bee/rt/logs"], "x"],
  [["/x/home/ada/acme", "/x/mnt/shared"], true, ["acme", "shared"], "acme + shared"],
  [["/home/ada/one", "/home/ada/two"], false, ["one", "two"], "one + two"],
  [["/home/ada/one", "/home/bob/two"], false, ["one", "two"], "one + two"],
  [["/home/ada/logs", "/mnt/shared/logs"], false, ["home/logs", "shared/logs"], "home/logs + shared/logs"],
  [["/home/ada/logs", "/home/bob/logs"], false, ["ada/logs", "bob/logs"], "ada/logs + bob/logs"],
])("%j (set-up reads paths: %j) are recorded as %j", (directories, isLayoutUsed, prefixes, title) => {
  const layout = describeInputLayout(directories, isLayoutUsed);
  expect([[...layout.prefixes.values()], layout.title]).toEqual([prefixes, title]);
});

test("shortened paths change neither a table's ids nor which rule names it", async () => {
  const tables = { "home/ada/acme/a.csv": "scenario,sabotage\na,2", "mnt/shared/b.csv": "scenario,sabotage\nb,3" };
  const setup = { tables: { "a.csv": { use: "rows" }, "mnt/shared/b.csv": { use: "rows" } } };
  writeTree(root, tables);
  const table = await buildTable(Object.keys(tables), "tables", setup);
  const withFullPaths = await importTestStudy(
    Object.entries(tables).map(([path, text]) => createTestFile(path, text)),
    setup,
  );
  expect(table.get("id")).toEqual(withFullPaths.column("id"));
  expect(table.get("log")).toEqual(["acme/a.csv", "mnt/shared/b.csv"]);
});

test("a rule on directory names applies to added logs, however they are named", async () => {
  const formatRun = (scenario) => JSON.stringify({ scenario, messages: [{ role: "assistant", content: scenario }] });
  writeTree(root, { "week1/base/run.jsonl": formatRun("a"), "week2/rt/run.jsonl": formatRun("b") });
  await buildTable(["week1"], "studies/first", { factors: { condition: { from: "folder" } } });
  for (const [index, path] of ["week2", "week2/rt", "week2/rt/run.jsonl"].entries()) {
    expect((await buildTable([path, "studies/first"], `grown${index}`)).get("condition")).toEqual(["base", "rt"]);
  }
  expect((await buildTable(["studies", "grown0"], "nested")).get("condition")).toEqual(["base", "rt"]);
});

test("an undo log that names a path outside its directory is rejected", async () => {
  const undoLog = JSON.stringify({ version: 1, removed: [], added: ["../mine.txt"] });
  writeTree(join(root, "guard"), { "mine.txt": "mine", "study/.gramscope-tmp-directory-1/undo.json": undoLog });
  await expect(recoverDirectory(join(root, "guard/study"))).rejects.toThrow("undo.json");
  expect(readTree(join(root, "guard"))["mine.txt"]).toBe("mine");
});
