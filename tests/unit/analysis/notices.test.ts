import { expect, test } from "vitest";
import { listFindingNotices } from "../../../src/analysis/health/finding-notices";
import {
  listManifestNotices,
  listStatusNotices,
  rankNotices,
  summarizeNotices,
} from "../../../src/analysis/health/notices";
import { runQuery } from "../../../src/query/database";
import { buildStatusCountQuery } from "../../../src/query/facets";
import { readViewState } from "../../../src/view-state/view-state";
import { createRuns, createTestStudy } from "../../support/studies";

const runs = [
  ...createRuns([9, 1, 1, 1, 0, 0], 10, { other: null }).map((run, i) => ({ ...run, other: i % 2 ? 1 : null })),
  ...createRuns([0], 3, { status: "no_reply", other: 1 }),
];
const { manifest, database } = await createTestStudy(runs, { metrics: ["sabotage", "other"] });
const withProvenance = (changes) => ({ ...manifest, provenance: { ...manifest.provenance, ...changes } });

async function listNotices(params, studyManifest = manifest) {
  const view = readViewState(studyManifest, params);
  return rankNotices([
    ...listManifestNotices(studyManifest),
    ...listStatusNotices(view.slice, await runQuery(database, buildStatusCountQuery(view.slice))),
    ...(await listFindingNotices(database, view)),
  ]);
}

test("notices are ranked by the runs that could move the selected metric's rate", async () => {
  const listCounts = async (params) =>
    (await listNotices(params)).map(({ title, affectedRunCount }) => [title, affectedRunCount]);
  expect(await listCounts({})).toEqual([
    ["1 rate rests on one or two scenarios", 9],
    ["3 of 63 runs excluded", 3],
    ["1 group has an unusual number of runs", 63],
  ]);
  expect((await listCounts({ metric: "other" }))[0]).toEqual(["30 scores are missing", 30]);
});

test("the line names every notice that changes the meaning of the figures, however short it is", async () => {
  const notices = await listNotices(
    { all: "1" },
    withProvenance({ batch: { done: 63, total: 100 }, notices: [{ level: "damaged", file: "a.eval", text: "cut" }] }),
  );
  expect(summarizeNotices(notices, 10)).toEqual({
    titles: ["Incomplete batch: 63 of 100 runs", "Runs may be missing: 1 import error", "3 failed runs included"],
    remainder: "1 more warning, 1 note",
  });
});

test.each([
  ["3 files not recognised: .gitignore (not JSON), README.md (text), LICENSE (text). See the docs", 0],
  ["2 files not recognised: README.md (text), runs.json (JSON of another kind). See the docs", 1],
  ["9 files not recognised: README.md (text), and 8 more. See the docs", 1],
])("a stored diagnostic is a notice only if it may name data: %s", (text, expectedCount) => {
  const notices = [{ level: "skipped", file: null, text }];
  expect(listManifestNotices(withProvenance({ notices }))).toHaveLength(expectedCount);
});
