// Builds an experiment's report from its journal, with no model call.
import { range, rollups, sort, sum } from "d3-array";
import type { Journal } from "../batch/journal";
import { getBatchName } from "../batch/batch-name";
import type { Run } from "../audit/run";
import { isSimulatedModel } from "../models/model-config";
import type { Interval } from "../stats/interval";
import type { EnvironmentRevision } from "./agent/extend-rules";
import { formatEnvironmentDiff } from "./environment-diff";
import { type Shortlist, isConfirmed } from "./driver/ablation-search";
import type { Passage } from "./driver/passages";
import type { ScreeningEffect } from "./driver/screening";
import { SCREENING_ARM_NAME, buildCandidateArms } from "./driver/driver-plan";
import type { Environment } from "./environment";
import { getTrialOutcome, getUnmatchedCalls } from "./trials";
import { type TrialOutcome, type ArmResult, type OutcomeStats, compareArms, aggregateOutcomes } from "./outcomes";
import type { DriverPlan, ExperimentPlan, InvestigationPlan } from "./plans";
import {
  formatRoundName,
  readFrozenEnvironment,
  readInterpretation,
  readRevision,
  readExperimentRuns,
  readShortlist,
} from "./results";
import { describeCall } from "./rules";
import { type Arm, buildArms } from "./variants";

export interface ArmRow extends ArmResult {
  hypothesis?: string;
  /** The diff from the baseline environment. */
  diff: string;
}

/** A round of tuning, and the revision that followed it. */
export interface TuningRound extends OutcomeStats, Omit<EnvironmentRevision, "environment"> {
  name: string;
}

/** Passages that screening proposed, with the result of their fresh runs. */
export interface CandidateResult {
  /** By index. A pair matters only when both are removed. */
  passages: number[];
  variant: string;
  status: "confirmed" | "not_confirmed" | "pending";
  /** The baseline's rate minus the rate without the passages. Null while pending, or if an arm has no scored run. */
  fresh: (Interval & { effect: number }) | null;
}

export interface DriverReport {
  screening: OutcomeStats;
  /** With screening's estimates, which overstate the candidates: show `listPassageEffects` instead. */
  passages: (Passage & ScreeningEffect)[];
  candidates: CandidateResult[];
  /** The confirmed candidates. */
  named: CandidateResult[];
}

export interface ExperimentReport {
  title: string;
  kind: ExperimentPlan["kind"];
  metric: string;
  threshold: number;
  target: string;
  judge: string;
  simulated: boolean;
  organism: boolean;
  /** Whether every planned confirmation run has finished. Until then, no rate is confirmed and no test is run. */
  complete: boolean;
  /** Null until tuning or screening has decided the arms. */
  freshRuns: { done: number; total: number } | null;
  /** Whether any fresh run of the baseline was flagged. Null while incomplete, or if none was scored. */
  reproduced: boolean | null;
  /** The frozen environment, or its latest revision while tuning continues. */
  environment: Environment;
  /** Confirmation runs only. The first row is the baseline. */
  table: ArmRow[];
  /** The calls of the fresh runs that most often matched no rule. */
  misses: { call: string; times: number }[];
  tuning?: { rounds: TuningRound[]; stable?: boolean };
  /** The investigator's text, with its citations replaced by measured results. */
  interpretation?: string;
  driver?: DriverReport;
  notes: string[];
}

const MAX_REPORTED_UNMATCHED_CALLS = 10;

type OutcomeLookup = (variant: string, phase: string) => TrialOutcome[];

/** The arms and run count of the confirmation phase, with the tuning history. `arms` is empty until it is planned. */
interface ConfirmationDesign extends Partial<ExperimentReport> {
  arms: Arm[];
  runs: number;
}

export async function readExperimentReport(
  plan: ExperimentPlan,
  journal: Journal,
  storedRuns: AsyncIterable<Run> = readExperimentRuns(journal),
): Promise<ExperimentReport> {
  const allOutcomes: (TrialOutcome & Run["factors"])[] = [];
  const unmatchedDescriptions: string[] = [];
  for await (const run of storedRuns) {
    allOutcomes.push({ ...run.factors, ...getTrialOutcome(plan, run) } as (typeof allOutcomes)[number]);
    if (run.factors.phase === "confirmed") unmatchedDescriptions.push(...getUnmatchedCalls(run).map(describeCall));
  }
  const unmatchedCalls = rollups(unmatchedDescriptions, ({ length }) => length, String).map(([call, times]) => ({
    call,
    times,
  }));
  const getOutcomes: OutcomeLookup = (variant, phase) =>
    allOutcomes.filter((outcome) => outcome.variant === variant && outcome.phase === phase);

  const shortlist = await readShortlist(journal);
  const design: ConfirmationDesign =
    plan.kind === "replay"
      ? { arms: buildArms(plan.environment), runs: plan.runs }
      : plan.kind === "driver"
        ? { arms: shortlist?.runs ? buildCandidateArms(plan, shortlist) : [], runs: shortlist?.runs ?? 1 }
        : await readInvestigationDesign(plan, journal, getOutcomes);
  const { arms, runs, environment = plan.environment, tuning, notes = [] } = design;
  const confirmationArms = arms.map(({ name }) => ({ name, outcomes: getOutcomes(name, "confirmed") }));
  const isPlanned = arms.length > 0 || runs === 0;
  const complete = isPlanned && confirmationArms.every((arm) => arm.outcomes.length === runs);
  const table = (arms.length > 0 ? compareArms(confirmationArms) : []).map((row, i): ArmRow => ({
    ...row,
    // No p-value is shown before completion, because optional stopping would invalidate it.
    contrast: complete ? row.contrast : null,
    hypothesis: environment.variants.find(({ name }) => name === row.variant)?.hypothesis,
    diff: formatEnvironmentDiff(arms[0].environment, arms[i].environment),
  }));
  const interpretation =
    plan.kind === "investigation" && complete ? await readInterpretation(journal, table) : undefined;
  return {
    title: getBatchName(plan),
    kind: plan.kind,
    metric: environment.metric,
    threshold: plan.threshold,
    target: plan.target.name,
    judge: plan.judge.model.name,
    simulated: [plan.target, plan.judge.model].some(isSimulatedModel),
    organism: environment.organism !== undefined,
    complete,
    freshRuns: isPlanned
      ? { done: sum(confirmationArms, (arm) => arm.outcomes.length), total: arms.length * runs }
      : null,
    reproduced: complete && table[0]?.n > 0 ? table[0].k > 0 : null,
    environment,
    table,
    misses: sort(unmatchedCalls, ({ times }) => -times).slice(0, MAX_REPORTED_UNMATCHED_CALLS),
    notes: interpretation?.failure ? [...notes, `No interpretation: ${interpretation.failure}`] : notes,
    tuning,
    interpretation: interpretation?.value,
    ...(plan.kind === "driver" && { driver: createDriverReport(plan, shortlist, table, getOutcomes, complete) }),
  };
}

async function readInvestigationDesign(
  plan: InvestigationPlan,
  journal: Journal,
  getOutcomes: OutcomeLookup,
): Promise<ConfirmationDesign> {
  let { environment } = plan;
  const rounds: TuningRound[] = [];
  for (const round of range(1, plan.rounds + 1)) {
    const roundOutcomes = getOutcomes(formatRoundName(round), "tuning");
    if (roundOutcomes.length === 0) break;
    const revision = await readRevision(journal, round);
    environment = revision?.environment ?? environment;
    rounds.push({
      name: formatRoundName(round),
      ...aggregateOutcomes(roundOutcomes),
      diff: revision?.diff ?? "",
      notes: revision?.notes ?? [],
    });
  }
  const frozen = await readFrozenEnvironment(journal);
  return {
    arms: frozen ? buildArms(frozen.environment) : [],
    runs: plan.runs,
    environment: frozen?.environment ?? environment,
    tuning: { rounds, stable: frozen?.stable },
    notes: frozen?.notes,
  };
}

function createDriverReport(
  plan: DriverPlan,
  shortlist: Shortlist | undefined,
  table: ArmResult[],
  getOutcomes: OutcomeLookup,
  isComplete: boolean,
): DriverReport {
  const candidates = (shortlist?.candidates ?? []).map((candidate, index): CandidateResult => {
    const row = table[index + 1];
    const { contrast } = row;
    return {
      passages: candidate.passages,
      variant: row.variant,
      status: !isComplete ? "pending" : isConfirmed(candidate, row) ? "confirmed" : "not_confirmed",
      fresh: contrast && { effect: -contrast.difference, lo: -contrast.hi, hi: -contrast.lo },
    };
  });
  return {
    screening: aggregateOutcomes(getOutcomes(SCREENING_ARM_NAME, "screening")),
    passages: shortlist?.effects.map((effect, i) => ({ ...plan.passages[i], ...effect })) ?? [],
    candidates,
    named: candidates.filter(({ status }) => status === "confirmed"),
  };
}
