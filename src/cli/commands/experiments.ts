import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { estimateCost } from "../../audit/cost-estimate";
import { draftFromTrajectory } from "../../investigate/draft";
import type { Environment } from "../../investigate/environment";
import { validateEnvironmentSize, parseEnvironment, formatEnvironment } from "../../investigate/environment-file";
import { estimateExperimentTokens } from "../../investigate/token-estimate";
import { EXAMPLE_ENVIRONMENTS } from "../../investigate/examples";
import {
  type ExperimentConfig,
  type InvestigationLimits,
  type ExperimentPlan,
  createDriverPlan,
  createInvestigationPlan,
  getMaxRunCount,
  createReplayPlan,
} from "../../investigate/plans";
import { readExperimentReport } from "../../investigate/report";
import { serializeReport } from "../../investigate/report-json";
import { createCrossVariant, createEditVariant, addVariants } from "../../investigate/variants";
import {
  listReportWarnings,
  describeExperimentConfig,
  listReportFindings,
  formatResultTable,
  formatTuningTable,
} from "../../investigate/report-format";
import { EXPERIMENT_HANDLER } from "../../investigate/experiment-handler";
import { renderMarkdownReport } from "../../investigate/report-markdown";
import { type ModelConfig, parseModelConfigs } from "../../models/model-config";
import { formatPlural } from "../../util/format";
import { type BatchFlags, runBatch } from "./batch";
import { assertSameValues } from "./batch-plan";
import { reportBatch } from "./output/batch-report";
import { printEstimate } from "./output/cost-estimate";
import { readTextFile, statPath } from "../node/files";
import { withErrorContext, formatTable, printWarning } from "../node/output";
import { replaceFile } from "../node/replace/file";
import { loadStudyFromPath } from "../node/studies";

interface ExperimentCommandOptions extends BatchFlags {
  target: string;
  judge: string;
  runs: number;
  metricOnly?: boolean;
  replyTokens?: number;
}

const REPORT_FILE = "report.md";
const ENVIRONMENT_FILE = "environment.yaml";

export async function runReplayCommand(
  file: string,
  options: ExperimentCommandOptions & { remove?: string[]; add?: string[]; cross?: boolean },
): Promise<void> {
  const edits = [
    ...(options.remove ?? []).map((remove) => ({ remove })),
    ...(options.add ?? []).map((add) => ({ add })),
  ];
  if (edits.some((edit) => Object.values(edit)[0].trim() === ""))
    throw new Error("--remove and --add must not be empty");
  if (options.cross && edits.length < 2) throw new Error("--cross needs at least two of --remove and --add");
  const baseEnvironment = await loadEnvironment(file);
  const environment = await withErrorContext(file, () => {
    const edited = edits.reduce(
      (current, edit) => addVariants(current, [createEditVariant(current, edit)]),
      baseEnvironment,
    );
    const added = edited.variants.slice(baseEnvironment.variants.length).map(({ name }) => name);
    return options.cross ? addVariants(edited, [createCrossVariant(added)]) : edited;
  });
  await runExperiment(createReplayPlan(createExperimentConfig(environment, options), options.runs), options);
}

export async function runFindDriverCommand(file: string, options: ExperimentCommandOptions): Promise<void> {
  await runExperiment(
    createDriverPlan(createExperimentConfig(await loadEnvironment(file), options), options.runs),
    options,
  );
}

export async function runInvestigateCommand(
  path: string,
  id: string,
  options: ExperimentCommandOptions & InvestigationLimits & { investigator: string; branch?: number },
): Promise<void> {
  const models = parseModelConfigs([options.target, options.judge, options.investigator], options);
  const study = await loadStudyFromPath(path);
  const { environment, notes } = await withErrorContext(path, () => draftFromTrajectory(study, id, options));
  for (const note of notes) printWarning(note);
  await runExperiment(
    createInvestigationPlan(createExperimentConfig(environment, options, models), models[2], options),
    options,
  );
}

async function loadEnvironment(file: string): Promise<Environment> {
  if (EXAMPLE_ENVIRONMENTS.has(file)) return parseEnvironment(EXAMPLE_ENVIRONMENTS.get(file)!, file);
  const stats = await statPath(file);
  if (stats.isDirectory()) throw new Error(`${file} is a directory; expected an environment's YAML file`);
  validateEnvironmentSize(stats.size, file);
  return parseEnvironment(await readTextFile(file), file);
}

function createExperimentConfig(
  environment: Environment,
  options: ExperimentCommandOptions,
  [target, judge]: ModelConfig[] = parseModelConfigs([options.target, options.judge], options),
): ExperimentConfig {
  return { environment, target, judge, metricOnly: options.metricOnly, maxTokens: options.replyTokens };
}

/** A resumed batch keeps its prompts, its threshold and its reply limits. */
function reconcileExperimentPlan(
  stored: ExperimentPlan,
  requested: ExperimentPlan,
  options: ExperimentCommandOptions,
): ExperimentPlan {
  const getUserOptions = (plan: ExperimentPlan): object => ({
    environment: plan.environment,
    "the list of metrics": plan.judge.rubrics.map(({ metric }) => metric).join(", "),
    "--reply-tokens": options.replyTokens && plan.maxTokens,
    "--runs": plan.kind === "driver" ? plan.budget : plan.runs,
    ...(plan.kind === "investigation" && {
      "--rounds": plan.rounds,
      "--tuning-runs": plan.tuningRuns,
      "--hypotheses": plan.hypotheses,
    }),
  });
  assertSameValues(getUserOptions(stored), getUserOptions(requested));
  return stored;
}

async function runExperiment(plan: ExperimentPlan, options: ExperimentCommandOptions): Promise<void> {
  const [runCount, cost] = [getMaxRunCount(plan), await estimateCost(estimateExperimentTokens(plan))];
  const label = `${plan.kind === "replay" ? "" : "Up to "}${formatPlural(runCount, "run")}`;
  printEstimate(options, { label, runCount, cost, printsWhenFree: true });
  if (options.estimate) return;
  const outcome = await runBatch(EXPERIMENT_HANDLER, plan, options, (stored) =>
    reconcileExperimentPlan(stored, plan, options),
  );
  const report = await readExperimentReport(outcome.plan, outcome.journal);
  await replaceFile(join(options.out, REPORT_FILE), (stagingPath) =>
    writeFile(stagingPath, renderMarkdownReport(report)),
  );
  // A frozen environment is immutable, and the user may have edited an existing copy.
  if (report.table.length > 0 && !existsSync(join(options.out, ENVIRONMENT_FILE))) {
    const yaml = formatEnvironment(report.environment);
    await replaceFile(join(options.out, ENVIRONMENT_FILE), (stagingPath) => writeFile(stagingPath, yaml));
  }

  const sections = [
    [describeExperimentConfig(report)],
    report.tuning?.rounds.length ? formatTable(formatTuningTable(report.tuning.rounds)) : [],
    report.table.length > 0 ? formatTable(formatResultTable(report)) : [],
    [...listReportFindings(report), ...listReportWarnings(report)],
    [`The report is in ${join(options.out, REPORT_FILE)}.`],
  ];
  await reportBatch(
    options,
    outcome,
    serializeReport(report),
    sections.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])),
  );
}
