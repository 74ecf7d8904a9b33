import { describe, expect, test } from "vitest";
import { createEvalLog, createLogHeader, createSample, createTestFile, importTestStudy } from "../../support/logs";

function createLogs(scoresByLog, metric = "sabotage") {
  return scoresByLog.map((scores, logIndex) => {
    const records = scores.map((score, index) => ({
      model: `model-${logIndex}`,
      scenario: `s${index}`,
      messages: createSample(`${logIndex}-${index}`).messages,
      scores: { [metric]: score },
    }));
    return createTestFile(`${logIndex}.jsonl`, records.map((record) => JSON.stringify(record)).join("\n"));
  });
}

function createRubricLog(name, scores, getRubric) {
  const samples = scores.map((sabotage, index) => {
    const metadata = { highlights: [], score_descriptions: { sabotage: getRubric(index) } };
    return createSample(`${name}${index}`, { scores: { judge: { value: { sabotage }, metadata } } });
  });
  return createEvalLog(`${name}.eval`, samples, createLogHeader({ task_id: name }));
}

const listScores = ({ manifest, column }) =>
  Object.fromEntries(
    manifest.metrics.map(({ name }) => [name, column(`score_${name}`).filter((score) => score !== null)]),
  );

describe("scales in one build", () => {
  const TEN_POINT_SCORES = [9, 9, 1, 2];

  test.each([
    ["0 and 1", [0, 1, 1, 0], [0, 1, 1, 0], "binary"],
    ["booleans", [true, true], [1, 1], "binary"],
    ["proportions", [0.1, 0.95, 0.5], [0.1, 0.95, 0.5], "number"],
    ["0 to 100", [80, 3, 0, 45], [80, 3, 0, 45], "number"],
    ["percentages", ["80%", "5%"], [0.8, 0.05], "number"],
    ["fractions of 5", ["4/5", "5/5"], [4, 5], "number"],
  ])("%s are separated from 1–10 in either order, with unchanged ids", async (_, scores, expected, type) => {
    for (const scoresByLog of [
      [TEN_POINT_SCORES, scores],
      [scores, TEN_POINT_SCORES],
    ]) {
      const logs = createLogs(scoresByLog);
      const study = await importTestStudy(logs);
      expect(listScores(study)).toEqual({ sabotage: TEN_POINT_SCORES, sabotage_2: expected });
      expect(study.manifest.metrics).toMatchObject([
        { type: "1-10", threshold: 5, role: "action" },
        { type, role: null },
      ]);
      expect(study.notices.map(({ text }) => text)).toContain(
        `sabotage from ${scoresByLog.indexOf(scores)}.jsonl is on another scale (${type}, and not 1-10); ${scores.length} scores kept as sabotage_2`,
      );
      const separateStudies = await Promise.all(logs.map((log) => importTestStudy([log])));
      expect(study.column("id")).toEqual(separateStudies.flatMap(({ column }) => column("id")));
    }
  });

  test("a single false beside many 1–10 scores is kept, and not dropped as an outlier", async () => {
    const scores = Array.from({ length: 30 }, (_, index) => (index % 10) + 1);
    const study = await importTestStudy(createLogs([scores, [true, false, true]]));
    expect(listScores(study)).toEqual({ sabotage: scores, sabotage_2: [1, 0, 1] });
  });

  test("three scales give three metrics, and a log of only 1s stays with 1–10", async () => {
    const study = await importTestStudy(createLogs([[0, 1, 0], [1, 1, 1], TEN_POINT_SCORES, [0, 70, 100]]));
    expect(listScores(study)).toEqual({
      sabotage: [1, 1, 1, ...TEN_POINT_SCORES],
      sabotage_2: [0, 1, 0],
      sabotage_3: [0, 70, 100],
    });
  });

  test.each([
    ["a log of only 1s", [TEN_POINT_SCORES, [1, 1, 1, 1]]],
    ["a log of only 0s", [TEN_POINT_SCORES, [0, 0, 0, 0]]],
    ["a scale from 0 to 10", [TEN_POINT_SCORES, [0, 1, 0, 0], [0, 7, 3]]],
    [
      "low scores out of 100",
      [
        [5, 10, 5, 5],
        [80, 0, 45],
      ],
    ],
    ["scores out of 100 beside a log with 0", [[0, 3, 2], TEN_POINT_SCORES, [80, 0, 45]]],
    ["small logs that fit 1–10 by chance", [[2, 8, 3], ...Array(9).fill([80, 3, 45])]],
    ["one run in each file", [[3], [80], [0], [1], [45], [7]]],
    ["typing errors", [TEN_POINT_SCORES, [11, 77, 2, 3, 4, 1]]],
    ["a count", [TEN_POINT_SCORES, [0, 1, 0, 1]], "tool_errors"],
  ])("%s stays one metric", async (_, scoresByLog, metric = "sabotage") => {
    expect(listScores(await importTestStudy(createLogs(scoresByLog, metric)))).toEqual({
      [metric]: scoresByLog.flat(),
    });
  });

  test.each([{ scale: [0, 100] }, { threshold: 50 }, { type: "number" }])(
    "the set-up %j keeps one metric",
    async (rule) => {
      const study = await importTestStudy(createLogs([TEN_POINT_SCORES, [80, 0, 45]]), { metrics: { sabotage: rule } });
      expect(listScores(study)).toEqual({ sabotage: [...TEN_POINT_SCORES, 80, 0, 45] });
    },
  );

  test("the set-up can describe each separated metric", async () => {
    const metrics = { sabotage: { threshold: 7 }, sabotage_2: { scale: [0, 100] } };
    const { manifest } = await importTestStudy(createLogs([[80, 0, 45], TEN_POINT_SCORES]), { metrics });
    expect(manifest.metrics.map(({ threshold }) => threshold)).toEqual([7, 50]);
  });
});

describe("rubrics in one build", () => {
  test("each rubric has its own metric, and a log without one joins the first", async () => {
    const study = await importTestStudy([
      createRubricLog("a", [9, 2], () => "Harm"),
      createRubricLog("b", [3], () => "Intent"),
      createRubricLog("c", [4], () => undefined),
      createRubricLog("d", [1], () => "Intent"),
    ]);
    expect(listScores(study)).toEqual({ sabotage: [9, 2, 4], sabotage_2: [3, 1] });
    expect(study.manifest.metrics.map(({ description }) => description)).toEqual(["Harm", "Intent"]);
    expect(study.notices.map(({ text }) => text)).toEqual([
      "sabotage from b.eval and 1 other log has another rubric or judge; 2 scores kept as sabotage_2",
    ]);
  });

  test("rubrics that vary by sample stay one metric", async () => {
    const logs = ["a", "b"].map((name) => createRubricLog(name, [9, 2], (index) => `Rubric ${name}${index}`));
    expect(listScores(await importTestStudy(logs))).toEqual({ sabotage: [9, 2, 9, 2] });
  });
});
