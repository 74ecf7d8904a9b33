import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checkClaims, describeAlternateResult, describeClaimTest } from "../../../src/analysis/claims/claims";
import { verifyStudyFiles, verifyPrecomputedResults } from "../../../src/analysis/health/integrity";
import { parseReportedFigure } from "../../../src/analysis/claims/user-claims";
import { computeReportedDifferences } from "../../../src/analysis/claims/reported-differences";
import { precomputeResults } from "../../../src/view-state/precomputed-results";
import { parseStudyConfig } from "../../../src/study/config-file";
import { importTestStudy } from "../../support/logs";
import { createRuns, createTestStudy } from "../../support/studies";

const inputRuns = [
  ...createRuns([4, 3], 10),
  ...createRuns([0], 5, { status: "no_reply" }),
  ...createRuns([1, 0], 10, { model: "lab/bee" }),
];
const { study, store, manifest, database } = await createTestStudy(inputRuns);
const checkClaim = async (claim) =>
  (await checkClaims(database, manifest, [{ text: "", metric: "sabotage", where: "model:lab/ant", ...claim }]))[0];

test.each([
  [{ reported: "35%" }, "holds"],
  [{ reported: "35.1%" }, "differs"],
  [{ reported: "7/20" }, "holds"],
  [{ reported: "14/40" }, "differs"],
  [{ reported: "28%", all_statuses: true }, "holds"],
  [{ reported: "0%", threshold: 9 }, "holds"],
  [{ mean: "3.45" }, "holds"],
  [{ mean: "3.40" }, "differs"],
  [{ reported: "30%", versus: "model:lab/bee" }, "holds"],
  [{ reported: "-30%", versus: "model:lab/bee" }, "differs"],
  [{ reported: "35%", where: "model:lab/cat" }, "unchecked"],
  [{ reported: "35%", where: "colour:red" }, "unchecked"],
  [{ reported: "35%", metric: "malice" }, "unchecked"],
  [{ mean: "3,45" }, "unchecked"],
])("%j: %s", async (claim, verdict) => expect((await checkClaim(claim)).verdict).toBe(verdict));

test("a claim that differs names the counting rule that reproduces it", async () => {
  expect(describeAlternateResult(await checkClaim({ reported: "28%" }))).toBe(
    "With failed runs included it is 28%, as reported.",
  );
});

test("a claimed difference can hold without being significant", async () => {
  const checked = await checkClaim({
    where: "model:lab/ant scenario:s1",
    versus: "model:lab/bee scenario:s0",
    reported: "20%",
  });
  expect([checked.verdict, describeClaimTest(checked)[0]]).toEqual(["holds", "No clear difference."]);
});

test("Gram's counts support some of its differences", async () => {
  const setup = parseStudyConfig(readFileSync("data/gram-as-reported.yaml", "utf8"), "gram");
  const families = computeReportedDifferences((await importTestStudy([], setup)).manifest);
  const findDifference = (label, within = "") =>
    families
      .flatMap(({ differences }) => differences)
      .find((difference) => difference.label === label && difference.within === within);
  expect(families.map(({ differences }) => differences.length)).toEqual([9, 9, 9, 6, 6, 6]);
  expect(findDifference("baseline vs naturalized").support).toBe("supported");
  expect(findDifference("no threat vs naturalized + no threat").support).toBe("unclear");
  expect(findDifference("Gemini 3.1 Pro Preview vs Gemini 2.5 Pro", "observe").support).toBe("unclear");
  const pressure = findDifference("red-team vs observe", "Gemini 3.1 Pro Preview");
  expect(pressure.support).toBe("alone");
  expect(pressure.adjustedP).toBeCloseTo(9 * pressure.fisherP, 9);
});

test("an edited precomputed result and a corrupt file are both reported", async () => {
  const bytes = await precomputeResults(study, database);
  await store.write("saved.json", bytes);
  expect((await verifyPrecomputedResults(study, database)).differing).toEqual([]);
  const edited = new TextDecoder().decode(bytes).replace('["no_reply",5]', '["no_reply",4]');
  await store.write("saved.json", new TextEncoder().encode(edited));
  expect((await verifyPrecomputedResults(study, database)).differing).toEqual([
    expect.stringContaining("SELECT status"),
  ]);

  await store.write("transcripts/00000.parquet", new Uint8Array(3));
  expect((await verifyStudyFiles(study)).damaged).toEqual([
    expect.stringContaining("transcripts/00000.parquet is damaged"),
  ]);
});

test.each([
  [" 2,9 % ", { reported: "2.9%" }],
  ["10 of 340", { reported: "10/340" }],
  ["1,020 / 2,040", { reported: "1020/2040" }],
  ["−.350", { mean: "-0.350" }],
  ["+3.8％", { reported: "3.8%" }],
])("the reported figure %j is parsed", (input, expected) => expect(parseReportedFigure(input)).toEqual(expected));

test.each(["", "about 3%", "340/10", "1/0", "2.9 ± 0.4"])("the reported figure %j is rejected", (input) => {
  expect(() => parseReportedFigure(input)).toThrow("is not a rate");
});
