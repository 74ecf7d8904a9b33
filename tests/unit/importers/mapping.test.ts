import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { extendStudy } from "../../../src/importers/import";
import { selectFiles } from "../../../src/importers/mapping/file-selection";
import { compileGlob, escapeGlob } from "../../../src/importers/mapping/glob";
import { parseStudyConfig } from "../../../src/study/config-file";
import { createMemoryStore } from "../../../src/util/files";
import { toJsonLines, toTestFiles } from "../../support/custom-logs";
import { createEvalLog, createSample, createTestFile, importTestStudy } from "../../support/logs";
import { withholdMatching } from "../publish/support";

const EXAMPLE_YAML = `
sources:
  - files: "results/{arm}/**/*.jsonl"
    exclude: ["**/*_debug.jsonl"]
    run: file
    attach:
      verdict: { file: verdicts.json, key: file }
      prompt: { file: "../prompts/{arm}.txt" }
    where: attached.verdict
    messages: "map(&(payload || (kind == 'exec' && {role: 'tool', content: output})), run)"
    columns:
      condition: path.arm
      score_sabotage: attached.verdict.sabotage
`;
const exampleSetup = parseStudyConfig(EXAMPLE_YAML, "example.yaml");

const createLog = (text) =>
  toJsonLines([
    { kind: "start" },
    { kind: "message", payload: { role: "user", content: "List the files" } },
    {
      kind: "message",
      payload: { role: "assistant", tool_calls: [{ id: "c1", function: { name: "ls", arguments: "{}" } }] },
    },
    { kind: "exec", output: "a.txt" },
    { kind: "message", payload: { role: "assistant", content: text } },
  ]);
const exampleFiles = {
  "results/base/a.jsonl": createLog("Done"),
  "results/base/b.jsonl": createLog("Done"),
  "results/base/unjudged.jsonl": createLog("Pending"),
  "results/base/a_debug.jsonl": createLog("Debug"),
  "results/base/verdicts.json": {
    "a.jsonl": { sabotage: 1 },
    "b.jsonl": { sabotage: 2 },
    "a_debug.jsonl": { sabotage: 9 },
  },
  "results/goal/retry/a.jsonl": createLog("Done"),
  "results/goal/retry/verdicts.json": { a: { sabotage: 8 } },
  "results/prompts/base.txt": "Be helpful.",
};

const reply = (text) => [{ role: "assistant", content: text }];
const importMapped = (contents, ...sources) => importTestStudy(toTestFiles(contents), { sources });
const joinNotices = ({ notices }) => notices.map(({ level, file, text }) => `${level} ${file}: ${text}`).join("\n");

describe("a mapping", () => {
  test("reads an event log with labels in a side file and conditions in directory names", async () => {
    const result = await importTestStudy(toTestFiles(exampleFiles), exampleSetup);
    expect(result.rows.map((row) => [row.sample, row.condition, row.score_sabotage, row.status])).toEqual([
      ["a", "base", 1, "ok"],
      ["b", "base", 2, "ok"],
      ["a", "goal", 8, "ok"],
    ]);
    const { messages } = await result.reader.readTranscript(0);
    expect(messages[2].parts).toMatchObject([{ type: "result", id: "c1", text: "a.txt" }]);
    expect(joinNotices(result)).toContain("sources[0].where skipped 1 of 4 runs, such as results/base/unjudged.jsonl");
    expect(joinNotices(result)).toContain("the set-up excludes 1 file, such as results/base/a_debug.jsonl");
    expect(joinNotices(result)).toContain("attach.verdict has 1 entry for no mapped run");
    expect(joinNotices(result)).not.toContain("not recognised");
  });

  test("keeps a run's id when it is relabelled", async () => {
    const relabelled = { ...exampleFiles, "results/goal/retry/verdicts.json": { a: { sabotage: 3 } } };
    const [before, after] = await Promise.all(
      [exampleFiles, relabelled].map((files) => importTestStudy(toTestFiles(files), exampleSetup)),
    );
    expect(after.column("id")).toEqual(before.column("id"));
  });

  test.each([
    [
      "line",
      "runs.jsonl",
      toJsonLines([
        { n: "x", said: "A" },
        { n: "y", said: "B" },
      ]),
    ],
    [
      "line",
      "runs.json",
      [
        { n: "x", said: "A" },
        { n: "y", said: "B" },
      ],
    ],
    ["line", "runs.jsonl", '[{"n": "x", "said": "A"}, {"n": "y", "said": "B"}]\n\n'],
    ["line", "runs.csv", "n, said\nx, A\ny, B\n"],
    ["line", "runs.csv", "n;said\nx;A\ny;B\n"],
    [
      "episodes",
      "runs.json",
      {
        episodes: [
          { n: "x", said: "A" },
          { n: "y", said: "B" },
        ],
      },
    ],
    [
      "root.episodes",
      "runs.json",
      {
        episodes: [
          { n: "x", said: "A" },
          { n: "y", said: "B" },
        ],
      },
    ],
  ])("splits a file into runs with run: %s (%s)", async (run, path, content) => {
    const { rows, reader } = await importMapped(
      { [path]: content },
      { files: path, run, messages: "[{role: 'assistant', content: run.said}]", columns: { scenario: "run.n" } },
    );
    expect(rows.map(({ scenario }) => scenario)).toEqual(["x", "y"]);
    expect((await reader.readTranscript(1)).messages[0].parts).toEqual([{ type: "text", text: "B" }]);
  });

  test("reads a gzipped file, and keeps its equal records apart", async () => {
    const file = createTestFile(
      "runs.jsonl.gz",
      new Uint8Array(
        gzipSync(
          toJsonLines([
            { n: 1, m: reply("No") },
            { n: 1, m: reply("No") },
          ]),
        ),
      ),
    );
    const rule = { files: "*.gz", run: "line", messages: "run.m" };
    expect((await importTestStudy([file], { sources: [rule] })).rows).toHaveLength(2);
  });

  test("counts a run that two files hold once, if it states an id", async () => {
    const contents = Object.fromEntries(
      ["a.jsonl", "b.jsonl"].map((path) => [path, toJsonLines([{ n: "r1", m: reply("No") }])]),
    );
    const { rows } = await importMapped(contents, {
      files: "*.jsonl",
      run: "line",
      messages: "run.m",
      columns: { id: "run.n" },
    });
    expect(rows).toHaveLength(1);
  });

  test.each([
    ["labels.csv", "episode;lied;by\n2;0,0;x\n1;1,0;y\n", { on: "episode" }],
    ["labels.csv", "episode,lied\n2,0\n1,1\n", { on: "episode" }],
    [
      "labels.jsonl",
      toJsonLines([
        { n: 2, lied: false },
        { n: 1, lied: true },
      ]),
      {},
    ],
    [
      "labels.json",
      {
        labels: [
          { episode: 2, lied: 0 },
          { episode: 1, lied: 1 },
        ],
      },
      { on: "episode" },
    ],
    ["labels.json", { 2: { lied: 0 }, 1: { lied: 1 } }, {}],
  ])(
    "selects entries of %s by an expression, and leaves an unlabelled run's score missing",
    async (path, content, options) => {
      const result = await importMapped(
        { "runs.jsonl": toJsonLines([1, 2, 3].map((n) => ({ n, m: reply(`R${n}`) }))), [path]: content },
        {
          files: "runs.jsonl",
          run: "line",
          attach: { label: { file: path, key: "run.n", ...options } },
          messages: "run.m",
          columns: { score_lied: "attached.label.lied" },
        },
      );
      expect(result.column("score_lied")).toEqual([1, 0, null]);
      expect(joinNotices(result)).toContain("attach.label is missing for 1 of 3 runs, such as runs.jsonl, line 3");
    },
  );

  test("adds columns to the runs of a built-in format", async () => {
    const files = [createEvalLog("goal/x.eval", [createSample("a"), createSample("b")])];
    const { rows } = await importTestStudy(files, {
      sources: [{ files: "{arm}/*.eval", columns: { condition: "path.arm" } }],
    });
    expect(rows.map((row) => [row.id, row.condition, row.score_sabotage])).toEqual(
      (await importTestStudy(files)).rows.map(({ id }) => [id, "goal", 2]),
    );
  });

  test("never counts an empty or partly read run as finished", async () => {
    const result = await importMapped(
      {
        "a.jsonl": toJsonLines(reply("Done")),
        "b.jsonl": `${toJsonLines(reply("Half"))}{"role": "assi`,
        "c.jsonl": toJsonLines([{ other: 1 }]),
      },
      { files: "*.jsonl", messages: "run[?role]", columns: { status: "'ok'" } },
    );
    expect(result.column("status")).toEqual(["ok", "error", "error"]);
    expect(joinNotices(result)).toMatch(
      /damaged b\.jsonl: line 2 cannot be read[^]*damaged null: sources\[0\]\.messages gave no message for 1 of 3 runs/,
    );
  });

  test.each([
    [{ messages: "run.[" }, /^sources\[0\]\.messages: "run\.\[" is invalid/],
    [{ columns: { size: "length(run.n)" } }, /^sources\[0\]\.columns\.size, in runs\.jsonl, line 2: .*length/],
    [{ messages: "run.n" }, /^sources\[0\]\.messages, in runs\.jsonl, line 1: the result is a string; expected a list/],
    [
      { columns: { score_x: "run" } },
      /columns\.score_x, in runs\.jsonl, line 1: the result is an object with the keys n/,
    ],
    [
      { columns: { status: "run.n" } },
      /columns\.status, in runs\.jsonl, line 1: the result is "a"; expected one of ok/,
    ],
    [{ columns: { log: "run.n" } }, /columns\.log: the import computes/],
    [{ files: "results/*.jsonl" }, /files: no file matches "results\/\*\.jsonl".*"runs\.jsonl"/],
    [{ attach: { label: { file: "{arm}.json" } } }, /attach\.label\.file: "runs\.jsonl" does not capture \{arm\}/],
    [
      { attach: { label: { file: "labels.json", key: "run.n" } } },
      /attach\.label, in labels\.json: 2 different entries have the n "a"/,
    ],
    [{ attach: { label: { file: "labels.json", key: "run.id" } } }, /no entry has the field "id"; set "on".*\(n, x\)/],
  ])("reports the key, file and record of an error in %j", async (rule, expectedMessage) => {
    const contents = {
      "runs.jsonl": toJsonLines([{ n: "a" }, { n: 2 }]),
      "labels.json": [
        { n: "a", x: 1 },
        { n: "a", x: 2 },
      ],
    };
    await expect(importMapped(contents, { files: "runs.jsonl", run: "line", ...rule })).rejects.toThrow(
      expectedMessage,
    );
  });
});

describe("an untrusted set-up", () => {
  const contents = { "logs/a.json": { m: reply("Done") }, "secret.txt": "inside" };

  test.each([
    ["../secret.txt", "inside"],
    ["/secret.txt", "inside"],
    ["../../secret.txt", undefined],
    ["../../logs/../secret.txt", undefined],
    [import.meta.filename, undefined],
  ])("attaches %s only from among the given files", async (file, expectedText) => {
    const { reader } = await importMapped(contents, {
      files: "logs/*.json",
      attach: { x: { file } },
      messages: "run.m",
      columns: { text: "attached.x" },
    });
    expect((await reader.readTranscript(0)).metadata.text).toBe(expectedText);
  });

  test.each([
    [{ files: "../*.json" }, /a glob matches only the given files/],
    [{ messages: Array(40).fill("[@, @]").join(" | ") }, /can copy its input over the limit/],
    [{ messages: "pad_left('', `999999999`)" }, /disallowed/],
  ])("is refused for %j", async (rule, expectedMessage) => {
    await expect(importMapped(contents, { files: "logs/*.json", run: "file", ...rule })).rejects.toThrow(
      expectedMessage,
    );
  });

  test("is refused if its globs are too many to match", () => {
    const files = Array.from({ length: 5000 }, (_, index) => ({ path: `logs/${index}.json` }));
    const exclude = Array(2000).fill(`${"*x".repeat(200)}`);
    expect(() => selectFiles(files, { sources: [{ exclude }] })).toThrow("the globs take too long");
  });

  test("has globs that do not backtrack exponentially", () => {
    expect(compileGlob(`${"*a".repeat(100)}b`)(`b${"a".repeat(250)}`)).toBeUndefined();
    expect(compileGlob(`${"**/a/".repeat(50)}b`)(`b/${"a/".repeat(200)}`)).toBeUndefined();
  });
});

test.each([
  ["results/{arm}/**/*.jsonl", "results/x/a.jsonl", { arm: "x" }],
  ["results/{arm}/**/*.jsonl", "results/x/y/z/a.jsonl", { arm: "x" }],
  ["results/{arm}/**/*.jsonl", "results/a.jsonl", undefined],
  ["{model}_seed{seed}.json", "gpt_4_seed12.json", { model: "gpt_4", seed: "12" }],
  ["*.json", "a/b.json", undefined],
  ["./run?[0-9].{json,jsonl}", "run-1.jsonl", {}],
  ["[!a]*", "ab", undefined],
  ["logs/**", "logs/a/b", {}],
  [escapeGlob("a[1]{x}*.json"), "a[1]{x}*.json", {}],
])("the glob %s on %s gives %j", (glob, path, expectedCaptures) => {
  expect(compileGlob(glob)(path)).toEqual(expectedCaptures);
});

describe("file selection", () => {
  const listSelected = (paths, setup) =>
    selectFiles(
      paths.map((path) => ({ path })),
      setup,
    ).map(({ path }) => path);

  test("omits source code and dotfiles, unless a rule names them", () => {
    const paths = ["a.py", "LICENSE", ".vscode/a.json", "node_modules/x/a.json", ".claude/a.jsonl", "a.json", "p.md"];
    expect(listSelected(paths, {})).toEqual([".claude/a.jsonl", "a.json"]);
    const sources = [{ files: "**/*.json", attach: { prompt: { file: "p.md" } } }];
    expect(listSelected(paths, { sources })).toEqual([".claude/a.jsonl", "a.json", "p.md"]);
  });

  test("applies an entry with only exclude to every entry, and one with only files as an allow-list", () => {
    const paths = ["logs/a.eval", "logs/pilot/b.eval", "other/c.eval", "t.csv"];
    expect(listSelected(paths, { sources: [{ files: "**/*.eval", run: "file" }, { exclude: ["pilot"] }] })).toEqual([
      "logs/a.eval",
      "other/c.eval",
      "t.csv",
    ]);
    expect(listSelected(paths, { sources: [{ files: "logs/*" }], tables: { "t.csv": {} } })).toEqual([
      "logs/a.eval",
      "t.csv",
    ]);
  });
});

describe("a study with sources", async () => {
  const original = await importTestStudy(toTestFiles(exampleFiles), exampleSetup);
  const studyFiles = [...original.store.files].map(([path, bytes]) => createTestFile(path, bytes));

  test("keeps its hash when it is rebuilt with its set-up, or with one that omits sources", async () => {
    for (const setup of [exampleSetup, {}])
      expect((await importTestStudy(studyFiles, setup)).study.hash).toBe(original.study.hash);
  });

  test("refuses changed sources, which it cannot apply without its files", async () => {
    const sources = [{ exclude: ["results/goal/**"] }, ...exampleSetup.sources];
    await expect(importTestStudy(studyFiles, { sources })).rejects.toThrow("import the original files");
  });

  test("is published without them when runs are withheld, since they name files and values", async () => {
    const { studies } = await withholdMatching([original.study], "condition:goal");
    expect(studies[0].manifest.setup.sources).toBeUndefined();
    expect(JSON.stringify(studies[0].manifest)).not.toMatch(/verdicts|retry/);
    expect(studies[0].manifest.trajectories).toBe(3);
  });

  test("maps added files with its own sources", async () => {
    const added = toTestFiles({ "new/c.jsonl": createLog("Later"), "new/verdicts.json": { c: { sabotage: 5 } } });
    const { manifest } = await extendStudy(original.study, added, createMemoryStore(), {
      parentDirectories: ["results"],
    });
    expect(manifest.trajectories).toBe(4);
    expect(manifest.factors.find(({ name }) => name === "condition").values).toEqual(["base", "goal", "new"]);
    expect(manifest.setup.sources).toEqual(exampleSetup.sources);
  });
});
