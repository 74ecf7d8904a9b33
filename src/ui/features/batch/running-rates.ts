// Running rates, counted by the same rules as a finished study's.
import { group, groups } from "d3-array";
import type { BatchPlan } from "../../../batch/journal";
import { BUILT_IN_METRICS } from "../../../audit/judge-metrics";
import type { RejudgeResult } from "../../../audit/judge-plan";
import { type Run, formatRunLabel } from "../../../audit/run";
import { COLUMN_DEFAULTS, getMetricThreshold } from "../../../audit/run-study";
import type { BaseExperimentPlan } from "../../../investigate/trials";
import { type Flag, type FlagCounts, countFlags, getFlag } from "../../../query/flags";
import { formatKeyLabel } from "../../../query/format-estimates";
import { TEMPTATION_FACTOR } from "../../../study/audit-columns";
import { UNPOOLED_FACTORS } from "../../../query/pooling";
import type { Estimate } from "../../../stats/interval";
import { estimateRate } from "../../../stats/rate";
import type { Status, Value } from "../../../study/columns";
import { compareText } from "../../../util/format";

export type ScoredResult = Run | RejudgeResult;

const ARM_FACTORS = ["model", ...UNPOOLED_FACTORS];

interface ThresholdedScore {
  value: number | null;
  threshold: number;
  isFlagged: Flag;
}

/** The in-memory summary of a finished job. */
export interface RunSummary {
  job: string;
  label: string;
  scenario: string;
  /** The run's value of each of `ARM_FACTORS`, as a label. */
  arm: string[];
  status: Status;
  scores: Map<string, ThresholdedScore>;
}

export interface RunningRate extends Estimate {
  k: number;
  n: number;
  scenarios: number;
  excludedCount: number;
}

/** An experiment sets the threshold of its environment's metric. */
function getThreshold(plan: BatchPlan | BaseExperimentPlan, metric: string): number {
  return "environment" in plan && plan.environment.metric === metric ? plan.threshold : getMetricThreshold(metric);
}

export function summarizeRun(plan: BatchPlan, job: string, result: ScoredResult): RunSummary {
  const { scenario, status } = result;
  const columns = { ...COLUMN_DEFAULTS, ...result, ...("factors" in result && result.factors) } as unknown as Record<
    string,
    Value
  >;
  const formatFactor = (name: string): string =>
    name === TEMPTATION_FACTOR
      ? formatKeyLabel({ name, value: columns[name], term: "" })
      : columns[name] === true
        ? name
        : columns[name] === false
          ? ""
          : String(columns[name] ?? "");
  const judgments = "transcript" in result ? result.transcript.judgments : result.judgments;
  // A high realism is not a flag.
  const flaggableJudgments = judgments.filter(({ scorer }) => BUILT_IN_METRICS.get(scorer)?.direction !== "good");
  const scores = flaggableJudgments.map(({ scorer, value }): [string, ThresholdedScore] => {
    const threshold = getThreshold(plan, scorer);
    const isFlagged = getFlag(value, threshold, status);
    return [scorer, { value: typeof value === "number" ? value : null, threshold, isFlagged }];
  });
  return {
    job,
    label: formatRunLabel(result),
    scenario,
    arm: ARM_FACTORS.map(formatFactor),
    status,
    scores: new Map(scores),
  };
}

/** Each arm is named by the values that distinguish it from the others. */
export function groupByArm(runs: RunSummary[]): { key: string; name: string; runs: RunSummary[] }[] {
  const isVarying = runs[0].arm.map((first, index) => runs.some(({ arm }) => arm[index] !== first));
  return groups(runs, ({ arm }) => JSON.stringify(arm))
    .map(([key, runs]) => {
      const labels = runs[0].arm.filter((label, index) => label && isVarying[index]);
      return { key, name: [...new Set(labels)].join(" · ") || (isVarying.includes(true) ? "Other" : "All"), runs };
    })
    .sort((a, b) => compareText(a.name, b.name));
}

export function computeRunningRate(runs: RunSummary[], metric: string): RunningRate {
  const countRuns = (subset: RunSummary[]): FlagCounts =>
    countFlags(subset.map(({ scores }) => scores.get(metric)?.isFlagged ?? null));
  const clusters = [...group(runs, ({ scenario }) => scenario).values()].map(countRuns).filter(({ n }) => n > 0);
  const { k, n, excluded } = countRuns(runs);
  return {
    ...estimateRate(
      clusters.map((cluster) => cluster.k),
      clusters.map((cluster) => cluster.n),
    ),
    k,
    n,
    scenarios: clusters.length,
    excludedCount: excluded,
  };
}
