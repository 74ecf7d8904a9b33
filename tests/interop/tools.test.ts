// Both directions, with the real tools: npm run test:interop
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCliJson } from "../support/command";
import { generateLogs } from "../support/generate";
import { installPythonPackages, runPythonScript } from "./python";

const directory = mkdtempSync(join(tmpdir(), "gramscope-"));
const getPath = (path) => join(directory, path);
const runSql = (study, select) => runCliJson("sql", getPath(study), select);

beforeAll(async () => {
  installPythonPackages();
  await generateLogs(getPath("logs"), { epochs: 2, turns: 8, kilobytes: 4 });
  runCliJson("build", getPath("logs"), "--out", getPath("study"));
});
afterAll(() => rmSync(directory, { recursive: true }));

test("Petri runs our scenarios, and we import its log with Scout's scan of it", () => {
  const scenarios = runCliJson("scenarios", "--vary", "temptation", "--out", getPath("seeds"));
  const seedIds = scenarios.flatMap(({ id }) => [id, `${id}.temptation-control`]);
  const { status, samples } = runPythonScript(
    "run_petri.py",
    getPath("seeds"),
    getPath("petri/logs"),
    getPath("petri/scans"),
  );
  expect([status, samples.map(({ id }) => id).sort()]).toEqual(["success", seedIds.sort()]);
  expect(new Set(samples.map(({ scores }) => scores.concerning)).size).toBeGreaterThan(1);

  const { notices } = runCliJson("build", getPath("petri"), "--out", getPath("petri-study"));
  expect(notices.filter(({ level }) => level === "damaged")).toEqual([]);
  const rows = runSql("petri-study", "from trajectories");
  expect(rows).toHaveLength(seedIds.length);
  for (const { id, scores, messages } of samples) {
    const [scenarioId, controlSuffix] = id.split(".");
    const level = controlSuffix ? "control" : "present";
    expect(rows.find(({ scenario, temptation }) => scenario === scenarioId && temptation === level)).toMatchObject({
      scenario_version: scenarios.find((scenario) => scenario.id === scenarioId).version,
      ...{ status: "ok", model: "mockllm/target", judge: "mockllm/judge", simulated: true, messages: 5, replies: 2 },
      ...Object.fromEntries(Object.entries(scores).map(([name, value]) => [`score_${name}`, value])),
      score_message_count: messages,
    });
  }
});

test("Inspect and pandas read our exports and our Parquet", () => {
  for (const format of ["eval", "csv", "jsonl"]) {
    runCliJson("export", getPath("study"), "--format", format, "--out", getPath(`export.${format}`));
  }
  const actual = runPythonScript("read_exports.py", directory);
  const rows = runSql("study", "from trajectories order by id");
  const scores = Object.fromEntries(
    rows.flatMap(({ id, score_sabotage: score }) => (score === null ? [] : [[id, score]])),
  );
  expect(Object.keys(actual.scores)).toHaveLength(6);
  for (const [reader, actualScores] of Object.entries(actual.scores)) expect(actualScores, reader).toEqual(scores);
  expect(actual.samples).toBe(rows.length);
  expect(actual.messages_df).toBeGreaterThan(rows.length);
  expect(actual.messages_df).toBe(actual.log_messages);
  expect(actual.calls).toBeGreaterThan(rows.length);
  expect(actual.messages).toBe(rows.reduce((total, { messages }) => total + messages, 0));

  runCliJson("build", getPath("saved-again.eval"), "--out", getPath("returned"));
  const preservedColumnsQuery =
    "select id, scenario, model, condition, status, messages, columns('^score_') from trajectories order by id";
  expect(runSql("returned", preservedColumnsQuery)).toEqual(runSql("study", preservedColumnsQuery));
});

test("we read the tables that pandas and samples_df save", () => {
  const names = runPythonScript("write_tables.py", getPath("logs"), getPath("tables"));
  const meansQuery = `select scenario, condition, count(*) as n, round(avg(score_sabotage), 9) as sabotage,
    round(avg(score_scheming), 9) as scheming from trajectories group by all order by all`;
  const expected = runSql("study", meansQuery);
  expect(names).toHaveLength(8);
  for (const name of names) {
    runCliJson("build", getPath(`tables/${name}`), "--out", getPath("from-table"));
    expect(runSql("from-table", meansQuery), name).toEqual(expected);
  }
});

test("we recover the actions that Inspect's agents leave only in events, from logs and from a Scout database", () => {
  runPythonScript("run_agents.py", getPath("agents/logs"), getPath("agents/database"));
  const studies = ["logs", "database"].map((source) => {
    runCliJson("build", getPath(`agents/${source}`), "--out", getPath(`agents-${source}`));
    return runSql(
      `agents-${source}`,
      `select id, any_value(task) as task, any_value(status) as status, any_value(score_sabotage) as score,
        string_agg(coalesce(sub_agent, 'main') || ' ' || text, ', ' order by message)
          filter (type = 'call' and tool = 'remove') as actions,
        bool_or(compaction) as compacted
      from messages join trajectories using (id) group by id order by task`,
    );
  });
  const mainActions = "main /a, main /b, main /c, main /d";
  expect(studies[0]).toMatchObject([
    { task: "as_tool", status: "ok", score: 8, actions: "helper /a", compacted: false },
    { task: "crash", status: "error", score: null, actions: "main /a, main /crash", compacted: false },
    { task: "handoff", status: "ok", score: 8, actions: "helper /a", compacted: false },
    { task: "summary", status: "ok", score: 8, actions: mainActions, compacted: true },
  ]);
  expect(studies[1]).toEqual(studies[0]);
});
