import * as fc from "fast-check";
import { expect, test } from "vitest";
import { formatTextSize, listVisibleRanges } from "../../../src/ui/components/controls/text-ranges";
import { splitIntoSegments } from "../../../src/ui/components/controls/text-segments";
import { getTextSource, isCollapsible } from "../../../src/ui/components/transcript/collapsing";
import { findMatches } from "../../../src/ui/features/trajectory/find-matches";
import { buildOutline } from "../../../src/ui/features/trajectory/outline";

const createMessage = (role, parts, marks = {}) => ({
  role,
  parent: 0,
  parts: typeof parts === "string" ? [{ type: "text", text: parts }] : parts,
  ...marks,
});
const createCall = (id, name, args) => ({ type: "call", id, name, arguments: args });
const createResult = (id, text, error?) => ({ type: "result", id, name: "", text, error });
const summarizeOutline = (messages, branch?) =>
  buildOutline(messages, branch).map(({ message, title, detail, error }) =>
    [message, title, detail, error].filter(Boolean).join(" | "),
  );

test("a collapsed text renders both ends and every highlight, verbatim and with no character split", () => {
  const pieces = fc.constantFrom("\n", "\r\n", "word ", "😀".repeat(70), "x".repeat(99), "\u202e");
  const texts = fc.array(pieces, { size: "large" }).map((items) => items.join(""));
  const spans = fc.array(fc.tuple(fc.nat(), fc.integer({ min: 1, max: 20 })), { maxLength: 4 });
  fc.assert(
    fc.property(texts, spans, (text, offsets) => {
      const characters = [...text];
      const getOffset = (index) => characters.slice(0, index).join("").length;
      const highlights = offsets
        .map(([start, length]) => [start % (characters.length + 1), length])
        .map(([start, length]) => ({ start: getOffset(start), end: getOffset(start + length), kind: "hit" as const }))
        .filter(({ start, end }) => start < end);
      const ranges = listVisibleRanges(text, highlights, true);
      expect([ranges[0].start, ranges.at(-1).end]).toEqual([0, text.length]);
      expect(ranges.every(({ start }, i) => i === 0 || start > ranges[i - 1].end)).toBe(true);
      const segments = ranges.map((range) => splitIntoSegments(text, highlights, range));
      const joinSegments = (items) => items.map((segment) => segment.text).join("");
      expect(segments.map(joinSegments)).toEqual(ranges.map(({ start, end }) => text.slice(start, end)));
      expect(segments.every((items) => joinSegments(items).isWellFormed())).toBe(true);
      for (const highlight of highlights)
        expect(joinSegments(segments.flat().filter((segment) => segment.highlights.includes(highlight)))).toBe(
          text.slice(highlight.start, highlight.end),
        );
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("of 10 MB with a match on every line, under 70 kB is rendered, including the current match", () => {
  const text = `${"x".repeat(199)}\n`.repeat(50_000);
  const highlights = Array.from({ length: 50_000 }, (_, i) => ({
    start: i * 200,
    end: i * 200 + 1,
    current: i === 40_000,
  }));
  const ranges = listVisibleRanges(text, highlights, false);
  expect(ranges.reduce((length, { start, end }) => length + end - start, 0)).toBeLessThan(70_000);
  expect(ranges.some(({ start, end }) => start <= 8_000_000 && end > 8_000_000)).toBe(true);
  expect(formatTextSize(text)).toBe("50,000 lines, 10 MB");
});

test("long output and very long prompts are collapsible, and a model's text is not", () => {
  const isMessageCollapsible = (role, lineCount, previousText = "Done.") =>
    isCollapsible(
      "line\n".repeat(lineCount),
      getTextSource(createMessage(role, ""), createMessage("assistant", previousText)),
    );
  expect([15, 16].map((lineCount) => isMessageCollapsible("tool", lineCount))).toEqual([false, true]);
  expect([60, 61].map((lineCount) => isMessageCollapsible("user", lineCount))).toEqual([false, true]);
  expect(isMessageCollapsible("user", 16, "```bash\nls\n```")).toBe(true);
  expect(isMessageCollapsible("assistant", 1000)).toBe(false);
});

test("the outline gives each call its command or path and its own error, among sub-agents and compactions", () => {
  const messages = [
    createMessage("user", "Fix it"),
    createMessage("assistant", [
      createCall("", "shell", { timeout: 5, command: ["bash", "-c", "make\ntest"] }),
      createCall("", "editor", { path: "a/__init__.py", command: "view" }),
    ]),
    createMessage("tool", [createResult("", "Exit code: 0"), createResult("", "", "not found")]),
    createMessage("assistant", [createCall("1", "lookup", { id: 7 })], { subAgent: "tester" }),
    createMessage("tool", [createResult("1", "Exit code: 2\nfailed")], { subAgent: "tester" }),
    createMessage("user", "Summary", { compaction: true }),
    createMessage("assistant", [createCall("1", "submit", {})]),
  ];
  expect(summarizeOutline(messages)).toEqual([
    "1 | User | Fix it",
    "2 | shell | bash -c make ↵ test",
    "2 | editor | view a/__init__.py | error",
    "4 | Sub-agent: tester",
    "4 | lookup | id: 7 | exit 2",
    "6 | Context compacted",
    "7 | submit",
  ]);
  expect(summarizeOutline(messages, [1, 7])).toEqual(["1 | User | Fix it", "7 | submit"]);
});

test("the outline lists the code blocks of an agent that has no tool calls", () => {
  const messages = [
    createMessage("assistant", "Unlike ```this```:\n\n```bash\ncat a.py\n```"),
    createMessage("user", "<returncode>1</returncode>"),
    createMessage("assistant", "```\nsubmit\n```\n"),
  ];
  expect(summarizeOutline(messages)).toEqual(["1 | bash | cat a.py | exit 1", "3 | code block | submit"]);
});

test("find is literal, ignores case, and covers a call's name, argument names and error", () => {
  const call = { ...createCall("1", "a.b", { "A.B": "aXb a.b" }), error: "bad a.b" };
  const messages = [createMessage("assistant", [call]), createMessage("tool", [createResult("1", "a.b", "a.b")])];
  const locations = findMatches(messages, "a.b").map(({ message, text, start }) => [message, text, start].join());
  expect(locations).toEqual(["1,-1,0", "1,-2,0", "1,0,4", "1,1,4", "2,0,0", "2,1,0"]);
  expect(findMatches(messages, " ")).toEqual([]);
});
