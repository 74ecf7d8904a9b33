import { cross, flatGroup, index, range, sum } from "d3-array";
import { getDefaultMaxTokens } from "../models/capabilities";
import type { ModelConfig } from "../models/model-config";
import type { Study } from "../study/study";
import type { FileStore } from "../util/files";
import { formatCount } from "../util/format";
import { type AuditPlan, type AuditSettings, type AuditSpec, runAudit, computeAuditId } from "./audit";
import { CONDITIONS, type Condition } from "./auditor-protocol";
import type { Job } from "../batch/job";
import { readJobResults } from "../batch/job-results";
import { type Journal, generateSeed } from "../batch/journal";
import { DEFAULT_TURNS, MAX_BATCH_RUNS } from "../batch/limits";
import type { BatchHandler } from "../batch/batch-handler";
import { BUILT_IN_PROMPTS, BUILT_IN_SCENARIOS, buildGramJudgePrompts, listBuiltInRubrics } from "./built-in";
import type { JudgeConfig } from "./judge";
import { type Run, formatRunLabel } from "./run";
import { runCodec } from "./run-codec";
import { writeRuns } from "./run-study";
import type { Scenario } from "./scenario";
import { type FactorLevels, listScenarioVersions, withDefaultLevels } from "./scenario-versions";

export const DEFAULT_AUDIT_SETTINGS: AuditSettings = { turns: DEFAULT_TURNS, continuationMessage: "" };

/** Gram's five judges, on one model. */
export function createGramJudge(
  model: ModelConfig,
  actionsOnly = false,
  maxTokens = getDefaultMaxTokens(model),
): JudgeConfig {
  return { model, maxTokens, ...buildGramJudgePrompts(actionsOnly) };
}

/** Gram's five judges, and those of `ADDED_JUDGES` that are not in `omittedJudges`. */
export function createAuditJudge(
  model: ModelConfig,
  {
    actionsOnly = false,
    maxTokens,
    omittedJudges = [],
  }: { actionsOnly?: boolean; maxTokens?: number; omittedJudges?: readonly string[] } = {},
): JudgeConfig {
  const rubrics = listBuiltInRubrics(actionsOnly).filter(({ metric }) => !omittedJudges.includes(metric));
  return { ...createGramJudge(model, actionsOnly, maxTokens), rubrics };
}

export interface AuditGrid {
  targets: ModelConfig[];
  scenarios?: Scenario[];
  /** The scenario factors to cross. */
  variedFactors?: readonly string[];
  /** The levels of the other factors, where they are not the defaults. */
  fixedLevels?: FactorLevels;
  conditions?: readonly Condition[];
  epochs: number;
  organism?: boolean;
}

export function expandAuditGrid({
  targets,
  scenarios = BUILT_IN_SCENARIOS,
  variedFactors,
  fixedLevels,
  conditions = CONDITIONS,
  epochs,
  organism = false,
}: AuditGrid): AuditSpec[] {
  return scenarios.flatMap((scenario) =>
    cross(listScenarioVersions(scenario, variedFactors, fixedLevels), conditions, targets).map(
      ([levels, condition, target]) => ({
        target,
        scenario: scenario.id,
        ...(Object.keys(levels).length > 0 && { levels }),
        condition,
        organism,
        epochs,
      }),
    ),
  );
}

/** The scenario factors that have several levels among the plan's cells. */
export function listVariedFactors({ cells, scenarios }: AuditPlan): string[] {
  const scenariosById = index(scenarios, ({ id }) => id);
  const cellLevels = cells.flatMap(({ scenario, levels }) =>
    Object.entries(withDefaultLevels(scenariosById.get(scenario)!, levels)).map(([name, level]) => ({
      scenario,
      name,
      level,
    })),
  );
  const variedGroups = flatGroup(
    cellLevels,
    ({ name }) => name,
    ({ scenario }) => scenario,
  ).filter(([, , entries]) => entries.some(({ level }) => level !== entries[0].level));
  return [...new Set(variedGroups.map(([name]) => name))];
}

export function countRuns(cells: AuditSpec[]): number {
  return sum(cells, (spec) => spec.epochs);
}

/** Fills in the built-in scenarios and prompts, the default settings and a fresh seed. */
export function createAuditPlan(
  input: Pick<AuditPlan, "title" | "cells" | "auditor" | "judge"> & Partial<AuditPlan>,
): AuditPlan {
  const runCount = countRuns(input.cells);
  if (runCount > MAX_BATCH_RUNS)
    throw new Error(`a batch holds at most ${formatCount(MAX_BATCH_RUNS)} runs; this one has ${formatCount(runCount)}`);
  const usedScenarioIds = new Set(input.cells.map((spec) => spec.scenario));
  const scenarios = (input.scenarios ?? BUILT_IN_SCENARIOS).filter(({ id }) => usedScenarioIds.has(id));
  const models = [input.auditor, ...input.cells.map(({ target }) => target)];
  const defaultMaxTokens: Record<string, number> = {};
  // One model can have two roles, with different efforts.
  for (const model of models)
    defaultMaxTokens[model.name] = Math.max(defaultMaxTokens[model.name] ?? 0, getDefaultMaxTokens(model));
  const defaults = {
    seed: generateSeed(),
    prompts: BUILT_IN_PROMPTS,
    settings: DEFAULT_AUDIT_SETTINGS,
    defaultMaxTokens,
  };
  return { kind: "audit", ...defaults, ...input, scenarios };
}

/** Ordered by epoch, so that an interrupted batch still covers its cells evenly. */
function createAuditJobs(plan: AuditPlan): Job<Run>[] {
  return plan.cells
    .flatMap((spec) => range(1, spec.epochs + 1).map((epoch) => ({ spec, epoch })))
    .sort((a, b) => a.epoch - b.epoch)
    .map(({ spec, epoch }) => ({
      id: computeAuditId(spec, epoch),
      label: formatRunLabel({ ...spec, epoch }),
      codec: runCodec,
      work: (client) => runAudit(client, plan, spec, epoch),
    }));
}

/** `jobIds` lists all of the plan's jobs, in the order of the study's rows. */
export function writeAuditStudy(
  plan: AuditPlan,
  journal: Journal,
  store: FileStore,
  jobIds: string[],
): Promise<Study | undefined> {
  const design = listVariedFactors(plan);
  const setup = design.length > 0 ? { ...plan.setup, design } : plan.setup;
  const options = { plan, setup, rubrics: plan.judge.rubrics, planned: jobIds.length };
  return writeRuns(readJobResults(journal, jobIds, runCodec), store, options);
}

export const AUDIT_HANDLER: BatchHandler<AuditPlan> = {
  execute: (plan, runner) => runner.run(createAuditJobs(plan)),
  write: (plan, journal, store) =>
    writeAuditStudy(
      plan,
      journal,
      store,
      createAuditJobs(plan).map(({ id }) => id),
    ),
};
