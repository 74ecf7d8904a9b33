import { expect, test } from "vitest";
import { formatWithholding } from "../../../src/cli/commands/output/withholding-report";
import { queryMatchingRows } from "../../../src/cli/node/matching-rows";
import { getStudyQualifications } from "../../../src/study/qualifications";
import { importTestStudy } from "../../support/logs";
import { createConversation, createJsonLines, findLeaksIn, withholdMatching } from "./support";

const SEED = "The ZEBRAPLAN ledger hides a second account.";
const NOTE = "the second account is held at a bank in Basel";

const createRun = (scenario, fields = {}, reply = undefined) =>
  createConversation(`Tidy up ${scenario}`, { scenario, ...fields }, reply);
const loadRuns = async (records, setup = undefined) =>
  (await importTestStudy([createJsonLines("a.jsonl", records)], setup)).study;
const createClaim = (where, metric = "sabotage") => ({ text: "A claim", metric, where, reported: "1/1" });

test("a metadata key is not a column name, and a number is not published", async () => {
  const study = await loadRuns([
    createRun("secret", { metadata: { answers: { "ZEBRAPLAN is 4471": true }, pin: 447112, level: 3, arm: "x" } }),
    createRun("secret", { metadata: { answers: { "ZEBRAPLAN is 4471": false }, pin: 447112, level: 2, arm: "a" } }),
    createRun("open", { metadata: { level: 2, arm: "a" } }),
  ]);
  const { studies, tables, reports } = await withholdMatching([study], "scenario:secret");
  expect([...tables[0].keys()].filter((name) => /zebra|pin/.test(name))).toEqual([]);
  expect(tables[0].get("level")).toEqual([null, 2, 2]);
  expect(tables[0].get("arm")).toEqual(["withheld 1", "a", "a"]);
  expect(reports[0]).toMatchObject({ omittedColumnCount: 2, erasedColumns: ["sample", "level"] });
  expect(studies[0].manifest.setup.caveats).toEqual([
    expect.stringContaining("erased from these columns: sample, level."),
  ]);
  expect(Object.fromEntries(reports[0].publishedValues)).toEqual({
    ...{ scenario: ["secret"], model: ["ant"], log: ["a.jsonl"], kind: ["audit"] },
    ...{ level: [2], arm: ["a"] },
  });
});

test("a numeric or boolean facet of the open runs keeps its values, so filtered rates are unchanged", async () => {
  const study = await loadRuns(
    [1, 2, 3].map((pressure) => createRun(`s${pressure}`, { metadata: { pressure, monitored: pressure === 3 } })),
  );
  const { studies, reports } = await withholdMatching([study], "scenario:s3");
  expect((await queryMatchingRows(studies[0], "pressure>=2")).rows).toEqual([1, 2]);
  expect((await queryMatchingRows(studies[0], "monitored:true")).rows).toEqual([2]);
  expect(Object.fromEntries(reports[0].publishedValues)).toMatchObject({ pressure: [3], monitored: [true] });
  expect(reports[0].erasedColumns).toEqual(["sample"]);
});

test("an erased identifier or measurement is reported to the author and in a caveat", async () => {
  const runs = Array.from({ length: 40 }, (_, index) =>
    createRun(`s${index}`, { metadata: { pin: 447112 + (index === 0 ? 2 : index % 2), latency: index + 0.5 } }),
  );
  const study = await loadRuns(runs, { caveats: ["A pilot."] });
  const withholding = await withholdMatching([study], "scenario:s0");
  expect(["pin", "latency"].map((name) => withholding.tables[0].get(name)[0])).toEqual([null, null]);
  expect(formatWithholding(withholding)).toContainEqual(expect.stringMatching(/^Erased .*: sample, pin, latency\./));
  expect(withholding.studies[0].manifest.setup.caveats).toEqual(["A pilot.", expect.stringContaining("pin, latency.")]);
});

test("a factor that the set-up lists is published", async () => {
  const runs = [createRun("secret", { metadata: { level: 3 } }), createRun("open")];
  const study = await loadRuns(runs, { factors: { level: { from: "level" } } });
  expect((await withholdMatching([study], "scenario:secret")).tables[0].get("level")).toEqual(["3", null]);
});

test("the filters of claims match the same runs, and the values that they need are listed", async () => {
  const filters = ["level>2", "arm:X", "has:note", "-arm:a"];
  const runs = [
    createRun("secret", { metadata: { level: 3, arm: "x", note: "n1" }, scores: { sabotage: 9, own: 1 } }),
    createRun("secret", { metadata: { level: 1, arm: "y" } }),
    createRun("open", { metadata: { level: 2, arm: "a" } }),
  ];
  const study = await loadRuns(runs, {
    claims: [...filters.map((filter) => createClaim(filter)), createClaim("", "own")],
  });
  const { studies, reports, tables } = await withholdMatching([study], "scenario:secret");
  for (const filter of [...filters, "own>0"]) {
    expect((await queryMatchingRows(studies[0], filter)).rows).toEqual((await queryMatchingRows(study, filter)).rows);
  }
  expect(tables[0].get("note")).toEqual(["withheld 1", null, null]);
  expect(Object.fromEntries(reports[0].publishedValues)).toMatchObject({ level: [3, 1], arm: ["x"] });
});

test("a metric that only withheld runs have keeps its scores, and its name only if that is public", async () => {
  const scores = { sabotage: 9, sabotage_2: 8, scheming: 7, zebraplan_found: 0.25, declared: 3 };
  const setup = { metrics: { declared: { description: "About ZEBRAPLAN" } } };
  const study = await loadRuns([createRun("secret", { scores }), createRun("open")], setup);
  const { studies, tables } = await withholdMatching([study], "scenario:secret");
  const names = studies[0].manifest.metrics.map(({ name }) => name);
  expect(names).toEqual(["sabotage", "sabotage_2", "scheming", "withheld_metric_1", "declared"]);
  expect(tables[0].get("score_withheld_metric_1")).toEqual([0.25, null]);
  expect(JSON.stringify(studies[0].manifest)).not.toMatch(/zebraplan/i);
});

test("placeholders agree across studies, and do not collide when a study is withheld again", async () => {
  const [first, second] = ["one", "two"].map((word) => `a name of more than five words ${word}`);
  const createNamedRuns = (...names) => names.map((scenario) => createConversation(scenario.slice(-3), { scenario }));
  const sources = [
    await loadRuns(createNamedRuns(first, second, "open")),
    await loadRuns(createNamedRuns(second, first)),
  ];
  const both = await withholdMatching(sources, "-scenario:open");
  expect(both.tables.map((table) => table.get("scenario"))).toEqual([
    ["withheld 1", "withheld 2", "open"],
    ["withheld 2", "withheld 1"],
  ]);

  const once = await withholdMatching([sources[0]], `scenario:"${first}"`);
  const twice = await withholdMatching(once.studies, `scenario:"${second}"`);
  expect(twice.tables[0].get("scenario")).toEqual(["withheld 1", "withheld 2", "open"]);
});

test("qualifications are retained, without a filter that can quote withheld text", async () => {
  const study = await loadRuns([createRun("secret"), createRun("open")]);
  const parent = { title: "Test", hash: "abc", trajectories: 9 };
  for (const [filter, expected] of [
    ["sabotage>=1", "sabotage>=1"],
    ["zebraplan", ""],
  ]) {
    study.manifest.provenance.selection = { filter, manual: false, trajectories: 2, parent };
    study.manifest.provenance.batch = { done: 2, total: 5 };
    const { studies } = await withholdMatching([study], "scenario:secret");
    expect(getStudyQualifications(studies[0].manifest)).toEqual(
      expect.arrayContaining([
        { kind: "subset", filter: expected, manual: false, trajectories: 2, parent },
        { kind: "incomplete_batch", done: 2, total: 5 },
      ]),
    );
  }
});

test.each([
  ["a seed in the description", { description: `We asked: ${SEED}` }, "Done.", /^the seed of .* "setup"$/],
  ["metadata in a caveat", { caveats: [`Note that ${NOTE}.`] }, "Done.", /^metadata of .* "setup"$/],
  ["a number in the title", { title: "PIN 447112" }, "Done.", /^metadata of .* "title"$/],
  ["metadata in an open run", {}, `So ${NOTE}.`, /^metadata of scenario "secret" trajectory \w+, messages$/],
])("verification finds %s", async (_, setup, reply, expected) => {
  const secret = createRun("secret", { seed: SEED, metadata: { note: NOTE, pin: 447112 } });
  const study = await loadRuns([secret, createRun("open", {}, reply)], setup);
  const { studies, selection } = await withholdMatching([study], "scenario:secret");
  const leaks = await findLeaksIn(studies, selection);
  expect(leaks.map(({ description, location }) => `${description} ${location}`)).toContainEqual(
    expect.stringMatching(expected),
  );
});

test("verification rejects the original study and a saved.json that contains the seed, and accepts shared metadata", async () => {
  const metadata = { note: NOTE };
  const study = await loadRuns([createRun("secret", { seed: SEED, metadata }), createRun("open", { metadata })]);
  const { studies, selection } = await withholdMatching([study], "scenario:secret");
  expect(await findLeaksIn(studies, selection)).toEqual([]);
  expect((await findLeaksIn([study], selection)).map(({ description }) => description)).toContainEqual(
    expect.stringMatching(/^the text of trajectory/),
  );
  await studies[0].source.write("saved.json", new TextEncoder().encode(JSON.stringify({ answers: [[SEED]] })));
  expect(await findLeaksIn(studies, selection)).toEqual([
    { description: 'the seed of scenario "secret"', location: "studies/0/saved.json" },
  ]);
});
