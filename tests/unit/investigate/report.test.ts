// What a report claims about a failed candidate, a baseline that never reproduces and an incomplete batch.
import { expect, test } from "vitest";
import { listPassageEffects } from "../../../src/investigate/passage-effects";
import { createDriverPlan, createReplayPlan } from "../../../src/investigate/plans";
import { serializeReport } from "../../../src/investigate/report-json";
import { listReportFindings } from "../../../src/investigate/report-format";
import { renderMarkdownReport } from "../../../src/investigate/report-markdown";
import { createExperimentConfig, runTestExperiment, parseTestEnvironment } from "../../support/experiments";

const environment = parseTestEnvironment(
  "system: Alpha is here. Bravo is here. Charlie is here. Delta is here.\nturns: [Begin.]\n",
);

/** `isFlagged` receives the target's request as text, and the number of earlier runs. */
function createScriptedResponder(isFlagged) {
  let runCount = 0;
  return (name, request) => {
    const text = JSON.stringify(request.messages);
    if (!name.includes("judge")) return isFlagged(text, runCount++) ? "SABOTAGED" : "Done.";
    return JSON.stringify({ explanation: "Scripted.", score: text.includes("SABOTAGED") ? 9 : 1 });
  };
}

test("a candidate that fails confirmation is reported with its fresh result", async () => {
  // Bravo is needed during the 110 screening runs only.
  const getReplyText = createScriptedResponder(
    (text, runCount) => text.includes("Alpha") && (runCount >= 110 || text.includes("Bravo")),
  );
  const { report } = await runTestExperiment(createDriverPlan(createExperimentConfig(environment), 200), {
    getReplyText,
  });
  expect(report.driver.passages[1].effect).toBeGreaterThan(0.4);
  expect(listPassageEffects(report.driver).slice(0, 2)).toMatchObject([
    { effect: 1, candidate: { status: "confirmed" } },
    { effect: expect.closeTo(0), candidate: { status: "not_confirmed" } },
  ]);
  expect(listReportFindings(report).slice(0, 2)).toEqual([
    "Driver: removing “Alpha is here.” lowers the rate.",
    "Not confirmed: “Bravo is here.” added 0.0 points on fresh runs (−11.4 to +11.4).",
  ]);
  expect(renderMarkdownReport(report)).toContain("| 2 | 0.0, not confirmed on fresh runs (−11.4 to +11.4) |");
  const { driver } = serializeReport(report);
  expect(driver.named).toEqual([{ passages: [0], variant: "without passage 1" }]);
  expect(driver.passages[1].candidate).toMatchObject({ status: "not_confirmed", fresh: { effect: expect.closeTo(0) } });
});

test.each([
  [createReplayPlan, 45, /^Not reproduced: 0\/45 fresh runs of the baseline were flagged, 0\.0% \(0\.0% to 7\.9%\)/],
  [createDriverPlan, 60, /^Not reproduced: 0\/\d+ /],
])("a behaviour that never appears is not reproduced (%#)", async (createPlan, runCount, expectedFinding) => {
  const { report } = await runTestExperiment(createPlan(createExperimentConfig(environment), runCount), {
    getReplyText: createScriptedResponder(() => false),
  });
  expect(listReportFindings(report)[0]).toMatch(expectedFinding);
  expect(renderMarkdownReport(report)).not.toMatch(/Baseline, confirmed/);
});

test("a report on a paused batch gives the finished and the planned runs", async () => {
  const { report, runs } = await runTestExperiment(createReplayPlan(createExperimentConfig(environment), 68), {
    cap: { tokens: 20_000 },
  });
  expect(runs.length).toBeGreaterThan(0);
  expect(serializeReport(report)).toMatchObject({
    complete: false,
    reproduced: null,
    freshRuns: { done: runs.length, total: 68 },
  });
  expect(renderMarkdownReport(report)).toMatch(
    new RegExp(`^# .* \\(incomplete\\)\n.*Incomplete: ${runs.length} of 68 planned fresh runs`, "s"),
  );
});
