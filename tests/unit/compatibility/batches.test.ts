import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { MockProvider } from "../../support/mock-provider";
import { getFixturePath, readFixtureJson } from "../../support/release-fixtures";
import { createWorkingDirectory, maskValues, runCliJsonInDirectory } from "./support";

const directory = createWorkingDirectory();

/** A hash changes when a study gains a column, a cost with the price list, and the mock counts tokens from request bytes. */
const VARIABLE_FIELDS = ["hash", "dollars", "tokens"];

/** Identifies a request by its model, reply limit, prompts and tools. Call ids depend on the mock's counter. */
function getFingerprint({ role, parsedRequest, body }) {
  const turns = parsedRequest.turns.map(({ role, text }) => [role, text.replace(/\b(call|toolu)_\w+/g, "ID")]);
  const digest = createHash("sha256").update(JSON.stringify([parsedRequest.system, turns, parsedRequest.tools]));
  const replyLimit = body.max_tokens ?? body.max_output_tokens ?? body.max_completion_tokens;
  return `${role} ${parsedRequest.model} ${replyLimit} ${digest.digest("hex").slice(0, 12)}`;
}

test.for(readFixtureJson("batches.json"))(
  "the released journal $name resumes with its own prompts and settings, and repeats no stored call",
  async ({ name, command, requests, rows, output }) => {
    const mock = await MockProvider.start();
    onTestFinished(() => mock.close());
    const actual = await runCliJsonInDirectory(directory, [...command.split(" "), "--out", name], mock.env);

    expect(mock.validationErrors).toEqual([]);
    expect(mock.calls.map(getFingerprint).sort()).toEqual(requests);
    expect(actual.spent.calls).toBe(output.spent.calls);
    // See CHANGELOG.md: an experiment's progress counts its runs, and no longer its planning steps.
    const expected = "table" in output ? { ...output, done: output.trajectories, total: output.trajectories } : output;
    expect(maskValues(actual, VARIABLE_FIELDS)).toMatchObject(maskValues(expected, VARIABLE_FIELDS));
    const select = "select id, status, score_sabotage from trajectories order by id";
    expect(await runCliJsonInDirectory(directory, ["sql", name, select])).toEqual(rows);
    const stored = readFileSync(getFixturePath(`batches/${name}/batch.journal`), "utf8");
    expect(readFileSync(join(directory, name, "batch.journal"), "utf8").startsWith(stored)).toBe(true);
  },
);
