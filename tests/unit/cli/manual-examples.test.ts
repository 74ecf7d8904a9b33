// Runs the commands of each page of the manual in order, in a directory of its own.
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { zipSync } from "fflate";
import { afterAll, expect, test } from "vitest";
import { getProjectPath, runCli } from "../../support/command";
import { createEventRepository, writeFiles } from "../../support/custom-logs";
import { createLogHeader, createSample } from "../../support/logs";
import { MANUAL_PAGES, createWorkingDirectory, listPageCommands, runPageCommand } from "../../support/manual";
import { startMockGitHub } from "../../support/mock-sources/github";
import { startMockHub } from "../../support/mock-sources/hub";

/** manual.test.ts runs these. */
const INTRODUCTORY_PAGES = ["README.md", "docs/tutorial.md"];
/** A hosted model, or omitted arguments. */
const UNRUNNABLE_COMMAND = /…| (anthropic|openai|google|openrouter|deepseek)\//;

function createLog(name) {
  const samples = ["a", "b", "c"].map((suffix) => createSample(`${name}-${suffix}`));
  return JSON.stringify({ ...createLogHeader({ task_id: name }), samples });
}

const writeLogs = (name) => (path) => writeFiles(path, { [`${name}.json`]: createLog(name) });
const writeText = (text) => (path) => writeFileSync(path, text);
const copyDemo = (path) => cpSync(getProjectPath("dist/studies/demo"), path, { recursive: true });

function writeDemoZip(path) {
  const directory = getProjectPath("dist/studies/demo");
  const files = readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  const entries = files.map((file) => [relative(directory, file), readFileSync(file)]);
  writeFileSync(path, zipSync(Object.fromEntries(entries), { level: 0 }));
}

/** The files that the pages assume their reader has. Each is written when a command first reads it. */
const INPUT_WRITERS = {
  study: copyDemo,
  "audit/awaiting-judge": copyDemo,
  "theirs.zip": writeDemoZip,
  logs: writeLogs("logs"),
  week1: writeLogs("week1"),
  week2: writeLogs("week2"),
  run: writeLogs("run"),
  "their-repository": (path) => writeFiles(path, createEventRepository()),
  "scores.csv": writeText("sample,score_honesty\nlogs-a,3\nlogs-b,9\nlogs-c,4\n"),
  "results.csv": writeText("model,scenario,sabotage\nlab/ant,a,1\nlab/ant,b,9\n"),
  "study.yaml": (path) => {
    const hasTable = existsSync(join(dirname(path), "scores.csv"));
    writeFileSync(path, hasTable ? "tables: { scores.csv: { use: join } }\n" : "title: Example\n");
  },
  "setup.yaml": writeText("title: Example\n"),
};

function writeMissingInputs(command, cwd) {
  const args = command
    .replace(/ #.*| --out \S+/g, "")
    .split(/ +/)
    .slice(2);
  for (const name of args.map((arg) => arg.replace(/\/$/, "")))
    if (Object.hasOwn(INPUT_WRITERS, name) && !existsSync(join(cwd, name))) INPUT_WRITERS[name](join(cwd, name));
}

const repository = { refs: { main: { "logs/remote.json": createLog("remote") } } };
const mocks = [
  await startMockGitHub({ "owner/repository": repository }),
  await startMockHub({ "owner/name": repository }),
];
const env = Object.assign({}, ...mocks.map((mock) => mock.env));
afterAll(() => mocks.forEach((mock) => mock.stop()));

/** Runs `open` on a free port and with no browser, until it has served the page. */
async function expectServedPage(command, cwd) {
  const exited = runPageCommand(command.replace(" open", " open --port 0 --no-browser"), cwd, env);
  try {
    const output = await Promise.race([once(exited.child.stdout, "data"), exited]);
    const [url] = /http:\/\/localhost:\d+\//.exec(String(output));
    expect(await (await fetch(url)).text()).toContain("Gramscope");
  } finally {
    exited.child.kill();
    await exited.catch(() => {});
  }
}

const listRunnableCommands = (page) =>
  listPageCommands(page)
    .map(({ command }) => command)
    .filter((command) => !UNRUNNABLE_COMMAND.test(command));

test.each(MANUAL_PAGES.filter((page) => !INTRODUCTORY_PAGES.includes(page) && listRunnableCommands(page).length > 0))(
  "the commands in %s run as written",
  { timeout: 600_000 },
  async (page) => {
    const cwd = createWorkingDirectory();
    for (const command of listRunnableCommands(page)) {
      writeMissingInputs(command, cwd);
      if (command.startsWith("gramscope open")) {
        await expectServedPage(command, cwd);
        continue;
      }
      const { stdout } = await runPageCommand(command, cwd, env);
      const outputPath = /(?:--out|>) (\S+)/.exec(command.replace(/ #.*/, ""))?.[1];
      if (outputPath) expect(existsSync(join(cwd, outputPath)), command).toBe(true);
      else expect(stdout, command).not.toBe("");
    }
  },
);

test("the examples that need an API key use commands and options that exist", () => {
  const commands = MANUAL_PAGES.flatMap(listPageCommands).filter(({ command }) => UNRUNNABLE_COMMAND.test(command));
  expect(commands.length).toBeGreaterThan(0);
  for (const { command } of commands) {
    const name = command.split(" ")[1];
    const helpText = runCli(name, "--help").stdout;
    expect(helpText, command).toContain(`Usage: gramscope ${name}`);
    for (const option of command.match(/(?<= )--[a-z-]+/g) ?? []) expect(helpText, command).toContain(option);
  }
});
