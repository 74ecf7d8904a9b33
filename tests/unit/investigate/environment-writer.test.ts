import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { formatScenario, parseScenario } from "../../../src/audit/scenario";
import { parseEnvironment, formatEnvironment, replaceVariantsInYaml } from "../../../src/investigate/environment-file";
import { ENVIRONMENT_HEADER } from "../../support/experiments";
import { getFixturePath } from "../../support/release-fixtures";

test.each([
  ["environment.yaml", parseEnvironment, formatEnvironment],
  ["scenario.md", parseScenario, formatScenario],
])("the released %s is written byte for byte, without internal properties", (fileName, parse, serialize) => {
  const text = readFileSync(getFixturePath(fileName), "utf8");
  expect(serialize({ internal: 1, ...parse(text, fileName) })).toBe(text);
});

test.each([
  ["a comment", "edits: [{ remove: One. }]", "edits: [{ remove: Two. }] # Why b", /# Why b/],
  ["an alias to it", "edits: &shared [{ remove: One. }]", "edits: *shared", /remove: One/],
])("deleting a variant keeps another that has %s", (_, firstEdits, secondEdits, expectedText) => {
  const variants = `variants:\n  - name: a\n    ${firstEdits}\n  - name: b\n    ${secondEdits}\n`;
  const yaml = `${ENVIRONMENT_HEADER}system: One. Two.\nturns: [Begin.]\n${variants}`;
  const remaining = parseEnvironment(yaml, "test.yaml").variants.slice(1);
  const written = replaceVariantsInYaml(yaml, remaining);
  expect(parseEnvironment(written, "test.yaml").variants).toEqual(remaining);
  expect(written).toMatch(expectedText);
});
