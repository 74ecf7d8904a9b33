// The built command line, on real directories.
import { execFile } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { statSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createDirectoryStore } from "../../../src/cli/node/files";
import { StudyReader } from "../../../src/study/reader";
import { openStudy } from "../../../src/study/study";
import { CLI_PATH } from "../../support/command";
import { readTree, writeTree } from "../../support/file-faults";

const root = mkdtempSync(join(tmpdir(), "gramscope-output-"));
const getPath = (...segments) => join(root, ...segments);
const runCliAsync = (args, cwd = root) => promisify(execFile)(process.execPath, [CLI_PATH, ...args, "--json"], { cwd });
const runCliJsonAsync = async (...args) => JSON.parse((await runCliAsync(args)).stdout);
const readManifest = (directory) => JSON.parse(readFileSync(getPath(directory, "study.json"), "utf8"));
const formatRuns = (...scenarios) =>
  scenarios
    .map((scenario) =>
      JSON.stringify({ scenario, scores: { sabotage: 9 }, messages: [{ role: "assistant", content: scenario }] }),
    )
    .join("\n");

beforeAll(async () => {
  writeTree(root, {
    "week1/a.jsonl": formatRuns("a", "b", "c"),
    "week2/b.jsonl": formatRuns("d"),
    "week3/c.jsonl": formatRuns("e"),
    "week4/d.jsonl": formatRuns("f"),
  });
  await runCliAsync(["build", "week1", "--out", "base"]);
});
afterAll(() => rmSync(root, { recursive: true }));

test("a study grows in its own directory: as the working directory, and through a link", async () => {
  writeTree(getPath("o"), { ...readTree(getPath("base")), "notes.md": "mine", "transcripts/99999.parquet": "mine" });
  const { ino } = statSync(getPath("o"));
  const result = JSON.parse((await runCliAsync(["build", "../week2", ".", "--out", "."], getPath("o"))).stdout);
  expect(Object.keys(result)).toEqual(["out", "hash", "trajectories", "statuses", "metrics", "factors", "notices"]);
  expect(result.trajectories).toBe(4);

  symlinkSync("o", getPath("link"));
  expect((await runCliJsonAsync("build", "o/study.json", "week3", "--out", "link")).trajectories).toBe(5);
  // A mount point cannot be renamed, so the directory itself must stay.
  expect([statSync(getPath("o")).ino, lstatSync(getPath("link")).isSymbolicLink()]).toEqual([ino, true]);
  expect(readTree(getPath("o"))).toMatchObject({ "notes.md": "mine", "transcripts/99999.parquet": "mine" });
});

test("two commands that grow one study at once lose nothing", async () => {
  writeTree(getPath("shared"), readTree(getPath("base")));
  const results = await Promise.allSettled(
    ["week2", "week3"].map((logs) => runCliAsync(["build", "shared", logs, "--out", "shared"])),
  );
  const failures = results.filter(({ status }) => status === "rejected");
  // On an overloaded machine one may time out, and must then say so.
  for (const { reason } of failures) expect(reason.stderr).toContain("another gramscope command");
  expect(failures.length).toBeLessThan(2);
  expect(readManifest("shared").trajectories).toBe(5 - failures.length);
});

test("publishing keeps every file of the user's, and removes the earlier study", async () => {
  writeTree(getPath("site"), { ".git/HEAD": "ref", ".gitignore": "x", CNAME: "example.org" });
  const [oldId] = (await runCliJsonAsync("publish", "base", "--out", "site")).studies;
  const userFiles = {
    "assets/mine.png": "mine",
    "assets/mine-AbCd1234.js": "mine",
    [`studies/${oldId}/notes.md`]: "mine",
    "studies/extra/study.json": "mine",
    "robots.txt": "Allow: /",
  };
  writeTree(getPath("site"), userFiles);
  await runCliAsync(["build", "week4", "--out", "other"]);
  await runCliAsync(["publish", "other", "--out", "site"]);
  for (const [path, content] of Object.entries({ ...userFiles, ".git/HEAD": "ref", CNAME: "example.org" })) {
    expect(readFileSync(getPath("site", path), "utf8")).toBe(content);
  }
  expect(readdirSync(getPath("site/studies", oldId))).toEqual(["notes.md"]);
});

test("withheld rows stay withheld in a merge, unless an input has their text", async () => {
  const [id] = (await runCliJsonAsync("publish", "base", "--out", "withheld", "--withhold", "scenario:a")).studies;
  const readWithheld = async (study) =>
    (await new StudyReader(await openStudy(createDirectoryStore(getPath(study)))).readColumn("shard")).map(
      (shard) => shard === null,
    );
  await runCliAsync(["build", `withheld/studies/${id}`, "week2", "--out", "partial"]);
  expect(await readWithheld("partial")).toEqual([true, false, false, false]);
  expect(readManifest("partial").factors).toContainEqual(
    expect.objectContaining({ name: "withheld", values: [false, true] }),
  );
  const { notices } = await runCliJsonAsync("build", "partial", "week1", "--out", "partial");
  expect(await readWithheld("partial")).toEqual([false, false, false, false]);
  expect(JSON.stringify(notices)).toContain("the withheld text of 1 trajectory is restored");
});

test("a conflicting file, a batch's directory or a failed build changes nothing", async () => {
  const trees = {
    conflict: { ...readTree(getPath("base")), "transcripts/00001.parquet": "mine" },
    batch: { ...readTree(getPath("base")), "batch.journal": "" },
  };
  for (const [name, tree] of Object.entries(trees)) {
    writeTree(getPath(name), tree);
    await expect(runCliAsync(["build", name, "week2", "--out", name])).rejects.toThrow("left as it is");
    expect(readTree(getPath(name))).toEqual(tree);
  }
  mkdirSync(getPath("empty"));
  await expect(runCliAsync(["build", "empty", "--out", "new/study"])).rejects.toThrow("no files to import");
  await expect(runCliAsync(["build", "new", "week2", "--out", "new"])).rejects.toThrow("new: there is no such file");
  expect(existsSync(getPath("new"))).toBe(false);
});

test("a study holds no more of an input's path than distinguishes it", async () => {
  writeTree(getPath("roots"), {
    "home/someone/acme-client/a.jsonl": formatRuns("a"),
    "mnt/shared/b.jsonl": formatRuns("b"),
  });
  symlinkSync("missing", getPath("roots/home/someone/acme-client/broken.eval"));
  await runCliAsync(["build", "roots/home/someone/acme-client", "roots/mnt/shared", "--out", "short"]);
  const manifest = readManifest("short");
  expect(manifest.provenance.logs.map(({ path }) => path)).toEqual(["acme-client/a.jsonl", "shared/b.jsonl"]);
  expect(manifest.provenance.notices).toMatchObject([{ level: "damaged", file: "acme-client/broken.eval" }]);
  expect(JSON.stringify(manifest)).not.toMatch(/someone|home|mnt|roots|gramscope-output/);
});

test("a transcript table that is named in another schema is an error", async () => {
  await expect(runCliAsync(["sql", "base", "select count(*) from temp.judgments"])).rejects.toThrow("does not exist");
});
