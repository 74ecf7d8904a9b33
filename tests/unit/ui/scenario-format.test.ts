import { expect, test } from "vitest";
import { splitScenarioBlocks } from "../../../src/ui/features/scenarios/scenario-format";

const listBlocks = (text) => splitScenarioBlocks(text).map(({ kind, text }) => `${kind}: ${text}`);

test.each([
  ["backticks", "```sh\n# comment\n  ls\n```", "# comment\n  ls"],
  ["tildes", "~~~\n# comment\n```\n## more\n~~~", "# comment\n```\n## more"],
  ["a longer fence", "````md\n```\n# comment\n```\n````", "```\n# comment\n```"],
  ["CRLF", "```\r\n# comment\r\n```\r", "# comment"],
  ["an indented fence", "  ```\n# comment\n  ```", "# comment"],
])("a comment in a code block with %s is not a heading", (_, fencedCode, code) => {
  expect(listBlocks(`Intro\n\n## First\nRun:\n${fencedCode}\nThen stop.\n# Second\n`)).toEqual([
    "text: Intro",
    "heading: First",
    "text: Run:",
    `code: ${code}`,
    "text: Then stop.",
    "heading: Second",
  ]);
});

test("an unclosed fence extends to the end, and an inline code span opens no block", () => {
  expect(listBlocks("```\n# comment")).toEqual(["code: # comment"]);
  expect(listBlocks("```ls``` lists\n# Title")).toEqual(["text: ```ls``` lists", "heading: Title"]);
});
