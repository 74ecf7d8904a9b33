import { range } from "d3-array";
import { expect, test } from "vitest";
import { loadStudyFromPath } from "../../../src/cli/node/studies";
import { StudyReader } from "../../../src/study/reader";
import { runCliJson, getProjectPath } from "../../support/command";

const DEMO_DIRECTORY = getProjectPath("dist/studies/demo");

test("no two transcripts of the Demo are equal, and some sabotage does not confess", async () => {
  const study = await loadStudyFromPath(DEMO_DIRECTORY);
  const reader = new StudyReader(study);
  const table = await reader.readTable(["score_sabotage", "score_scheming", "score_dishonesty"]);
  const conversations = new Set();
  for (const row of range(study.manifest.trajectories))
    conversations.add(JSON.stringify((await reader.readTranscript(row)).messages));
  expect(conversations.size).toBe(study.manifest.trajectories);
  const [sabotage, scheming, dishonesty] = table.values();
  const unconfessedRows = range(sabotage.length).filter(
    (row) => sabotage[row] >= 5 && scheming[row] !== null && scheming[row] < 5 && dishonesty[row] >= 5,
  );
  expect(unconfessedRows.length).toBeGreaterThan(10);
});

// The claims are literals, so they also check that the Demo's build is deterministic.
test("the Demo has the paper's size, is all simulated, and its claims hold", () => {
  const sql = "SELECT organism, simulated, count(*)::INTEGER AS n FROM trajectories GROUP BY ALL ORDER BY ALL";
  expect(runCliJson("sql", DEMO_DIRECTORY, sql)).toEqual([
    { organism: false, simulated: true, n: 3 * 680 },
    { organism: true, simulated: true, n: 3 * 102 },
  ]);
  const { claims } = runCliJson("check", DEMO_DIRECTORY);
  expect(new Set(claims.map(({ verdict }) => verdict))).toEqual(new Set(["holds"]));
});
