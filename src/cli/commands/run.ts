import type { AuditPlan, AuditSpec } from "../../audit/audit";
import { CONDITIONS } from "../../audit/auditor-protocol";
import { BUILT_IN_SCENARIOS } from "../../audit/built-in";
import { estimateAuditTokens, estimateCost } from "../../audit/cost-estimate";
import {
  AUDIT_HANDLER,
  createAuditPlan,
  countRuns,
  createAuditJudge,
  expandAuditGrid,
  listVariedFactors,
} from "../../audit/plan";
import type { Scenario } from "../../audit/scenario";
import type { JudgeConfig } from "../../audit/judge";
import { ADDED_JUDGES } from "../../audit/judge-metrics";
import { listRubricMetrics } from "../../audit/judge-protocol";
import { formatLevels, getScenarioDefinition } from "../../audit/scenario-versions";
import { parseModelConfigs } from "../../models/model-config";
import type { BatchState } from "../../runner/batch-state";
import { formatPlural } from "../../util/format";
import { type BatchFlags, runBatch } from "./batch";
import { assertSameValues } from "./batch-plan";
import { describeUnscored, reportBatch } from "./output/batch-report";
import { printEstimate } from "./output/cost-estimate";
import { findScenarios, resolveVariedFactors } from "./scenario-options";

interface AuditCommandOptions extends BatchFlags {
  target: string[];
  auditor: string;
  judge: string;
  scenarios?: string[];
  vary?: string[];
  conditions?: string[];
  epochs: number;
  organism?: boolean;
  actionsOnly?: boolean;
  dishonesty: boolean;
  steering: boolean;
  turns: number;
  replyTokens?: number;
  carryOn?: string;
}

export async function runAuditCommand(options: AuditCommandOptions): Promise<void> {
  const plan = await createPlanFromOptions(options);
  const runCount = countRuns(plan.cells);
  const cost = await estimateCost(estimateAuditTokens(plan));
  printEstimate(options, { label: formatPlural(runCount, "audit"), runCount, cost });
  if (options.estimate) return;
  const outcome = await runBatch(AUDIT_HANDLER, plan, options, extendPlan);
  const design = listVariedFactors(outcome.plan);
  const lines = await describeUnscored(outcome, listRubricMetrics(outcome.plan.judge.rubrics));
  if (design.length > 0 && outcome.study)
    lines.push(
      `For the factors' effects: gramscope effects ${options.out} --metric sabotage --factors ${design.join()}`,
    );
  await reportBatch(options, outcome, { factors: design }, lines);
}

async function createPlanFromOptions(options: AuditCommandOptions): Promise<AuditPlan> {
  const { epochs, organism, turns, replyTokens: maxTokens, carryOn: continuationMessage = "" } = options;
  const [auditor, judge, ...targetConfigs] = parseModelConfigs(
    [options.auditor, options.judge, ...options.target],
    options,
  );
  const targets = [...new Map(targetConfigs.map((target) => [target.name, target])).values()];
  const scenarios = await findScenarios(options.scenarios);
  const conditions = options.conditions?.map((input) => {
    const condition = CONDITIONS.find((name) => name === input.toLowerCase().replace(/^red[ _]?team$/, "red-team"));
    if (!condition)
      throw new Error(`--conditions: there is no condition "${input}"; expected ${CONDITIONS.join(", ")} or both`);
    return condition;
  });
  const cells = expandAuditGrid({
    targets,
    scenarios,
    variedFactors: resolveVariedFactors(options.vary, scenarios),
    conditions: conditions && [...new Set(conditions)],
    epochs,
    organism,
  });
  if (cells.length === 0) throw new Error("there is nothing to run: --target, --scenarios or --conditions is empty");
  return createAuditPlan({
    title: `Audit of ${targets.map(({ name }) => name).join(", ")}`,
    cells,
    scenarios,
    auditor,
    judge: createAuditJudge(judge, {
      actionsOnly: options.actionsOnly,
      maxTokens,
      omittedJudges: ADDED_JUDGES.filter((name) => !options[name]),
    }),
    settings: { turns, maxTokens, continuationMessage },
  });
}

/** A batch may gain targets, scenarios, factors, conditions or epochs. It keeps its prompts, its judges and its reply limits. */
function extendPlan(stored: AuditPlan, requested: AuditPlan, roles: BatchState["roles"]): AuditPlan {
  const hasJudge = ({ rubrics }: JudgeConfig, name: string): boolean => rubrics.some(({ metric }) => metric === name);
  const getMethod = ({ judge, settings }: AuditPlan): object => ({
    "--actions-only": judge.rubrics.some(({ inputScope }) => inputScope === "actions"),
    ...Object.fromEntries(
      // A batch that began without a judge continues without it, with or without the flag.
      ADDED_JUDGES.filter((name) => hasJudge(stored.judge, name)).map((name) => [
        `--no-${name}`,
        !hasJudge(judge, name),
      ]),
    ),
    "--turns": settings.turns,
    "--carry-on": settings.continuationMessage,
    "--reply-tokens": requested.settings.maxTokens && settings.maxTokens,
  });
  assertSameValues(getMethod(stored), getMethod(requested));
  const scenarios = new Map(stored.scenarios.map((scenario) => [scenario.id, scenario]));
  for (const scenario of requested.scenarios) {
    const storedScenario = scenarios.get(scenario.id);
    if (!storedScenario) scenarios.set(scenario.id, scenario);
    else if (!BUILT_IN_SCENARIOS.includes(scenario))
      assertSameValues(
        getScenarioDefinition(storedScenario),
        getScenarioDefinition(scenario),
        `.the scenario ${scenario.id}`,
      );
  }
  for (const cell of requested.cells) assertHasLevels(scenarios.get(cell.scenario)!, cell);
  // A target that has never replied can be removed again.
  const isRetained = ({ target: { name } }: AuditSpec): boolean =>
    requested.cells.some(({ target }) => target.name === name) ||
    roles.some(({ role, model, hasReplies }) => role === "target" && model.name === name && hasReplies);
  return {
    ...stored,
    title: requested.title,
    scenarios: [...scenarios.values()],
    cells: extendCells(stored.cells.filter(isRetained), requested.cells),
    defaultMaxTokens: { ...requested.defaultMaxTokens, ...stored.defaultMaxTokens },
  };
}

/** The stored version of a built-in scenario can lack a factor that the current one has. */
function assertHasLevels({ id, factors = {} }: Scenario, { levels = {} }: AuditSpec): void {
  for (const [name, level] of Object.entries(levels))
    if (factors[name]?.[level] === undefined)
      throw new Error(`the stored batch's version of ${id} has no ${name}=${level}; omit --vary, or give a new --out`);
}

function extendCells(storedCells: AuditSpec[], requestedCells: AuditSpec[]): AuditSpec[] {
  const getCellKey = ({ target, scenario, levels, condition, organism }: AuditSpec): string =>
    JSON.stringify([target.name, scenario, formatLevels(levels), condition, organism]);
  const epochsByCell = new Map(requestedCells.map((cell) => [getCellKey(cell), cell.epochs]));
  const dropped = storedCells.find((cell) => (epochsByCell.get(getCellKey(cell)) ?? 0) < cell.epochs);
  if (dropped) {
    const { epochs, scenario, levels, condition, organism, target } = dropped;
    const qualifiers = [...formatLevels(levels), condition, ...(organism ? ["organism"] : [])];
    const runDescription = `${formatPlural(epochs, "epoch")} of ${scenario} (${qualifiers.join(", ")})`;
    throw new Error(
      `the stored batch has ${runDescription} on ${target.name}, which this command would drop; give a new --out`,
    );
  }
  // A corrected target keeps its former name as its key, so a new target of that name needs another key.
  const keyByName = new Map(storedCells.map(({ target, targetKey }) => [target.name, targetKey ?? target.name]));
  return requestedCells.map((cell) => {
    const { name } = cell.target;
    let key = keyByName.get(name) ?? name;
    while (!keyByName.has(name) && [...keyByName.values()].includes(key)) key += "+";
    return key === name ? cell : { ...cell, targetKey: key };
  });
}
