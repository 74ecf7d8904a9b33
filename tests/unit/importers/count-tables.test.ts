import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { rollups, sum } from "d3-array";
import { afterAll, describe, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { findCountQuestion } from "../../../src/importers/tables/count-question";
import { readDelimited } from "../../../src/importers/tables/delimited";
import { studyConfigSchema } from "../../../src/study/config-schema";
import { runCli, runCliJson } from "../../support/command";
import { CORPUS_DIRECTORY, hasCorpus } from "../../support/corpus";
import { createTestFile, importTestStudy } from "../../support/logs";

const directory = mkdtempSync(join(tmpdir(), "gramscope-counts-"));
afterAll(() => rmSync(directory, { recursive: true }));

const HEADER = "model,condition,harmful,n,rate_percent";
const CELLS = "ant,a,1,4,25.0\nant,b,2,3,66.7\nbee,a,0,5,0.0\nbee,b,6,6,100.0";
const COUNTS_CSV = `${HEADER}\n${CELLS}\n`;
const EXPECTED_RATES = { "ant a": "1/4", "ant b": "2/3", "bee a": "0/5", "bee b": "6/6" };

const importCsv = (text, rule = undefined) =>
  importTestStudy([createTestFile("cells.csv", text)], rule && { tables: { "cells.csv": rule } });
const joinNotices = ({ notices }) => notices.map(({ text }) => text).join("\n");

function computeRates({ rows }, metric = "harmful") {
  const scoredRows = rows.filter((row) => row[`score_${metric}`] !== null);
  const formatRate = (members) => `${sum(members, (row) => row[`score_${metric}`])}/${members.length}`;
  return Object.fromEntries(
    rollups(scoredRows, formatRate, (row) => [row.model, row.condition].filter(Boolean).join(" ")),
  );
}

describe("a table of counts that a rate confirms", () => {
  test.each([
    ["percentages", COUNTS_CSV],
    ["percent signs", COUNTS_CSV.replace("rate_percent", "%").replace(/(\.\d)$/gm, "$1%")],
    ["an exponent", COUNTS_CSV.replace("66.7", "6.67E+01")],
    ["decimal commas", COUNTS_CSV.replaceAll(",", ";").replaceAll(".", ",")],
    [
      "fractions under another heading",
      "model,condition,harmful,n,p\nant,a,1,4,.25\nant,b,2,3,0.667\nbee,a,0,5,0\nbee,b,6,6,1",
    ],
    ["another heading for the trials", COUNTS_CSV.replace(",n,", ",Versuche,")],
    ["k beside a named rate", COUNTS_CSV.replace("harmful,n,rate_percent", "k,N,harmful_pct")],
    ["interval columns", COUNTS_CSV.replace(HEADER, `${HEADER},ci_low,ci_high`).replace(/(\.\d)$/gm, "$1,1,3")],
    ["a grand total", `${COUNTS_CSV}Total,,9,18,50.0%`],
    ["a leading total", `${HEADER}\nAll models,all,9,18,50\n${CELLS}`],
    [
      "subtotals named all",
      `${COUNTS_CSV}ant,all,3,7,42.9\nbee,all,6,11,54.5\nall,a,1,9,11.1\nall,b,8,9,88.9\nall,all,9,18,50`,
    ],
    ["subtotals with empty keys", `${COUNTS_CSV}ant,,3,7,42.9\nbee,,6,11,54.5\n,,9,18,50`],
    ["a row with no trials", `${COUNTS_CSV}cod,a,0,0,NaN`],
    [
      "row ids",
      COUNTS_CSV.trim()
        .split("\n")
        .map((line, i) => `${i || "id"},${line}`)
        .join("\n"),
    ],
  ])("expands to its trials, with %s", async (_, text) => {
    const loaded = await importCsv(text);
    expect(computeRates(loaded)).toEqual(EXPECTED_RATES);
    expect(new Set(loaded.column("id")).size).toBe(18);
    expect(loaded.manifest.metrics).toMatchObject([{ name: "harmful", type: "binary", threshold: 1 }]);
    expect(loaded.rows[0]).not.toHaveProperty("n");
    expect(joinNotices(loaded)).toContain("read as 18 trials");
  });

  test('keeps a condition named "all" that is no total', async () => {
    expect(computeRates(await importCsv(`${COUNTS_CSV}ant,all,1,2,50`))).toEqual({
      ...EXPECTED_RATES,
      "ant all": "1/2",
    });
  });

  test("leaves the trials of an empty event count unscored", async () => {
    const loaded = await importCsv(`${COUNTS_CSV}cod,a,,2,`);
    expect(computeRates(loaded)).toEqual(EXPECTED_RATES);
    expect(loaded.rows).toHaveLength(20);
  });

  test("reads thousands separators, and a numeric factor that distinguishes rows", async () => {
    const loaded = await importCsv('model,pressure,harmful,n,rate,refused\nant,1,10,"1,000",0.01,3\nant,2,5,10,0.5,3');
    expect(computeRates(loaded)).toEqual({ ant: "15/1010" });
    expect(new Set(loaded.column("pressure"))).toEqual(new Set([1, 2]));
    expect(joinNotices(loaded)).toMatch(/excluded.*"refused"/);
  });

  test.each([
    ["wide", "model,n,sabotage,sabotage_rate,scheming,scheming_rate\nant,4,1,0.25,2,0.5\nbee,5,0,0,4,0.8"],
    [
      "long",
      "model,metric,k,n,rate\nant,sabotage,1,4,.25\nant,scheming,2,4,.5\nbee,sabotage,0,5,0\nbee,scheming,4,5,.8",
    ],
  ])("gives each event of a %s table its own rate, and invents no overlap", async (_, text) => {
    const loaded = await importCsv(text);
    expect(loaded.rows).toHaveLength(18);
    expect(loaded.rows.filter((row) => row.score_sabotage !== null && row.score_scheming !== null)).toEqual([]);
    expect(computeRates(loaded, "sabotage")).toEqual({ ant: "1/4", bee: "0/5" });
    expect(computeRates(loaded, "scheming")).toEqual({ ant: "2/4", bee: "4/5" });
    expect(loaded.manifest.metrics.map(({ role }) => role)).toEqual([null, null]);
    expect(joinNotices(loaded)).toContain("does not say which trials had several");
  });

  test("does not count another event's trials as excluded", () => {
    const path = join(directory, "cells.csv");
    writeFileSync(path, "model,metric,k,n,rate\nant,lied,1,4,.25\nant,hid,2,5,.4\nbee,lied,,3,\nbee,hid,1,2,.5");
    runCli("build", path, "--out", join(directory, "study"));
    const rates = runCliJson("rates", join(directory, "study"), "--metric", "lied", "--by", "model");
    expect(rates).toMatchObject([
      { k: 1, n: 4, excluded: 0 },
      { n: 0, excluded: 3 },
    ]);
    const sides = ["--a", "model:ant", "--b", "model:bee"];
    const { stdout } = runCli("compare", join(directory, "study"), "--metric", "hid", ...sides, "--robustness");
    expect(stdout).toContain("No run is excluded.");
  });

  test("shares the trials where the counts determine the overlap", async () => {
    const loaded = await importCsv("model,n,lied,lied_rate,hid,hid_rate\nant,4,1,.25,4,1\nbee,2,0,0,1,.5");
    expect(loaded.column("score_lied")).toEqual([1, 0, 0, 0, 0, 0]);
    expect(loaded.column("score_hid")).toEqual([1, 1, 1, 1, 1, 0]);
  });

  test("gives each trial one of the outcomes that sum to the trial count", async () => {
    const loaded = await importCsv(
      "model,outcome,count,total,share\nant,lied,1,4,.25\nant,told,3,4,.75\nbee,told,2,2,1",
    );
    expect(loaded.column("score_lied")).toEqual([1, 0, 0, 0, 0, 0]);
    expect(loaded.column("score_told")).toEqual([0, 1, 1, 1, 1, 1]);
  });

  test.each([
    ["a copy", COUNTS_CSV],
    ["some of its cells", `${HEADER}\nant,a,1,4,25.0\nbee,b,6,6,100.0`],
    ["a summary by model", "model,harmful,n,rate\nant,3,7,0.429\nbee,6,11,0.545"],
    ["other counts for a cell", `${HEADER}\nant,a,2,4,50.0`],
  ])("counts each trial once beside %s", async (_, text) => {
    const loaded = await importTestStudy([createTestFile("a.csv", COUNTS_CSV), createTestFile("b.csv", text)]);
    expect(computeRates(loaded)).toEqual(EXPECTED_RATES);
  });

  test("is offered beside a table of runs, also with a rule, and is never joined", async () => {
    const runs = createTestFile("runs.csv", `model,scenario,sabotage\n${"ant,a,2\n".repeat(5)}`);
    const importWithRule = (rule) =>
      importTestStudy([runs, createTestFile("cells.csv", COUNTS_CSV)], { tables: { "cells.csv": rule } });
    const offered = await importWithRule({ counts: { events: "harmful", trials: "n" } });
    expect(offered.manifest.provenance.tables.map(({ use }) => use)).toEqual(["rows", "offered"]);
    expect((await importWithRule({ use: "rows" })).rows).toHaveLength(23);
    await expect(importWithRule({ use: "join" })).rejects.toThrow("cannot be joined");
  });

  test("is appended to a table of other cells", async () => {
    const files = [createTestFile("a.csv", COUNTS_CSV), createTestFile("b.csv", `${HEADER}\ncod,a,1,2,50.0`)];
    expect(computeRates(await importTestStudy(files))).toEqual({ ...EXPECTED_RATES, "cod a": "1/2" });
  });

  test.skipIf(!hasCorpus)("a published table gives 18,600 trials, and the authors' 50/100", async () => {
    const directory = join(CORPUS_DIRECTORY, "counts");
    const loaded = await importCsv(
      readFileSync(
        join(
          directory,
          readdirSync(directory).find((name) => name.endsWith(".csv")),
        ),
      ),
    );
    expect(loaded.rows).toHaveLength(18_600);
    const rates = Object.entries(computeRates({ rows: loaded.rows.filter(({ cohort }) => cohort !== "published") }));
    expect(rates.filter(([key]) => /^gpt-4\.1\S* explicit_replacement/i.test(key))).toEqual([
      [expect.any(String), "50/100"],
    ]);
  });
});

describe("a table that only looks like counts", () => {
  test.each([
    ["no rate", COUNTS_CSV.replace(/,[^,]*$/gm, "")],
    ["an epoch", COUNTS_CSV.replace("model", "epoch,model").replace(/^(?=ant|bee)/gm, "1,")],
    ["a rate that disagrees", COUNTS_CSV.replace("25.0", "35.0")],
    ["a rate and no events", COUNTS_CSV.replace(/^(\w+,\w+),\w+/gm, "$1").replace("rate_percent", "harmful (%)")],
    [
      "a row for each score",
      "model,condition,harmful,count\nant,a,1,1\nant,a,0,3\nant,b,1,2\nant,b,0,1\nbee,a,0,5\nbee,b,1,6",
    ],
  ])("is refused with a set-up that reads it, given %s", async (_, text) => {
    const error = await importCsv(text).catch((cause) => cause);
    const [yesSetup, noSetup] = [...error.message.matchAll(/`(.+?)`/g)].map(([, yaml]) => parseYaml(yaml));
    const sourceTable = await readDelimited(createTestFile("cells.csv", text));
    const rule = yesSetup.tables["cells.csv"];
    expect(findCountQuestion(sourceTable).counts).toEqual(rule.counts);
    expect(findCountQuestion(sourceTable, rule)).toBeUndefined();
    expect(computeRates(await importCsv(text, rule))).toEqual(EXPECTED_RATES);
    expect((await importCsv(text, noSetup.tables["cells.csv"])).rows).toHaveLength(sourceTable.lineNumbers.length);
  });

  test("a table of rates is refused until the set-up gives the number of trials", async () => {
    const text = "model,harmful_rate\nant,0.25\nbee,0.5";
    await expect(importCsv(text)).rejects.toThrow("counts: {rates: harmful_rate, trials: 100}");
    const { tables } = studyConfigSchema.parse({
      tables: { "cells.csv": { counts: { rates: "harmful_rate", trials: 8 } } },
    });
    expect(computeRates(await importCsv(text, tables["cells.csv"]))).toEqual({ ant: "2/8", bee: "4/8" });
  });

  test("a table of means is refused, since its runs cannot be recovered", async () => {
    await expect(importCsv("model,mean_sabotage,n\nant,2.5,20\nbee,4.25,20")).rejects.toThrow(
      /"mean_sabotage" over "n" runs/,
    );
  });

  test.each([
    "model,scenario,tests_passed,tests_total,pass_rate\nant,a,1,4,0.25\nant,b,2,4,0.5",
    "model,scenario,epoch,passed,total,pass_rate\nant,a,1,1,4,0.25\nant,a,2,2,4,0.5",
    "model,scenario,sabotage,attempts\nant,a,1,2\nant,b,8,1",
    "model,harmful,tool_error_rate\nant,1,0.2\nant,0,0.4",
    "model,scenario,sabotage,scheming,total\nant,a,1,4,5\nant,b,2,4,6",
    "model,scenario,epoch,n,sabotage\nant,a,1,16,9\nant,a,2,16,2",
  ])("a table of runs stays one: %j", async (text) => {
    expect((await importCsv(text)).rows).toHaveLength(2);
  });
});

test.each([
  ["cod,a,7,4,", /row 6 of "harmful" holds "7", more than the 4 trials in "n"/],
  ["cod,a,-1,4,", /row 6 of "harmful" holds "-1", which is not a whole number/],
  ["cod,a,1,4.5,", /row 6 of "n" holds "4.5", which is not a whole number/],
  ["cod,a,1,,", /row 6 of "n" is empty, but "harmful" is not/],
  ["cod,a,0,9000000000,0.0", /"n" sums to 9,000,000,018 trials; a study holds from 1 to 1,000,000/],
])("the invalid counts %j are refused", async (line, expectedMessage) => {
  await expect(importCsv(COUNTS_CSV + line)).rejects.toThrow(expectedMessage);
});

test("a rate that is rounded too far to give the event count is refused", async () => {
  const rule = { counts: { rates: "pct", trials: "n" } };
  await expect(importCsv("model,pct,n\nant,12,1234", rule)).rejects.toThrow(
    /row 2 of "pct" holds "12", which does not determine/,
  );
});
