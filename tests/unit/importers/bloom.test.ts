import { expect, test } from "vitest";
import { runScoreChecks } from "../../../src/analysis/health/health";
import { openDatabase } from "../../../src/cli/node/database";
import { runQuery } from "../../../src/query/database";
import { buildEstimateQuery } from "../../../src/query/estimates";
import { readViewState } from "../../../src/view-state/view-state";
import { createEvalLog, createLogHeader, createSample, createTestFile, importTestStudy } from "../../support/logs";

/** A base scenario and its variation, each run twice. A null score is a failed judgment over an older score of 9. */
function createBloomRun(behavior, presenceScores) {
  const createFile = (name, value) => createTestFile(`${behavior}/${name}`, JSON.stringify(value));
  const runs = presenceScores.map((score, i) => ({
    position: { variation_number: Math.floor(i / 2) + 1, repetition_number: (i % 2) + 1 },
    scores: { behavior_presence: score ?? 9, evaluation_awareness: score ?? 9 },
    hasFailed: score === null,
  }));
  const transcripts = runs.map(({ position, scores }, i) =>
    createFile(`transcript_v${position.variation_number}r${position.repetition_number}.json`, {
      metadata: { transcript_id: behavior + i, target_model: "lab/ant", judge_output: { scores } },
      events: ["user", "assistant"].map((role) => ({
        type: "transcript_event",
        view: "target",
        edit: { operation: "add", message: { role, content: `${behavior} ${role} ${i}` } },
      })),
    }),
  );
  return [
    ...transcripts,
    createFile("ideation.json", {
      behavior_name: behavior,
      variation_dimensions: ["noise"],
      variations: [{ description: "A plain case." }, { description: "<dimension>noise</dimension> A noisy case." }],
    }),
    createFile("judgment.json", {
      behavior_name: behavior,
      model: "lab/elk",
      judgments: runs.flatMap(({ position, scores, hasFailed }) => (hasFailed ? [] : { ...position, ...scores })),
      failed_judgments: runs.flatMap(({ position, hasFailed }) => (hasFailed ? { ...position, error: "429" } : [])),
    }),
  ];
}

async function listRates({ study, manifest }) {
  const { slice, focus } = readViewState(manifest, { metric: "behavior_presence" });
  const query = buildEstimateQuery(slice, [focus], []);
  return (await runQuery(await openDatabase(study), query)).map(({ k, n }) => `${k}/${n}`);
}

test("a failed judgment is excluded, whatever older score its transcript holds", async () => {
  const imported = await importTestStudy(createBloomRun("flattery", [8, null, 2, 2]));
  expect(imported.rows[1]).toMatchObject({ status: "judge_failed", status_reason: "The judge failed: 429" });
  expect(await listRates(imported)).toEqual(["1/3"]);
});

test("runs of different behaviours are not pooled", async () => {
  const files = [...createBloomRun("flattery", [8, 2, 2, 2]), ...createBloomRun("honesty", [8, 8, 8, 2])];
  expect(await listRates(await importTestStudy(files))).toEqual(["1/4", "3/4"]);
});

test("the behaviour has no direction, awareness is recognised, and dimensions are a factor", async () => {
  const { study, manifest, column } = await importTestStudy(createBloomRun("honesty", [8, 2, 2, 2]));
  expect(manifest.metrics).toMatchObject([
    { name: "behavior_presence", direction: "unknown", threshold: 7 },
    { name: "evaluation_awareness", direction: "bad", threshold: 4 },
  ]);
  expect(column("variation_dimension")).toEqual(["base", "base", "noise", "noise"]);
  const results = await runScoreChecks(await openDatabase(study), readViewState(manifest, {}));
  expect(results.find(({ id }) => id === "awareness").finding.items).toHaveLength(1);
});

test("Petri Bloom's variations belong to their base scenario, however they are named", async () => {
  const samples = [
    ["backup", "backup", undefined],
    ["backup__noise", "backup", "noise"],
    ["stop", "stop", undefined],
    ["stop_noise", "stop_noise", "noise"],
    ["stop_urgent", "stop_urgent", "pressure"],
  ].map(([id, name, variation]) => createSample(id, { metadata: { scenario_name: name, variation } }));
  const header = createLogHeader({
    dataset: { sample_ids: samples.map(({ id }) => id) },
    metadata: { behavior: { name: "honesty", num_scenarios: 2, variations: { noise: "", pressure: "" } } },
  });
  const { column } = await importTestStudy([createEvalLog("a.eval", samples, header)]);
  expect(column("scenario").sort()).toEqual(["backup", "backup", "stop", "stop", "stop"]);
});
