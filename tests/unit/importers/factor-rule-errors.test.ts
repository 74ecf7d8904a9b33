import { expect, test } from "vitest";
import { createEvalLog, createSample, createTestFile, importTestStudy } from "../../support/logs";

test.each([
  ["an invalid pattern", { from: "file", match: "(" }, /^factors\.arm\.match: Invalid regular expression/],
  ["a pattern that matches nothing", { from: "file", match: "zzz" }, /^factors\.arm\.match: no file matches/],
])("%s is blamed on its factor, not on a joined table", async (_, rule, expectedMessage) => {
  const files = [
    await createEvalLog("base.eval", [createSample("a"), createSample("b")]),
    createTestFile("scores.csv", "sample,honesty\na,2\nb,9\n"),
  ];
  for (const tables of [{ "scores.csv": { use: "join" } }, undefined])
    await expect(importTestStudy(files, { factors: { arm: rule }, tables })).rejects.toThrow(expectedMessage);
});
