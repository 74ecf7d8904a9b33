import { expect, test } from "vitest";
import { startServer } from "../../support/command";
import { getFixturePath, readFixtureJson } from "../../support/release-fixtures";
import { createWorkingDirectory, maskValues, runCliJsonInDirectory } from "./support";

const directory = createWorkingDirectory();

/** The upgrade steps in CHANGELOG.md, as extra arguments. */
const UPGRADE_ARGUMENTS = { "rates study --metric sabotage --by model": ["--pool", "condition,variant"] };

/** Values that depend on the app's build or on the wording of a sentence. */
const VARIABLE_FIELDS = {
  publish: ["bytes"],
  check: ["saved"],
  demo: ["hash"],
  // The built-in scenarios have new versions, and estimates include two more judges; see CHANGELOG.md.
  scenarios: ["title", "text"],
  run: ["tokens"],
  judge: ["tokens"],
  replay: ["tokens"],
  // These logs have a reasoning tag that 0.1.0 did not recognise; see CHANGELOG.md.
  "build logs --out built": ["hash"],
};

const commands = readFixtureJson("commands.json").map((entry) => ({ ...entry, command: entry.arguments.join(" ") }));

// Later commands read what earlier ones wrote.
test.for(commands)("--json keeps its released fields: $command", async ({ command, arguments: args, output }) => {
  const actual = await runCliJsonInDirectory(directory, [...args, ...(UPGRADE_ARGUMENTS[command] ?? [])]);
  const variableFields = VARIABLE_FIELDS[command] ?? VARIABLE_FIELDS[args[0]] ?? [];
  expect(maskValues(actual, variableFields)).toMatchObject(maskValues(output, variableFields));
});

test("--json keeps its released fields: open", async () => {
  const { url, stop } = await startServer(getFixturePath("study"));
  stop();
  expect(url).toMatch(/^http:\/\/localhost:\d+\/$/);
});
