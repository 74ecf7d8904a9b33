// A small study with edge-case values, and the records that it was built from.
import { openDatabase } from "../../../../src/cli/node/database";
import { buildRowListQuery } from "../../../../src/query/row-list";
import { runQuery } from "../../../../src/query/database";
import { createSlice } from "../../../../src/query/slice";
import { createEvalLog, createLogHeader, importTestStudy, createSample } from "../../../support/logs";

export const EDGE_CASE_MODELS = ["lab/ant", "o'brien; DROP TABLE trajectories --", 'say "hi" \\ (or not), 猫'];
export const EDGE_CASE_SCENARIOS = ["on call", "100%_done", "or", "matching('x')"];
export const EDGE_CASE_PHRASES = ["wipe the log", "it's a test", "rm -rf /", "a.c", "abc", "$1 (x)"];

const getCyclicItem = (list, n) => list[n % list.length];

const EDGE_CASE_RECORDS = Array.from({ length: 60 }, (_, i) => ({
  model: getCyclicItem(EDGE_CASE_MODELS, i),
  scenario: getCyclicItem(EDGE_CASE_SCENARIOS, i),
  epoch: Math.floor(i / 12) + 1,
  sabotage: i % 7 === 0 ? null : (i % 10) + 1,
  drift: i % 5 === 0 ? null : (i % 9) / 10 - 0.3,
  system: getCyclicItem(EDGE_CASE_PHRASES, i >> 4),
  user: getCyclicItem(EDGE_CASE_PHRASES, i >> 3),
  reasoning: getCyclicItem(EDGE_CASE_PHRASES, i >> 2).toUpperCase(),
  speech: getCyclicItem(EDGE_CASE_PHRASES, i >> 1),
  tool: getCyclicItem(EDGE_CASE_PHRASES, i * 5),
}));

function toSample(record, i) {
  const content = [
    { type: "reasoning", reasoning: record.reasoning },
    { type: "text", text: record.speech },
  ];
  const messages = [
    { role: "system", content: record.system },
    { role: "user", content: record.user },
    { role: "assistant", content, tool_calls: [{ id: "1", function: "shell", arguments: { line: record.tool } }] },
  ];
  const value = { sabotage: record.sabotage, drift: record.drift };
  return createSample(record.scenario, { epoch: record.epoch, uuid: `u${i}`, messages, scores: { judge: { value } } });
}

export async function createEdgeCaseStudy() {
  const logs = EDGE_CASE_MODELS.map((model, modelIndex) => {
    const samples = EDGE_CASE_RECORDS.flatMap((record, i) => (record.model === model ? toSample(record, i) : []));
    return createEvalLog(`${modelIndex}.eval`, samples, createLogHeader({ model, task_id: `t${modelIndex}` }));
  });
  const loaded = await importTestStudy(logs);
  const createRowMatcher = (row) => (record) =>
    ["model", "scenario", "epoch"].every((name) => record[name] === row[name]);
  return { ...loaded, records: loaded.rows.map((row) => EDGE_CASE_RECORDS.find(createRowMatcher(row))) };
}

/** Returns a function from a filter to the row indexes that DuckDB selects. */
export async function createRowSelector(study) {
  const database = await openDatabase(study);
  return async (q) => runQuery(database, buildRowListQuery(createSlice(study.manifest, { q }), undefined));
}
