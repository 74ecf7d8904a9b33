import { beforeAll, expect, test } from "vitest";
import { AUDIT_HANDLER } from "../../../src/audit/plan";
import { reconfigureStudy } from "../../../src/importers/tables/stored-tables";
import { INCOMPLETE_CAVEAT } from "../../../src/investigate/report-format";
import { EDIT_CONFLICT, applyStudyEdits, describeGeneratedStudy } from "../../../src/runner/study-edits";
import { createMemoryStore } from "../../../src/util/files";
import { StudyReader } from "../../../src/study/reader";
import { runPlan, createSimulatedPlan } from "../../support/audits";

const plan = createSimulatedPlan({ scenarios: 2 }, { setup: { caveats: ["Generated."] } });
let journal, firstVersion;
beforeAll(async () => {
  ({ journal } = await runPlan(plan));
  firstVersion = (await runPlan(createSimulatedPlan({ scenarios: 1 }, { setup: { caveats: [INCOMPLETE_CAVEAT] } })))
    .study;
});

async function regenerateStudy(edited, base) {
  const store = createMemoryStore();
  return applyStudyEdits(await AUDIT_HANDLER.write(plan, journal, store), store, edited, base);
}

test.each([
  ["recorded", () => describeGeneratedStudy(firstVersion.manifest)],
  ["inferred, for a study of the first release", () => undefined],
])("a config applies to the new runs, and stale caveats are removed, with the base %s", async (_, getBase) => {
  const setup = {
    title: "Edited",
    caveats: [INCOMPLETE_CAVEAT, "Added."],
    factors: { pressure: { from: "condition", map: { observe: "low", "red-team": "high" } } },
    metrics: { sabotage: { threshold: 8 } },
  };
  const edited = await reconfigureStudy(firstVersion, setup, createMemoryStore());
  const study = await regenerateStudy(edited.manifest, getBase());
  expect(study.manifest).toMatchObject({
    title: "Edited",
    trajectories: 4,
    provenance: { batch: { done: 4, total: 4 } },
  });
  expect(study.manifest.setup).toEqual({ ...setup, caveats: ["Added.", "Generated."] });
  const reader = new StudyReader(study);
  expect((await reader.readColumn("pressure")).toSorted()).toEqual(["high", "high", "low", "low"]);
  expect((await reader.readTranscript(3)).messages).not.toEqual([]);
});

test("added data, or a config that no longer applies, is a conflict", async () => {
  const { manifest } = firstVersion;
  const tables = [{ path: "labels.csv", use: "join" }];
  for (const changes of [
    { trajectories: manifest.trajectories + 1 },
    { provenance: { ...manifest.provenance, tables } },
    { setup: { factors: { derived: { from: "absent_column" } } } },
  ]) {
    const rewriting = regenerateStudy({ ...manifest, ...changes }, describeGeneratedStudy(manifest));
    await expect(rewriting).rejects.toMatchObject({ name: EDIT_CONFLICT });
  }
});
