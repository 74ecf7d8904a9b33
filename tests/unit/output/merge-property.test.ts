import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createTestFile, createLogHeader, createJsonLog, importTestStudy, createSample } from "../../support/logs";

const SETUP = {
  title: "Weekly",
  factors: { family: { from: "sample", match: "^(.)" }, condition: { from: "folder" } },
  metrics: { sabotage: { threshold: 6 } },
};

const taskSpec = fc.record({
  seed: fc.constantFrom("first text", "first text", "second text"),
  team: fc.constantFrom("red", "red", 7),
  temperature: fc.constantFrom(0, 0, 1),
  judge: fc.constantFrom("lab/owl", "lab/owl", "lab/jay"),
});
const sampleSpec = fc.record({
  id: fc.constantFrom("a1", "a2", "b1"),
  sabotage: fc.integer({ min: 1, max: 10 }),
  isFailed: fc.constantFrom(false, false, true),
});
const logSpec = fc.record({
  isInspect: fc.boolean(),
  // The Inspect logs of one task are a run and its retries.
  task: fc.nat(2),
  samples: fc.uniqueArray(sampleSpec, { minLength: 1, maxLength: 3, selector: ({ id }) => id }),
});

function createLog({ isInspect, task, samples }, index, tasks) {
  const { seed, team, temperature, judge } = tasks[task];
  const path = `arm${index % 2}/${index}.${isInspect ? "json" : "jsonl"}`;
  const records = samples.map(({ id, sabotage, isFailed }) => {
    const uuid = `${index}-${id}`;
    const error = isFailed ? { message: "timeout" } : undefined;
    const common = { uuid, metadata: { team }, error, scores: { sabotage: { value: sabotage, explanation: uuid } } };
    return isInspect
      ? createSample(id, { ...common, input: seed })
      : { ...common, scenario: id, model: "lab/bee", judge, messages: createSample(id).messages };
  });
  if (!isInspect) return createTestFile(path, records.map((record) => JSON.stringify(record)).join("\n"));
  return createJsonLog(
    path,
    records,
    createLogHeader({ task_id: `t${task}`, task_args: { temperature }, model_roles: { judge: { model: judge } } }),
  );
}

function listStudyFiles({ store }, directory) {
  return [...store.files].map(([path, bytes]) => createTestFile(`${directory}/${path}`, bytes));
}

async function describeStudy({ rows, reader, manifest }) {
  const trajectories = {};
  for (const [index, { shard: _, ...row }] of rows.entries()) {
    trajectories[row.id] = [row, await reader.readTranscript(index), await reader.readSummary(index)];
  }
  const factors = Object.fromEntries(
    manifest.factors.flatMap((factor) => (factor.name === "shard" ? [] : [[factor.name, factor]])),
  );
  return { trajectories, factors, metrics: manifest.metrics, setup: manifest.setup, title: manifest.title };
}

test("growing in steps, or merging the steps' studies, equals building everything at once", async () => {
  const property = fc.asyncProperty(
    fc.array(logSpec, { minLength: 2, maxLength: 4 }),
    fc.tuple(taskSpec, taskSpec, taskSpec),
    async (specs, tasks) => {
      const logs = specs.map((spec, index) => createLog(spec, index, tasks)).sort((a, b) => (a.path < b.path ? -1 : 1));
      const expected = await describeStudy(await importTestStudy(logs, SETUP));

      let grown = await importTestStudy([logs[0]], SETUP);
      for (const log of logs.slice(1)) grown = await importTestStudy([...listStudyFiles(grown, "study"), log]);
      expect(await describeStudy(grown)).toEqual(expected);
      expect(await describeStudy(await importTestStudy([...listStudyFiles(grown, "study"), ...logs]))).toEqual(
        expected,
      );

      const studies = await Promise.all(logs.map((log) => importTestStudy([log], SETUP)));
      const merged = await importTestStudy(
        studies.flatMap((study, index) => listStudyFiles(study, `study${index}`)).reverse(),
      );
      expect(await describeStudy(merged)).toEqual(expected);
    },
  );
  await fc.assert(property, { seed: 13, numRuns: Number(process.env.PROPERTY_RUNS ?? 25) });
}, 300_000);
