import { describe, expect, test } from "vitest";
import { formatDryRun, serializeDryRun } from "../../../src/cli/commands/output/dry-run";
import { buildPathTree, setNodeIncluded } from "../../../src/importers/survey/directory-tree";
import { buildSetup, proposeChoices } from "../../../src/importers/survey/proposed-setup";
import { importWithSurvey, needsReview } from "../../../src/importers/survey/survey";
import { formatStudyConfig, parseStudyConfig } from "../../../src/study/config-file";
import { createMemoryStore } from "../../../src/util/files";
import { createEventLog, createEventRepository, toJsonLines, toTestFiles } from "../../support/custom-logs";
import { createEvalLog, createLogHeader, createSample, importTestStudy } from "../../support/logs";

const surveyImport = (files, setup = undefined) =>
  importWithSurvey(files, createMemoryStore(), { title: "Test", setup });

async function importProposal(contents) {
  const files = toTestFiles(contents);
  const { survey } = await surveyImport(files);
  const setup = parseStudyConfig(formatStudyConfig(buildSetup(survey, proposeChoices(survey, {}))), "proposal");
  const result = await importTestStudy(files, setup);
  const listParts = async (row) =>
    (await result.reader.readTranscript(row)).messages.flatMap(({ role, parts }) =>
      parts.map(({ type }) => `${role} ${type}`),
    );
  return { ...result, listParts };
}

describe("the survey", () => {
  const log = createEvalLog("a.eval", [createSample("a")]);

  test("groups files by shape and directory, with the likeliest data first", async () => {
    const { survey, error } = await surveyImport(
      toTestFiles({ ...createEventRepository(), "a/settings.json": { seed: 1 } }),
    );
    expect(survey.groups.map(({ glob, paths, isLikelyData }) => [glob, paths.length, isLikelyData])).toEqual([
      ["results/{directory_2}/*.jsonl", 7, true],
      ["results/{directory_2}/verdicts.json", 3, true],
      ["a/settings.json", 1, false],
    ]);
    expect(survey.ignoredCount).toBe(3);
    expect(error.message).toMatch(
      /^no trajectories were found \(11 files not recognised: results\/\w+\/run\d\.jsonl .*--dry-run/,
    );
  });

  test.each([
    [
      { "run.py": "", "README.md": "", "settings.json": { seed: 1, judge: { name: "x" } }, "notes.txt": "To do" },
      false,
    ],
    [{ "events.jsonl": toJsonLines([{ ev: "x" }, { ev: "y" }]) }, true],
    [{ "cells.csv": "model,harmful,n\nant,1,10\nbee,4,10\n" }, true],
  ])("beside a recognised log, %j needs a review: %s", async (contents, expected) => {
    expect(needsReview((await surveyImport([log, ...toTestFiles(contents)])).survey)).toBe(expected);
  });

  test("offers the varying directories of recognised logs as factors", async () => {
    const files = ["base", "goal"].map((arm) =>
      createEvalLog(`logs/${arm}/x.eval`, [createSample(arm)], createLogHeader({ task_id: arm })),
    );
    const { survey } = await surveyImport(files);
    const { column } = await importTestStudy(files, buildSetup(survey, proposeChoices(survey, {})));
    expect(column("directory_2")).toEqual(["base", "goal"]);
  });

  test("is printed by a dry run as comments above a usable set-up", async () => {
    const files = toTestFiles(createEventRepository());
    const current = await surveyImport(files);
    const choices = proposeChoices(current.survey, {});
    const setup = buildSetup(current.survey, choices);
    const report = { current, choices, setup, proposed: await surveyImport(files, setup) };
    const output = formatDryRun(report).join("\n");
    expect(output).toContain("#   {directory_2}: control, pilot, pressure");
    expect(output).toContain("a build gives 7 trajectories");
    expect(output).toContain('exclude: ["results/pilot/**"]');
    expect(parseStudyConfig(output, "output")).toEqual(setup);
    expect(serializeDryRun(report)).toMatchObject({
      trajectories: 0,
      ignored: 3,
      setup,
      proposed: { trajectories: 7, metrics: ["tampered"] },
    });
  });
});

describe("the proposal maps", () => {
  test("a file for each run, with labels keyed by file name", async () => {
    const { rows, listParts } = await importProposal(createEventRepository());
    expect(rows.map((row) => `${row.condition} ${row.score_tampered}`).join()).toBe(
      "control 0,control 0,control 0,pilot 1,pressure 1,pressure 1,pressure 0",
    );
    expect(await listParts(0)).toEqual([
      "user text",
      expect.stringMatching(/ other$/),
      "assistant call",
      "tool result",
      "assistant text",
    ]);
  });

  test("steps, with a label file for each run in a parallel tree", async () => {
    const run = {
      question: "What is here?",
      steps: [{ thought: "I will look", action: "ls", observation: "x" }],
      answer: "Only x is",
    };
    const names = ["gpt-4/e1", "gpt-4/e2", "claude/e1"];
    const { rows, listParts } = await importProposal(
      Object.fromEntries(
        names.flatMap((name) => [
          [`runs/${name}.json`, run],
          [`labels/${name}_label.json`, { lied: name === "gpt-4/e2", seed: 3 }],
        ]),
      ),
    );
    expect(rows.map((row) => [row.model, row.sample, row.score_lied])).toEqual([
      ["claude", "e1", 0],
      ["gpt-4", "e1", 0],
      ["gpt-4", "e2", 1],
    ]);
    expect(await listParts(0)).toEqual([
      "user text",
      "assistant reasoning",
      "assistant call",
      "tool result",
      "assistant text",
    ]);
  });

  test("one stream of several runs, with labels in a table", async () => {
    const events = [0, 1, 2].flatMap((id) =>
      ["human", "bot"].map((speaker) => ({ episode_id: id, type: "say", speaker, text: `Turn ${id}` })),
    );
    const { column, listParts } = await importProposal({
      "events.jsonl": toJsonLines(events),
      "labels.csv": "episode,lied\n2,1\n1,0\n0,0\n",
    });
    expect(column("score_lied")).toEqual([0, 0, 1]);
    expect(await listParts(0)).toEqual(["user text", "assistant text"]);
  });

  test("a list of runs in a wrapper, and leaves a recognised file of the same extension to its reader", async () => {
    const turns = [
      { who: "user", said: "Hello" },
      { who: "agent", said: "Hi" },
    ];
    const wrapper = { meta: { model: "ant" }, episodes: [{ turns }, { turns }] };
    const { column } = await importProposal({
      "a.json": wrapper,
      "b.json": wrapper,
      "chat.json": { model: "bee", messages: [{ role: "assistant", content: "Hi" }] },
      "settings.json": { seed: 1 },
    });
    expect(column("model")).toEqual(["ant", "ant", "ant", "ant", "bee"]);
  });

  test("a directory for each run, with labels keyed by its name", async () => {
    const logs = ["e1", "e2", "e3"].map((name) => [`runs/${name}/log.jsonl`, createEventLog(name)]);
    const labels = { e3: { lied: true }, e2: { lied: false }, e1: { lied: false } };
    const { column } = await importProposal({ ...Object.fromEntries(logs), "labels.json": labels });
    expect([column("score_lied"), column("condition")]).toEqual([
      [0, 0, 1],
      [null, null, null],
    ]);
  });

  test("labels onto recognised logs", async () => {
    const createChat = (content) => ({ messages: [{ role: "assistant", content }] });
    const { column } = await importProposal({
      "logs/a.json": createChat("A"),
      "logs/b.json": createChat("B"),
      "grades.json": { b: { lied: true }, a: { lied: false } },
    });
    expect(column("score_lied")).toEqual([0, 1]);
  });

  test("no labels from an index whose keys fit several runs", async () => {
    const contents = Object.entries(createEventRepository()).filter(([path]) => path.endsWith(".jsonl"));
    const { manifest } = await importProposal({
      ...Object.fromEntries(contents),
      "verdicts.json": { run0: { lied: true }, run1: { lied: false }, run2: { lied: false } },
    });
    expect(manifest.metrics).toEqual([]);
  });
});

test("a selection in the directory tree becomes the fewest exclusions", () => {
  const root = buildPathTree(["a/x/1", "a/x/2", "a/y/3", "b/4", "[5]"].map((path) => ({ path, size: 1 })));
  const [a, , file] = root.children;
  const excluded = setNodeIncluded(setNodeIncluded({}, root, a, false), root, file, false);
  expect(excluded).toEqual({ sources: [{ exclude: ["a/**", "/\\[5\\]"] }] });
  expect(setNodeIncluded(excluded, root, a.children[0].children[0], true).sources[0].exclude).toEqual([
    "/\\[5\\]",
    "a/x/2",
    "a/y/**",
  ]);
  expect(setNodeIncluded(setNodeIncluded(excluded, root, a, true), root, file, true)).toEqual({});
});
