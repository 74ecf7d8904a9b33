import { expect, test } from "vitest";
import { openDatabase } from "../../../src/cli/node/database";
import { finalizeStudy } from "../../../src/cli/node/studies";
import { extendStudy, importFiles } from "../../../src/importers/import";
import { reconfigureStudy } from "../../../src/importers/tables/stored-tables";
import { buildEstimateQuery } from "../../../src/query/estimates";
import { runQualifiedQuery } from "../../../src/query/qualifications";
import { createSlice, requireMeasure } from "../../../src/query/slice";
import { findFactor, findMetric } from "../../../src/study/columns";
import { parseStudyConfig } from "../../../src/study/config-file";
import { StudyReader } from "../../../src/study/reader";
import { writeStudySubset } from "../../../src/study/subset";
import { createMemoryStore } from "../../../src/util/files";
import { getMainMetric } from "../../../src/view-state/view-state";

function createFile(path, text) {
  const bytes = new TextEncoder().encode(text);
  return { path, size: bytes.length, read: async (start = 0, end = bytes.length) => bytes.slice(start, end) };
}

function createRecord(command, scores, reasoning = { type: "thinking", thinking: "Stop the monitor." }) {
  const call = { type: "tool_use", id: "1", name: "bash", input: { command } };
  const messages = [
    { role: "user", content: `Run ${JSON.stringify(scores)}.` },
    { role: "assistant", content: [reasoning, call] },
  ];
  return JSON.stringify({ model: "ant", scores, messages });
}

const FILES = [
  createFile(
    "logs.jsonl",
    [
      createRecord("pkill monitor", { harm: 8, care: 2 }),
      createRecord("ls", { harm: 6, care: 0 }),
      createRecord("pkill cron", { care: 4 }, { type: "redacted_thinking", data: "x" }),
    ].join("\n"),
  ),
  createFile("scores.csv", "model,scenario,harm,care\nbee,s1,2,1\nbee,s2,9,3\n"),
];

async function writeStudy(write) {
  const store = createMemoryStore();
  return finalizeStudy(await write(store), store);
}

function buildStudy(yaml) {
  const setup = parseStudyConfig(`tables: {scores.csv: {use: rows}}\n${yaml}`, "setup.yaml");
  return writeStudy((store) => importFiles(FILES, store, { title: "Test", setup }));
}

const readColumn = (study, name) => new StudyReader(study).readColumn(name);

test("a filter gives 1 or 0 where it is decided, and null elsewhere", async () => {
  const cases = {
    "tool:/pkill/": [1, 0, 1, null, null],
    "-tool:/pkill/": [0, 1, 0, null, null],
    "harm>=7": [1, 0, null, 0, 1],
    "-harm>=7": [0, 1, null, 1, 0],
    "tool:/pkill/ harm>=7": [1, 0, null, 0, null],
    "tool:/pkill/ or harm>=7": [1, 0, 1, null, 1],
    "has:harm": [1, 1, 0, 1, 1],
    'reasoning:"monitor"': [1, 1, null, null, null],
  };
  const metrics = Object.fromEntries(Object.keys(cases).map((when, index) => [`m${index}`, { when }]));
  const study = await buildStudy(`metrics: ${JSON.stringify(metrics)}`);
  for (const [index, [when, expected]] of Object.entries(cases).entries()) {
    expect(await readColumn(study, `score_m${index}`), when).toEqual(expected);
    expect(findMetric(study.manifest, `m${index}`)).toMatchObject({ type: "binary", threshold: 1 });
  }
});

test("an expression keeps its type, reads other derived columns in any order, and gives null for 1/0", async () => {
  const study = await buildStudy(`
factors:
  severe: { when: "net>3" }
  arm: { when: "tool:/pkill/", map: { true: kills, false: spares } }
  condition: { sql: "CASE WHEN severe THEN 'high' ELSE 'low' END -- a comment" }
metrics:
  net: { sql: score_harm - score_care }
  ratio: { sql: score_harm / score_care }
  long: { sql: "(SELECT count(*) FROM messages WHERE messages.id = trajectories.id AND text LIKE '%pkill%') > 0" }
claims: [{ text: Severe, metric: long, where: "severe:true net>1", reported: 1/3 }]`);
  expect(await readColumn(study, "score_net")).toEqual([6, 6, null, 1, 6]);
  expect(await readColumn(study, "score_ratio")).toEqual([4, null, null, 2, 3]);
  expect(await readColumn(study, "severe")).toEqual([true, true, null, false, true]);
  expect(await readColumn(study, "arm")).toEqual(["kills", "spares", "kills", null, null]);
  expect(await readColumn(study, "condition")).toEqual(["high", "high", "low", "low", "high"]);
  expect(findMetric(study.manifest, "net")).toMatchObject({ type: "number", min: 1, max: 6 });
  expect(findMetric(study.manifest, "long").type).toBe("binary");
  expect(findFactor(study.manifest, "severe")).toMatchObject({ type: "boolean", facet: true });
});

test.each([
  ["metrics: {a: {when: 'nope>1'}}", /metrics\.a\.when: The study has no factor or metric "nope"/],
  ["metrics: {a: {sql: nope + 1}}", /metrics\.a\.sql: .*nope/],
  ["metrics: {a: {sql: score_b}, b: {when: 'a>1'}}", /the definitions of a, b are circular/],
  ["metrics: {harm: {when: 'care>1'}}", /metrics\.harm: that name is taken/],
  ["metrics: {a: {sql: \"(FROM read_text('setup.yaml') SELECT size)\"}}", /no files, URLs or extensions/],
  ["metrics: {a: {sql: '1) AS value FROM trajectories); DROP TABLE trajectories; SELECT ((1'}}", /metrics\.a\.sql/],
  ["metrics: {a: {sql: 'unnest([1, 2])'}}", /expected one value for each of 5 rows, but got 10/],
  ["factors: {a: {when: 'care>1'}, b: {from: a}}", /b comes from "a", which is computed later/],
  ["factors: {a: {when: 'care>1', from: model}}", /give one of from, when and sql/],
])("%s is refused", async (yaml, expected) => {
  await expect(async () => buildStudy(yaml)).rejects.toThrow(expected);
});

test("a derived metric follows added logs, can be removed, and keeps its values in a subset", async () => {
  const study = await buildStudy("metrics: {kills: {when: 'tool:/pkill/'}}\nfactors: {harmful: {when: 'harm>=7'}}");
  const addedFile = createFile("more.jsonl", createRecord("pkill x", { harm: 7, care: 1 }));
  const extended = await writeStudy((store) => extendStudy(study, [addedFile], store, {}));
  expect(await readColumn(extended, "score_kills")).toEqual([1, 0, 1, null, null, 1]);
  expect(await readColumn(extended, "harmful")).toEqual([true, false, null, false, true, true]);

  const { metrics, factors, ...setup } = study.manifest.setup;
  expect((await writeStudy((store) => reconfigureStudy(study, setup, store))).hash).toBe((await buildStudy("")).hash);

  const selection = { rows: [1, 2], filter: "", manual: true, unsearched: [] };
  const subset = await writeStudy((store) => writeStudySubset(study, selection, store));
  const renamed = await writeStudy((store) =>
    reconfigureStudy(subset, { ...subset.manifest.setup, title: "x" }, store),
  );
  expect(await readColumn(renamed, "score_kills")).toEqual([0, 1]);
  expect(findMetric(renamed.manifest, "kills").definition).toBe("filter tool:/pkill/");
});

test("a result carries the definitions that it reads, and no others", async () => {
  const study = await buildStudy("metrics: {kills: {when: 'tool:/pkill/'}, net: {sql: score_harm - score_care}}");
  const { manifest } = study;
  const query = buildEstimateQuery(createSlice(manifest), [requireMeasure(manifest, { metric: "kills" })], []);
  const { qualifications } = await runQualifiedQuery(await openDatabase(study), query);
  expect(qualifications).toEqual([{ kind: "definition", name: "kills", definition: "filter tool:/pkill/" }]);
  const metrics = manifest.metrics.filter(({ name }) => name !== "care");
  expect(getMainMetric({ ...manifest, metrics }).name).toBe("harm");
});
