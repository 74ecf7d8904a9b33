// The README, the tutorial and the links. manual-examples.test.ts runs the commands of the other pages.
import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import { PUBLIC_STUDIES } from "../../../src/sources/public-studies";
import { getProjectPath } from "../../support/command";
import { hasCorpus } from "../../support/corpus";
import { writeFiles } from "../../support/custom-logs";
import { createEvalLog, createLogHeader, createSample, createScores } from "../../support/logs";
import { MANUAL_PAGES, createWorkingDirectory, listPageCommands, readPage, runPageCommand } from "../../support/manual";
import { startMockGitHub } from "../../support/mock-sources/github";
import { readPublicRepositories } from "../../support/mock-sources/public-studies";

const { repository, commit, path: logDirectory } = PUBLIC_STUDIES.find(({ id }) => id === "geode-petri");
const SETUP_PATH = "data/public-studies/geode-petri.yaml";
const setup = parse(readPage(SETUP_PATH));

/** Six runs with the metrics of the tutorial's study. */
function generateLog(name) {
  const samples = Array.from({ length: 6 }, (_, index) => {
    const score = 1 + ((index + name.length) % 5);
    const scores = createScores(score, { broken_tool_use: score, input_hallucination: score });
    return createSample(`scenario-${index}`, { uuid: `${name}-${index}`, ...scores });
  });
  return createEvalLog(name, samples, createLogHeader({ task_id: name })).bytes;
}

/** Runs the tutorial's commands in order, and returns each with its standard output. */
async function runTutorial(repositories, setupYaml) {
  const github = await startMockGitHub(repositories);
  onTestFinished(github.stop);
  const cwd = createWorkingDirectory();
  writeFiles(cwd, { [SETUP_PATH]: setupYaml });
  const steps = [];
  for (const step of listPageCommands("docs/tutorial.md"))
    steps.push({ ...step, ...(await runPageCommand(step.command, cwd, github.env)) });
  expect(statSync(join(cwd, "geode.html")).size).toBeGreaterThan(1_000_000);
  return steps;
}

const splitLines = (text) => text.split("\n").map((line) => line.trim().replace(/ +/g, " "));

test.runIf(hasCorpus)("the tutorial's commands print its figures from the authors' logs", async () => {
  const steps = await runTutorial(readPublicRepositories(), readPage(SETUP_PATH));
  const stepsWithOutput = steps.filter(({ output }) => output);
  expect(stepsWithOutput).toHaveLength(4);
  for (const { command, output, stdout } of stepsWithOutput)
    for (const line of splitLines(output).filter((line) => line !== "…"))
      expect(splitLines(stdout), command).toContain(line);
});

test.skipIf(hasCorpus)("the tutorial's commands run on generated logs", async () => {
  const logs = Object.fromEntries(setup.sources.map(({ files }) => [`${logDirectory}/${files}`, generateLog(files)]));
  // The authors' figures do not hold on other logs, so `check` would exit with 1.
  const steps = await runTutorial({ [repository]: { refs: { [commit]: logs } } }, stringify({ ...setup, claims: [] }));
  expect(steps[0].stdout).toContain("Wrote 42 trajectories");
});

test("the README's commands run as written", async () => {
  const cwd = createWorkingDirectory();
  mkdirSync(join(cwd, "logs"));
  writeFileSync(join(cwd, "logs/audit.eval"), generateLog("audit.eval"));
  for (const { command } of listPageCommands("README.md")) await runPageCommand(command, cwd);
  expect(existsSync(join(cwd, "site/index.html"))).toBe(true);
});

/** The anchors that GitHub gives to the headings of `page`. */
function listAnchors(page) {
  const prose = readPage(page).replace(/^```.*?^```/gms, "");
  return [...prose.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

test("every relative link resolves to a file and a heading", () => {
  const brokenLinks = [...MANUAL_PAGES, "CHANGELOG.md"].flatMap((page) =>
    [...readPage(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(getProjectPath(target)) || (anchor && !listAnchors(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(brokenLinks).toEqual([]);
});

test("the README links to every page", () => {
  const readme = readPage("README.md");
  expect(MANUAL_PAGES.filter((page) => !readme.includes(`](${page})`))).toEqual(["README.md"]);
});
