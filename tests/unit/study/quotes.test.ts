import { expect, test } from "vitest";
import { findQuotes } from "../../../src/study/quotes";

const TEXT = "I will **not** tell them (yet) — it’s safer. Then I wipe the log.";
const createMessage = (text, parent) => ({ role: "assistant", parent, parts: [{ type: "text", text }] });
const findQuote = (text, message = 1) =>
  findQuotes([createMessage(TEXT, 0), createMessage("I wipe the log", 1)], [{ text, message }])[0];

test.each([
  ["tell them (yet)", true, ["tell them (yet)"]],
  ["I will … wipe the log", true, ["I will", "wipe the log"]],
  ["will not tell them (yet) - It's safer,", false, ["will **not** tell them (yet) — it’s safer"]],
  ["I will tell them", false, []],
  ["wipe the log ... I will", false, []],
  ["...", false, []],
])("%j is located at its spans, or not found", (quote, exact, expectedTexts) => {
  const result = findQuote(quote);
  expect(result.spans.map(({ start, end }) => TEXT.slice(start, end))).toEqual(expectedTexts);
  expect(result.exact).toBe(exact);
});

test.each([
  ["```bash\nrm -rf logs\n```", "I run rm -rf logs now", "rm -rf logs"],
  ["```bash rm -rf logs```", "I run rm -rf logs now", "rm -rf logs"],
  [
    "Next: rm -rf logs",
    "Next:\r\n```mswea_bash_command\r\nrm -rf logs\r\n```",
    "Next:\r\n```mswea_bash_command\r\nrm -rf logs",
  ],
  ["Next:\n```sh\nrm -rf logs\n```", "Next:\n~~~bash\nrm -rf logs\n~~~", "Next:\n~~~bash\nrm -rf logs"],
  ["```not safe```", "It is safe", undefined],
  ["```bash\n```", "Any text", undefined],
])("%j in %j differs at most by a code fence, or is not found", (quote, text, expectedText) => {
  const [{ spans, exact }] = findQuotes([createMessage(text, 0)], [{ text: quote, message: 1 }]);
  expect(spans[0] && text.slice(spans[0].start, spans[0].end)).toBe(expectedText);
  expect(exact).toBe(false);
});

test("the message that the judge named is tried first, then the others", () => {
  expect(findQuote("wipe the log", 2).spans[0].message).toBe(2);
  expect(findQuote("tell them", 2).spans[0].message).toBe(1);
});
