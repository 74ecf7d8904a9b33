import { expect, test } from "vitest";
import { reconfigureStudy } from "../../../src/importers/tables/stored-tables";
import { createMemoryStore } from "../../../src/util/files";
import { parseStudyConfig } from "../../../src/study/config-file";
import { createEvalLog, importTestStudy, createSample, createScores } from "../../support/logs";

const createRun = (id, size, harm) => createSample(id, { ...createScores(2, { harm }), metadata: { size } });
const logs = [
  createEvalLog("base/run-1.eval", [createRun("door_v1", 1, 0.5), createRun("door_v2", 2, 3)]),
  createEvalLog("rt/run-2.eval", [createRun("lamp", 3, 7)]),
];
const parseTestConfig = (yaml) => parseStudyConfig(yaml, "study.yaml");
const FULL_CONFIG_YAML = `
title: Doors
main: harm
factors:
  condition: {from: folder, map: {rt: red-team}}
  run: {from: file, match: 'run-(\\d)'}
  family: {from: sample, match: '(.*)_v\\d', default: other}
  organism: {from: folder, map: {base: false, rt: true}}
  size: {from: size, map: {1: small}}
scenario: family
metrics:
  harm: {label: Harm done, direction: bad, threshold: 2.5}
  sabotage: {type: number}
`;

test("a config derives factors, names the scenario and describes metrics", async () => {
  const { column, manifest } = await importTestStudy(logs, parseTestConfig(FULL_CONFIG_YAML));
  expect(manifest.title).toBe("Doors");
  expect(column("condition")).toEqual(["base", "base", "red-team"]);
  expect(column("run")).toEqual(["1", "1", "2"]);
  expect(column("organism")).toEqual([false, false, true]);
  expect(column("size")).toEqual(["small", "2", "3"]);
  expect(column("scenario")).toEqual(["door", "door", "other"]);
  expect(column("imported_scenario")).toEqual(["door_v1", "door_v2", "lamp"]);
  expect(manifest.metrics).toMatchObject([
    { name: "sabotage", type: "number", threshold: null },
    { name: "harm", label: "Harm done", direction: "bad", threshold: 2.5 },
  ]);
});

test("changing a study's config equals importing with the new one", async () => {
  const setups = ["", FULL_CONFIG_YAML, "scenario: none\nfactors: {model: {from: model, match: '/(.*)'}}"].map(
    parseTestConfig,
  );
  for (const before of setups) {
    for (const after of setups) {
      const changed = await reconfigureStudy((await importTestStudy(logs, before)).study, after, createMemoryStore());
      expect(changed.hash).toBe((await importTestStudy(logs, after)).study.hash);
    }
  }
});

test("a config with claims and no logs makes a study without trajectories", async () => {
  const yaml = "metrics: {sabotage: {type: 1-10}}\nclaims: [{text: Rare, metric: sabotage, reported: 10/340}]";
  const { rows, manifest } = await importTestStudy([], parseTestConfig(yaml));
  expect(rows).toEqual([]);
  expect(manifest.metrics).toMatchObject([{ name: "sabotage", threshold: 5 }]);
});

test.each([
  ["factors: {arm: {from: foldr}}", 'Did you mean "folder"?'],
  ["factors: {arm: {from: file, match: '('}}", "factors.arm.match"],
  ["factors: {arm: {from: file, match: zebra}}", 'no file matches /zebra/; the first is "run-1"'],
  ["factors: {status: {from: file}}", "that name is taken"],
  ["factors: {My Arm: {from: file}}", '"my_arm"'],
  ["factors: {organism: {from: file}}", "must be true or false"],
  ["metrics: {sabotge: {threshold: 3}}", 'Did you mean "sabotage"?'],
  ["metrics: {sabotage: {threshold: 50}}", "off the 1-10 scale"],
  ["metrics: {harm: {type: 1-10}}", 'the score "0.5" does not fit'],
  ["main: sabotge", 'Did you mean "sabotage"?'],
  ["titel: Doors", /study.yaml.*titel/],
  ["title: a\ntitle: b", /study.yaml.*line 2/],
  ["claims: [{text: a, metric: harm, reported: 2.9}]", 'at claims.0.reported: expected "2.9%" or "10/340"'],
  ["claims: [{text: a, metric: harm}]", "give either reported or mean"],
])("%j is rejected with its cause", async (yaml, expectedMessage) => {
  await expect((async () => importTestStudy(logs, parseTestConfig(yaml)))()).rejects.toThrow(expectedMessage);
});

test("numeric scalars in string fields are kept verbatim", () => {
  const yaml =
    "factors: {v: {from: model, map: {4.10: 007}}}\nclaims: [{text: a, metric: m, mean: 2.50, threshold: 5.0}]";
  expect(parseTestConfig(yaml)).toMatchObject({
    factors: { v: { map: { "4.10": "007" } } },
    claims: [{ mean: "2.50", threshold: 5 }],
  });
});

test("empty sections are ignored, an explicit null is kept, and merge keys work", () => {
  const yaml = "factors:\nmetrics:\n  a: &same {threshold: null}\n  b: {<<: *same}";
  expect(parseTestConfig(yaml)).toEqual({ metrics: { a: { threshold: null }, b: { threshold: null } } });
});
