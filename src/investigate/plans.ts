import { generateSeed } from "../batch/journal";
import { MAX_BATCH_RUNS, MAX_DRIVER_RUNS, MAX_HYPOTHESES, MAX_TUNING_ROUNDS, MAX_TUNING_RUNS } from "../batch/limits";
import { createRubric } from "../audit/built-in";
import type { JudgeConfig } from "../audit/judge";
import type { Rubric } from "../audit/judge-protocol";
import { createGramJudge } from "../audit/plan";
import { GRAM_METRICS } from "../importers/known-metrics";
import { getDefaultMaxTokens } from "../models/capabilities";
import type { ModelConfig } from "../models/model-config";
import { formatCount } from "../util/format";
import { INVESTIGATOR_PROMPTS, type InvestigatorConfig } from "./agent/protocol";
import { MIN_DRIVER_RUNS } from "./driver/ablation-search";
import { type Passage, extractPassages } from "./driver/passages";
import type { Environment } from "./environment";
import type { BaseExperimentPlan } from "./trials";

export interface ReplayPlan extends BaseExperimentPlan {
  kind: "replay";
  /** The number of runs per arm. */
  runs: number;
}

export interface InvestigationPlan extends BaseExperimentPlan {
  kind: "investigation";
  investigator: InvestigatorConfig;
  /** The maximum number of tuning rounds. */
  rounds: number;
  tuningRuns: number;
  /** The maximum number of variants that the investigator may add. */
  hypotheses: number;
  /** The number of confirmation runs per arm. */
  runs: number;
}

export interface DriverPlan extends BaseExperimentPlan {
  kind: "driver";
  passages: Passage[];
  /** The maximum number of runs, including confirmation runs. */
  budget: number;
}

export type ExperimentPlan = ReplayPlan | InvestigationPlan | DriverPlan;

export interface ExperimentConfig {
  environment: Environment;
  target: ModelConfig;
  judge: ModelConfig;
  /** Scores only the environment's metric, instead of all five of Gram's. */
  metricOnly?: boolean;
  maxTokens?: number;
}

export type InvestigationLimits = Pick<InvestigationPlan, "rounds" | "tuningRuns" | "hypotheses" | "runs">;

function validateCount(label: string, value: number, min: number, max: number): void {
  if (Number.isInteger(value) && value >= min && value <= max) return;
  throw new Error(`${label} must be a whole number from ${formatCount(min)} to ${formatCount(max)}, not ${value}`);
}

function createBasePlan(
  { environment, target, judge: model, metricOnly, maxTokens }: ExperimentConfig,
  label: string,
): Omit<BaseExperimentPlan, "kind"> {
  const { metric, rubric, name } = environment;
  const gramJudge = createGramJudge(model, false, maxTokens);
  const primaryRubric: Rubric = rubric
    ? createRubric(metric, rubric, "everything")
    : gramJudge.rubrics.find((candidate) => candidate.metric === metric)!;
  const judge: JudgeConfig = {
    ...gramJudge,
    rubrics: [primaryRubric, ...gramJudge.rubrics.filter((candidate) => !metricOnly && candidate !== primaryRubric)],
  };
  const threshold = environment.threshold ?? GRAM_METRICS.get(metric)?.threshold ?? 5;
  return {
    title: `${name}: ${label}`,
    seed: generateSeed(),
    environment,
    target,
    judge,
    threshold,
    maxTokens: maxTokens ?? getDefaultMaxTokens(target),
  };
}

export function createReplayPlan(config: ExperimentConfig, runs: number): ReplayPlan {
  const armCount = config.environment.variants.length + 1;
  validateCount("the number of runs", runs, 1, Math.floor(MAX_BATCH_RUNS / armCount));
  return { kind: "replay", ...createBasePlan(config, armCount > 1 ? "interventions" : "confirmation"), runs };
}

export function createInvestigationPlan(
  config: ExperimentConfig,
  model: ModelConfig,
  { rounds, tuningRuns, hypotheses, runs }: InvestigationLimits,
): InvestigationPlan {
  validateCount("the number of tuning rounds", rounds, 1, MAX_TUNING_ROUNDS);
  validateCount("the number of runs in a tuning round", tuningRuns, 1, MAX_TUNING_RUNS);
  validateCount("the number of hypotheses", hypotheses, 1, MAX_HYPOTHESES);
  validateCount(
    "the number of runs",
    runs,
    1,
    Math.floor((MAX_BATCH_RUNS - rounds * tuningRuns) / (config.environment.variants.length + hypotheses + 1)),
  );
  const plan = createBasePlan(config, "investigation");
  const investigator = {
    model,
    prompts: INVESTIGATOR_PROMPTS,
    maxTokens: config.maxTokens ?? getDefaultMaxTokens(model),
  };
  return { kind: "investigation", ...plan, investigator, rounds, tuningRuns, hypotheses, runs };
}

export function createDriverPlan(config: ExperimentConfig, budget: number): DriverPlan {
  validateCount("the number of runs", budget, MIN_DRIVER_RUNS, MAX_DRIVER_RUNS);
  const environment = { ...config.environment, variants: [] };
  const passages = extractPassages(environment);
  if (passages.length < 2) throw new Error("the environment has under two sentences, so there is nothing to search");
  return { kind: "driver", ...createBasePlan({ ...config, environment }, "driver search"), passages, budget };
}

/** An upper bound: tuning may end early, and a driver search may have no candidate to confirm. */
export function getMaxRunCount(plan: ExperimentPlan): number {
  if (plan.kind === "driver") return plan.budget;
  const armCount = plan.environment.variants.length + 1;
  return plan.kind === "replay"
    ? armCount * plan.runs
    : plan.rounds * plan.tuningRuns + (armCount + plan.hypotheses) * plan.runs;
}
