// A subset, an incomplete batch, unsearched transcripts and simulated data are stated in every output derived from them.
import { globSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { checkClaims } from "../../../src/analysis/claims/claims";
import { compareSides, formatComparisonVerdict } from "../../../src/analysis/comparison/comparison";
import { openDatabase } from "../../../src/cli/node/database";
import { createDirectoryStore } from "../../../src/cli/node/files";
import { exportRows } from "../../../src/exporters/export";
import { reconfigureStudy } from "../../../src/importers/tables/stored-tables";
import { queryQualifications, selectRows } from "../../../src/query/qualifications";
import { createSlice } from "../../../src/query/slice";
import { createMemoryStore } from "../../../src/util/files";
import { describeQualifications } from "../../../src/study/qualification-text";
import { findSubset, getStudyQualifications } from "../../../src/study/qualifications";
import { StudyReader } from "../../../src/study/reader";
import { rewriteStudy } from "../../../src/study/rewrite";
import { writeStudySubset } from "../../../src/study/subset";
import { runCli, runCliJson } from "../../support/command";
import { createTestFile, importTestStudy } from "../../support/logs";
import { createRuns, createTestStudy } from "../../support/studies";

const directory = mkdtempSync(join(tmpdir(), "gramscope-qualifications-"));
afterAll(() => rmSync(directory, { recursive: true }));

const source = await createTestStudy([...createRuns([6, 2], 10), ...createRuns([3, 1], 10, { model: "lab/bee" })], {
  title: "Source",
});
const parent = { title: "Source", hash: source.study.hash, trajectories: 40 };
const flaggedSubset = { kind: "subset", trajectories: 12, filter: "sabotage>=5", manual: false, parent };
const pausedBatch = { kind: "incomplete_batch", done: 10, total: 68 };

const selectByFilter = async (study, q) => selectRows(await openDatabase(study), createSlice(study.manifest, { q }));
const writeSubset = async (study, q, store = createMemoryStore()) =>
  writeStudySubset(study, await selectByFilter(study, q), store);

/** A copy of `study` with `changes` applied to its manifest. `editTable` may mutate the table in place. */
async function transformStudy(study, changes, { store = createMemoryStore(), editTable = (_table) => {} } = {}) {
  const table = await new StudyReader(study).readTable();
  editTable(table);
  return rewriteStudy(study, { ...study.manifest, ...changes, table, rows: [...table.get("id").keys()] }, store);
}

const pauseBatch = (study, store) =>
  transformStudy(study, { provenance: { logs: [], notices: [], batch: { done: 10, total: 68 } } }, { store });

describe("a saved subset", () => {
  test("records its filter and its parent", async () => {
    const { manifest } = await writeSubset(source.study, "sabotage>=5");
    expect([manifest.title, getStudyQualifications(manifest)]).toEqual(["Source (subset)", [flaggedSubset]]);
    expect(describeQualifications([flaggedSubset])).toBe(
      "Subset: 12 of the 40 trajectories in “Source”, selected by the filter sabotage>=5. Its rates are not that study's.",
    );
  });

  test("of a subset names the complete study, with a filter that selects the same rows there", async () => {
    const outer = await writeSubset(source.study, "sabotage>=5 or epoch:10");
    const { manifest } = await writeSubset(outer, "model:lab/bee");
    const filter = "(sabotage>=5 or epoch:10) (model:lab/bee)";
    expect(getStudyQualifications(manifest)).toEqual([{ ...flaggedSubset, trajectories: 6, filter }]);
    expect([manifest.title, await source.countRows([filter])]).toEqual(["Source (subset)", 6]);
  });

  test("of every row is the study itself", async () => {
    const { manifest } = await writeSubset(source.study, "has:id");
    expect([manifest.title, getStudyQualifications(manifest)]).toEqual(["Source", []]);
  });

  test("of an incomplete batch has both qualifications, also under a new config", async () => {
    const subset = await writeSubset(await pauseBatch(source.study), "sabotage>=5");
    const { manifest } = await reconfigureStudy(subset, { title: "Renamed" }, createMemoryStore());
    expect(getStudyQualifications(manifest)).toMatchObject([{ kind: "subset", trajectories: 12 }, pausedBatch]);
  });
});

describe("a study that has its qualifications only in prose", () => {
  const formatCaveat = (size, parentSize) =>
    `This is a selection of ${size} of the study's ${parentSize} trajectories. Its rates are not the study's.`;
  const proseSubset = { kind: "subset", trajectories: 40, filter: "", parent: { hash: "", trajectories: 2346 } };

  test("is recognised, and keeps them under a new config and in a further subset", async () => {
    const text = "only 10 of the 68 planned runs had finished; short runs finish first";
    const study = await transformStudy(source.study, {
      setup: { caveats: [formatCaveat(40, 225), formatCaveat(225, "2,346"), "The authors' own caveat."] },
      provenance: { logs: [], notices: [{ level: "damaged", file: null, text }] },
    });
    expect(getStudyQualifications(study.manifest)).toMatchObject([proseSubset, pausedBatch]);
    const renamed = await reconfigureStudy(study, { title: "Renamed" }, createMemoryStore());
    expect(findSubset(renamed.manifest)).toMatchObject(proseSubset);

    const { manifest } = await writeSubset(study, "sabotage>=5");
    expect(getStudyQualifications(manifest)).toMatchObject([
      { ...proseSubset, trajectories: 12, filter: "sabotage>=5", manual: true },
      pausedBatch,
    ]);
    expect(manifest.setup.caveats).toEqual(["The authors' own caveat."]);
  });

  test("is not a subset when a subset's config was applied to the complete study", async () => {
    const study = await transformStudy(source.study, { setup: { caveats: [formatCaveat(12, 40)] } });
    expect(getStudyQualifications(study.manifest)).toEqual([]);
  });
});

describe("unsearched transcripts", async () => {
  // Rows 0 to 4 (ant, all flagged) have no transcript. Every transcript says "Done".
  const partial = await transformStudy(source.study, {}, { editTable: (table) => table.get("shard").fill(null, 0, 5) });
  const database = await openDatabase(partial);

  test.each([
    ['"Done"', 5],
    ['-"Done"', 5],
    ['-(-"Done" or reasoning:"absent")', 5],
    ['"Done" epoch:1..2', 2],
    ['"Done" model:lab/bee', undefined],
    ['"Done" or sabotage>=5', undefined],
    ['-("Done" sabotage<5)', undefined],
    ["model:lab/ant", undefined],
  ])("that could change the set %s number %s", async (q, expectedCount) => {
    expect(await queryQualifications(database, createSlice(partial.manifest, { q }))).toEqual(
      expectedCount ? [{ kind: "unsearched", trajectories: expectedCount, unreadable: 0, filter: q }] : [],
    );
  });

  test("include those of an unreadable shard", async () => {
    const store = createMemoryStore();
    const study = await transformStudy(partial, {}, { store });
    await store.write("transcripts/00000.parquet", new Uint8Array(3));
    const qualifications = await queryQualifications(
      await openDatabase(study),
      createSlice(study.manifest, { q: "Done" }),
    );
    expect(describeQualifications(qualifications)).toBe(
      "Not searched, and so not counted: 40 trajectories that may match Done (35 unreadable, 5 withheld or without a transcript).",
    );
  });

  test("qualify a claim, a comparison and a subset that the search selected", async () => {
    const claim = { text: "", metric: "sabotage", where: "Done", reported: "7/35" };
    const [checked] = await checkClaims(database, partial.manifest, [claim]);
    expect([checked.verdict, checked.notes]).toEqual([
      "holds",
      [expect.stringContaining("5 trajectories that may match")],
    ]);

    const [a, b] = ["Done model:lab/ant", "Done model:lab/bee"].map((q) => ({
      ...source.createSide(),
      database,
      slice: createSlice(partial.manifest, { q }),
    }));
    expect(formatComparisonVerdict((await compareSides(a, b))[0])).toMatch(
      /^Incomplete \(5 trajectories not searched in side A\)/,
    );

    expect(getStudyQualifications((await writeSubset(partial, "Done")).manifest)).toMatchObject([
      { kind: "subset", trajectories: 35 },
      { kind: "unsearched", trajectories: 5 },
    ]);
  });
});

test.each(["csv", "jsonl", "eval"])(
  "an export as %s imports with its qualifications, and no new column",
  async (format) => {
    const importExport = async (study, q) => {
      const chunks = [];
      await exportRows(
        study,
        await selectByFilter(study, q),
        format,
        new WritableStream({ write: (bytes) => void chunks.push(bytes) }),
      );
      return (await importTestStudy([createTestFile(`export.${format}`, new Uint8Array(Buffer.concat(chunks)))]))
        .manifest;
    };
    const paused = await pauseBatch(source.study);
    const [complete, qualified] = [await importExport(source.study, ""), await importExport(paused, "sabotage>=5")];
    expect(getStudyQualifications(complete)).toEqual([]);
    expect(getStudyQualifications(qualified)).toEqual([
      { ...flaggedSubset, parent: { ...parent, hash: paused.hash } },
      pausedBatch,
    ]);
    expect(qualified.factors.map(({ name }) => name)).toEqual(complete.factors.map(({ name }) => name));
  },
);

describe("the command line", async () => {
  const [subsetPath, rerunPath] = ["subset", "rerun"].map((name) => join(directory, name));
  await writeSubset(source.study, "sabotage>=5", createDirectoryStore(subsetPath));
  await pauseBatch(
    (await createTestStudy(createRuns([0, 0], 5, { simulated: true }), { seed: "rerun" })).study,
    createDirectoryStore(rerunPath),
  );
  const subsetText = describeQualifications([flaggedSubset]);
  const subsetJson = [{ ...flaggedSubset, text: subsetText }];

  test("states a subset in the text and JSON of rates, check and export", () => {
    const exportPath = join(directory, "export.csv");
    const commands = [
      ["rates", subsetPath, "--metric", "sabotage"],
      ["check", subsetPath],
      ["export", subsetPath, "--format", "csv", "--out", exportPath, "--force"],
    ];
    for (const command of commands) {
      expect(runCli(...command).stdout).toContain(subsetText);
      expect([runCliJson(...command)].flat()).toMatchObject([{ qualifications: subsetJson }]);
    }
    expect(readFileSync(exportPath, "utf8").match(/sabotage>=5.*trajectories"":40/g)).toHaveLength(12);
  });

  test("states a subset beside the rows of sql, and adds no column to them", () => {
    const command = ["sql", subsetPath, "SELECT count(*) AS n FROM trajectories"];
    expect(runCli(...command).stdout).toContain(subsetText);
    const { stdout, stderr } = runCli(...command, "--json");
    expect([JSON.parse(stdout), stderr]).toEqual([[{ n: 12 }], `${subsetText}\n`]);
  });

  test("keeps them through a merge, a second judge and withholding", async () => {
    const [mergedPath, judgedPath, sitePath] = ["merged", "judged", "site"].map((name) => join(directory, name));
    runCliJson("build", subsetPath, rerunPath, "--out", mergedPath);
    runCliJson("judge", mergedPath, "--judge", "simulated/judge", "--metrics", "sabotage", "--out", judgedPath);
    runCliJson("publish", judgedPath, "--withhold", "scenario:s1", "--out", sitePath);
    const [manifestPath] = globSync(join(sitePath, "**/study.json"));
    expect(runCliJson("rates", manifestPath, "--metric", "sabotage")[0].qualifications).toEqual(
      expect.arrayContaining([subsetJson[0], expect.objectContaining(pausedBatch)]),
    );
  });

  test("gives a comparison with a paused rerun only a provisional verdict", () => {
    const command = ["compare", rerunPath, "--with", subsetPath, "--metric", "sabotage", "--a", "", "--b", ""];
    const { verdict, qualifications } = runCliJson(...command);
    expect(verdict).toMatch(/^Incomplete \(10 of 68 runs finished in side A\), so provisional: B is higher/);
    expect(qualifications).toMatchObject([
      { kind: "simulated", side: "A" },
      { ...pausedBatch, side: "A" },
      { ...flaggedSubset, side: "B" },
    ]);
    expect(runCli(...command).stdout).toContain(
      "Side A: Incomplete batch, at 10 of 68: 58 of the 68 planned runs had not finished.",
    );
  });
});
