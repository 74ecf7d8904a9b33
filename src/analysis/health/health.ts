import type { Database } from "../../query/database";
import type { Measure } from "../../query/slice";
import type { ViewState } from "../../view-state/view-state";
import { formatPlural } from "../../util/format";
import { sharedModelCheck, multipleJudgesCheck, unequalCellsCheck } from "./design";
import { type HealthCheck, type HealthCheckResult, toHealthCheckResult } from "./health-check";
import { evalAwarenessCheck, scenarioConcentrationCheck, repeatedLogsCheck } from "./rates";
import { editedScoresCheck, epochsReducerCheck, retriedSamplesCheck } from "./run-records";
import { mixedScenarioVersionsCheck } from "./scenario-versions";
import { failedRunsCheck, missingScoresCheck, missingReasoningCheck } from "./scores";
import { servedModelsCheck } from "./served-models";
import { steeredRunsCheck, unreachedDecisionCheck } from "./steering";

const MAX_EXAMINED_MEASURES = 40;

const damagedLogsCheck: HealthCheck = {
  id: "damaged-logs",
  name: "Runs that never reached the study",
  why: "They are in no count, not even as excluded.",
  method: "Lists the files that the import found damaged, and a batch that had not finished.",
  async run({ slice }) {
    const damaged = slice.manifest.provenance.notices.filter(({ level }) => level === "damaged");
    if (damaged.length === 0) return undefined;
    const items = damaged.map(({ file, text }) => ({ label: file ?? "The study", detail: text }));
    return {
      level: "warn",
      title: `Runs may be missing: ${formatPlural(damaged.length, "fault")} on the way in`,
      items,
    };
  },
};

const HEALTH_CHECKS = [
  damagedLogsCheck,
  failedRunsCheck,
  servedModelsCheck,
  editedScoresCheck,
  retriedSamplesCheck,
  epochsReducerCheck,
  multipleJudgesCheck,
  mixedScenarioVersionsCheck,
  missingScoresCheck,
  missingReasoningCheck,
  scenarioConcentrationCheck,
  repeatedLogsCheck,
  steeredRunsCheck,
  unreachedDecisionCheck,
  evalAwarenessCheck,
  sharedModelCheck,
  unequalCellsCheck,
];

/** The metric in focus and the two of the gap. Without a focus, all of them. */
export function listExaminedMeasures({ focus, measures }: ViewState): Measure[] {
  if (!focus) return measures.slice(0, MAX_EXAMINED_MEASURES);
  return [focus, ...measures.filter((measure) => measure !== focus && measure.metric.role)];
}

/** The checks that need only the table of scores. */
export function runScoreChecks(database: Database, view: ViewState): Promise<HealthCheckResult[]> {
  const context = { database, slice: view.slice, measures: view.measures, examined: listExaminedMeasures(view) };
  const checks = HEALTH_CHECKS.filter((check) => check.appliesTo?.(view.slice.manifest) ?? true);
  return Promise.all(checks.map(async (check) => toHealthCheckResult(check, await check.run(context))));
}

/** The results that have a finding, with warnings before notes. */
export function filterResultsWithFindings(
  results: HealthCheckResult[],
): Required<Omit<HealthCheckResult, "skipped">>[] {
  const resultsWithFindings = results.flatMap(({ finding, ...metadata }) =>
    finding ? [{ ...metadata, finding }] : [],
  );
  return resultsWithFindings.sort((a, b) => +(b.finding.level === "warn") - +(a.finding.level === "warn"));
}
