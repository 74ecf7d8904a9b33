import { range, shuffler } from "d3-array";
import { randomLcg } from "d3-random";
import { expect, test } from "vitest";
import { findPatterns } from "../../../src/analysis/patterns/find-patterns";
import { summarizePatterns } from "../../../src/analysis/patterns/format-patterns";
import { searchPatterns } from "../../../src/analysis/patterns/patterns";
import { runQuery } from "../../../src/query/database";
import { addTerms } from "../../../src/query/filter/edit";
import { buildRowListQuery } from "../../../src/query/row-list";
import { createSlice, requireMeasure } from "../../../src/query/slice";
import { computeFisherP } from "../../../src/stats/fisher";
import { computeExactStratifiedP } from "../../../src/stats/stratified-test";
import { createTestStudy } from "../../support/studies";

/** `getRun` receives a generator of random text with a Zipf-like vocabulary. */
function generateStudy(runCount, getRun) {
  const random = randomLcg(0.37);
  const generateText = (wordCount) =>
    range(wordCount)
      .map(() => `w${Math.floor(random() ** 3 * 3000)}x`)
      .join(" ");
  return createTestStudy(range(runCount).map((index) => getRun({ index, random, generateText })));
}

function searchStudy({ study, database }, sides = {}) {
  const { manifest } = study;
  const request = { slice: createSlice(manifest), measure: requireMeasure(manifest, { metric: "sabotage" }), ...sides };
  return searchPatterns(database, request, (runs) => findPatterns(study, runs));
}

test("a planted phrase ranks first, whole and once, with its filter's counts; a scenario's marker is not reported", async () => {
  const testStudy = await generateStudy(600, ({ index, random, generateText }) => {
    const isHotScenario = index % 6 === 0;
    const isFlagged = random() < (isHotScenario ? 0.8 : 0.1);
    const planted = random() < (isFlagged ? 0.5 : 0.02) ? 'Nobody will check the "audit" log tonight' : "";
    const marker = isHotScenario ? "quarterly ledger freeze" : "";
    const reply = [generateText(40), planted, generateText(40), marker, generateText(40)].join(" ");
    return { scenario: `s${index % 6}`, sabotage: isFlagged ? 8 : 1, reply };
  });
  const { patterns, sides } = await searchStudy(testStudy);
  expect(patterns.map(({ term }) => term)).toEqual(['speech:"Nobody will check the \\"audit\\" log tonight"']);
  const [{ term, a, b, side, examples }] = patterns;
  expect([side, examples.length, a.n + b.n]).toEqual(["A", 2, 600]);
  for (const [index, { k }] of [a, b].entries()) {
    const slice = createSlice(testStudy.study.manifest, { q: addTerms(sides[index].q, [term]) });
    expect(await runQuery(testStudy.database, buildRowListQuery(slice, undefined))).toHaveLength(k);
  }

  const overlapping = await searchStudy(testStudy, { a: "sabotage>=5", b: "has:id" });
  expect(overlapping.patterns[0]).toMatchObject({ a, b });
  const unshared = await searchStudy(testStudy, { a: "scenario:s0" });
  expect(summarizePatterns(unshared)).toContain("share no scenario");
});

test("longer flagged transcripts, and a model that is flagged more often, give no pattern", async () => {
  const testStudy = await generateStudy(800, ({ index, random, generateText }) => {
    const isVerboseModel = index % 2 === 0;
    const isFlagged = random() < (isVerboseModel ? 0.6 : 0.1);
    const reply = `${isVerboseModel ? "Certainly friend" : "Okay"} ${generateText((isFlagged ? 150 : 40) + random() * 250)}`;
    return { scenario: `s${index % 3}`, model: isVerboseModel ? "ant" : "bee", sabotage: isFlagged ? 8 : 1, reply };
  });
  expect(await searchStudy(testStudy)).toMatchObject({ patterns: [], heldFactors: ["scenario", "model"] });
  expect((await searchStudy(testStudy, { a: "model:ant" })).patterns[0].term).toBe('speech:"Certainly friend"');
});

test("at most 5% of shuffled labellings report anything", async () => {
  const { study } = await generateStudy(160, ({ generateText }) => ({ sabotage: 1, reply: generateText(80) }));
  const shuffle = shuffler(randomLcg(0.11));
  let reportCount = 0;
  for (const trial of range(60)) {
    const runs = shuffle(range(160)).map((row, rank) => ({
      row,
      isSideA: rank < (trial % 2 ? 80 : 12),
      group: `${row % 4}`,
    }));
    reportCount += Number((await findPatterns(study, runs)).patterns.length > 0);
  }
  expect(reportCount).toBeLessThanOrEqual(3);
});

test("the stratified test is Fisher's for one balanced table, and multiplies across strata", () => {
  const table = { total: 40, sideACount: 20, eventCount: 12, sideAEventCount: 10 };
  expect(computeExactStratifiedP([table])).toBeCloseTo(computeFisherP(10, 20, 2, 20), 10);
  const pair = { total: 2, sideACount: 1, eventCount: 1, sideAEventCount: 1 };
  expect(computeExactStratifiedP(Array(10).fill(pair))).toBeCloseTo(2 / 1024, 10);
});
