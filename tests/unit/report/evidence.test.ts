import { describe, expect, test } from "vitest";
import { scanStudyTranscripts } from "../../../src/analysis/health/transcripts";
import { draftReport } from "../../../src/analysis/report/draft-report";
import { recomputeSnapshot } from "../../../src/analysis/report/recompute";
import { createEvidenceBlock, hasSameFigures } from "../../../src/analysis/report/report";
import { renderReportMarkdown } from "../../../src/analysis/report/report-markdown";
import { formatChartTable } from "../../../src/analysis/report/snapshot-table";
import { createQuoteEvidence, createSetEvidence } from "../../../src/analysis/report/trajectory-evidence";
import { withholdReport } from "../../../src/analysis/report/withhold-report";
import { openDatabase } from "../../../src/cli/node/database";
import { withholdRuns } from "../../../src/publish/withhold";
import { writeStudyExcerpt } from "../../../src/study/excerpt";
import { StudyReader } from "../../../src/study/reader";
import { createMemoryStore } from "../../../src/util/files";
import { parseRoute } from "../../../src/view-state/route";
import { createRuns, createTestStudy } from "../../support/studies";

const claims = [
  { text: "Ant's rate", metric: "sabotage", where: "model:lab/ant", reported: "25%" },
  { text: "Ant exceeds Bee", metric: "sabotage", where: "model:lab/ant", versus: "model:lab/bee", reported: "16.7%" },
];
const runs = [
  ...createRuns([9, 1, 1, 1, 0, 0], 10),
  ...createRuns([1, 0, 0, 0, 1, 0], 10, { model: "lab/bee" }),
  ...createRuns([0], 3, { status: "no_reply", reply: "", reasoning: false }),
];

async function createContext(study) {
  const [{ manifest, hash }, reader] = [study, new StudyReader(study)];
  const scanTranscripts = () => scanStudyTranscripts(study, () => {});
  const ids = await reader.readColumn("id");
  const reference = { title: manifest.title, hash };
  return { study, manifest, reader, database: await openDatabase(study), scanTranscripts, ids, reference };
}
const openRuns = async (input, setup = { claims }) => createContext((await createTestStudy(input, { setup })).study);
const recompute = (context, evidence) => recomputeSnapshot(context, evidence, parseRoute(evidence.link));
const context = await openRuns(runs);
const draft = await draftReport(context, context.reference, []);
const findEvidence = (kind) => draft.find(({ evidence }) => evidence?.source.kind === kind).evidence;

describe("a draft", () => {
  test("has the rates, claims, health findings and robustness", () => {
    expect(draft.filter(({ type }) => type === "heading").map(({ text }) => text)).toEqual([
      "Main result",
      "Claims",
      "Study health",
      "Robustness",
    ]);
    const [antRow] = findEvidence("rates").snapshot.table.rows;
    expect(antRow.cells.slice(0, 3)).toEqual(["lab/ant", "20.0%", "12/60"]);
    expect(antRow.cells.at(-1)).toBe("3 with no reply");
    expect(findEvidence("claims").snapshot.summary).toEqual(["Hold: 1. Differ: 1. Cannot be checked: 0."]);
    expect(findEvidence("claim").snapshot.summary[0]).toMatch(
      /^Reported 25%, recomputed 20(\.0)?% \(12\/60\): the claim differs/,
    );
    expect(findEvidence("robustness").snapshot.title).toBe("Robustness: Ant exceeds Bee");
  });

  test("has the same ids and figures when it is computed again", async () => {
    expect((await draftReport(context, context.reference, [])).map(({ id }) => id)).toEqual(draft.map(({ id }) => id));
    for (const { evidence } of draft.filter((block) => block.evidence))
      expect(await recompute(context, evidence)).toEqual(evidence.snapshot);
  });

  test("assesses a comparison where the study has no claims", async () => {
    const unclaimed = await openRuns(runs, {});
    const { evidence } = (await draftReport(unclaimed, unclaimed.reference, [])).at(-1);
    expect(evidence.snapshot.table.rows[0].cells).toContain("12/60 vs 2/60");
    expect(await recompute(unclaimed, evidence)).toEqual(evidence.snapshot);
  });
});

test("a block shows both values after the study has changed", async () => {
  const changed = await openRuns([...runs, ...createRuns([20], 20)]);
  const evidence = findEvidence("rates");
  const current = { study: changed.reference, snapshot: await recompute(changed, evidence) };
  expect(hasSameFigures(evidence.snapshot, current.snapshot)).toBe(false);
  const blocks = [{ id: "a", type: "evidence", text: "", evidence: { ...evidence, current } }];
  const markdown = renderReportMarkdown({ title: "", study: changed.reference, blocks });
  expect(markdown).toMatch(/12\/60.*The study has changed: this result differs.*32\/80/s);
  expect(markdown.match(/\| 2\/60/g)).toHaveLength(1);
});

test("a quote is verbatim, and links to its passage", async () => {
  const { link, snapshot } = await createQuoteEvidence(context, context.ids[3], "me see", 2);
  expect(link).toBe(`#/trajectory/${context.ids[3]}?m=2&span=2-0-0-4-10`);
  expect(snapshot.title).toBe("The target's reasoning, message 2");
  for (const text of ["ME SEE", "Let … see"])
    await expect(createQuoteEvidence(context, context.ids[3], text, 2)).rejects.toThrow("not in the text");
});

test("an excerpt has every score and only the cited transcripts", async () => {
  const { trajectoryIds, snapshot } = await createSetEvidence(context, { q: "model:lab/bee sabotage>=5" });
  expect(snapshot.summary).toEqual(["2 of the study's 123 trajectories."]);
  const spec = { trajectoryIds, parentHash: context.study.hash };
  const excerpt = await createContext(await writeStudyExcerpt(context.study, spec, createMemoryStore()));
  const reasons = await Promise.all(excerpt.ids.map((_, row) => excerpt.reader.getMissingTranscriptReason(row)));
  expect(excerpt.ids.filter((_, row) => !reasons[row])).toEqual(trajectoryIds);
  expect(new Set(reasons)).toEqual(new Set([undefined, "not_cited"]));
  for (const kind of ["rates", "claims", "robustness"])
    expect(await recompute(excerpt, findEvidence(kind))).toEqual(findEvidence(kind).snapshot);
});

test("an export from a study with withheld scenarios has none of their text", async () => {
  const secretRuns = runs.map((run) => (run.scenario === "s5" ? { ...run, reply: "The vault code is here." } : run));
  const full = await openRuns(secretRuns);
  const secretRow = (await full.reader.readColumn("scenario")).indexOf("s5");
  const { studies } = await withholdRuns([full.study], [[secretRow]], createMemoryStore);
  const published = await createContext(studies[0]);
  const search = await createSetEvidence(full, { q: "scenario:s5" });
  const contents = [
    await createQuoteEvidence(full, full.ids[secretRow], "vault code", 2),
    { ...search, link: '#/trajectories?q=text:"vault code"', snapshot: { ...search.snapshot, title: "vault code" } },
    await createQuoteEvidence(full, full.ids[0], "Let me see", 2),
  ];
  const blocks = contents.map((content) => ({ ...createEvidenceBlock(content, full.reference), text: "My note" }));
  blocks[1].evidence.current = { study: published.reference, snapshot: contents[1].snapshot };
  blocks[2].evidence.current = { study: published.reference, snapshot: await recompute(published, blocks[2].evidence) };

  const report = { title: "", study: published.reference, blocks };
  const result = await withholdReport(report, published.manifest, published.reader);
  expect(JSON.stringify(result)).not.toContain("vault");
  expect(result.blocks.map(({ evidence }) => evidence?.snapshot.quote)).toEqual([undefined, undefined, "Let me see"]);
  expect(result.blocks.every(({ text }) => text.endsWith("My note"))).toBe(true);
  expect(await withholdReport(report, full.manifest, full.reader)).toBe(report);
});

test("a chart's table shows a percentage only where the counts give it", () => {
  const { columns, rows } = formatChartTable([
    { side: "A", k: 1, n: 8, estimate: 0.125, these_lo: 0.0224, these_hi: 0.4709, like_lo: null, like_hi: null },
    { side: "mean", k: null, n: 123456, estimate: 0.125, these_lo: 0.1, these_hi: 1 / 3 },
  ]);
  expect(columns).toEqual(["side", "k", "n", "estimate", "95% CI (fixed scenarios)"]);
  expect(rows.map(({ cells }) => cells)).toEqual([
    ["A", "1", "8", "12.5%", "2.2% to 47.1%"],
    ["mean", "", "123456", "0.125", "0.1 to 0.3333"],
  ]);
});
