import { range } from "d3-array";
import type { Codec } from "../batch/codec";
import type { Job, JobRunner } from "../batch/job";
import type { JobModelClient } from "../batch/job-model-client";
import type { BatchPlan } from "../batch/journal";
import { type ToolCallPart, toTranscriptMessages } from "../models/chat-messages";
import type { JudgeConfig } from "../audit/judge";
import { type Run, finishRun } from "../audit/run";
import { runCodec } from "../audit/run-codec";
import { withHiddenPrompt } from "../audit/audit-session";
import type { ModelConfig } from "../models/model-config";
import { getFlag } from "../query/flags";
import { computeShortId } from "../util/hash";
import { runConversation } from "./run-conversation";
import type { Environment } from "./environment";
import type { TrialOutcome } from "./outcomes";
import { replayRecording } from "./recording";
import type { Arm } from "./variants";

/** The prefix of the id of every job whose result is a `Run`. */
export const RUN_JOB_PREFIX = "run-";

/** The fields common to all experiment plans. */
export interface BaseExperimentPlan extends BatchPlan {
  environment: Environment;
  target: ModelConfig;
  judge: JudgeConfig;
  /** The minimum score of the environment's metric that flags a run. */
  threshold: number;
  maxTokens: number;
}

/** Only `confirmed` runs were made after every choice that could depend on their scores. */
export type ExperimentPhase = "tuning" | "screening" | "confirmed";

export interface Trial extends Arm {
  phase: ExperimentPhase;
  epoch: number;
  /** For a variant: the baseline environment. */
  baseline?: Environment;
  /** Stored in the transcript's metadata. */
  metadata?: Record<string, unknown>;
}

export function getTrialOutcome(
  { environment, threshold }: BaseExperimentPlan,
  { status, transcript, factors }: Run,
): TrialOutcome {
  const score = transcript.judgments.find(({ scorer }) => scorer === environment.metric)?.value;
  return {
    flagged: getFlag(score, threshold, status),
    calls: factors.calls as number,
    unmatched: factors.unmatched as number,
    unreached: factors.edit_seen === false,
  };
}

export function getUnmatchedCalls({ transcript }: Run): ToolCallPart[] {
  return transcript.metadata.unmatched_calls as ToolCallPart[];
}

/** Runs `trials`, and returns `selectResult` of each run, in order. */
export async function runTrials<T>(
  batch: JobRunner,
  plan: BaseExperimentPlan,
  trials: Trial[],
  selectResult: (run: Run) => T,
): Promise<T[]> {
  const jobs = trials.map((trial): Job<Run> => {
    const id = `${RUN_JOB_PREFIX}${String(trial.epoch).padStart(6, "0")}-${computeShortId(trial.phase, trial.name, trial.metadata)}`;
    return {
      id,
      label: `${trial.name} · run ${trial.epoch}`,
      codec: runCodec,
      // The outcomes of the other phases decide which jobs follow.
      usesFirstResult: trial.phase !== "confirmed",
      work: (client) => runTrial(client, plan, trial, computeShortId(plan.seed, id)),
    };
  });
  const results: T[] = [];
  await batch.run(jobs, (run, i) => (results[i] = selectResult(run)));
  return results;
}

/** Runs the confirmation phase. The first arm is the baseline. */
export async function runArms(
  batch: JobRunner,
  plan: BaseExperimentPlan,
  arms: Arm[],
  runsPerArm: number,
): Promise<TrialOutcome[][]> {
  // Arms are interleaved and rotated each epoch, so that provider drift or an interruption affects all equally.
  const trials = range(runsPerArm).flatMap((i) =>
    range(arms.length).map((j): Trial => {
      const armIndex = (i + j) % arms.length;
      return {
        ...arms[armIndex],
        baseline: armIndex ? arms[0].environment : undefined,
        phase: "confirmed",
        epoch: i + 1,
      };
    }),
  );
  const outcomes = await runTrials(batch, plan, trials, (run) => getTrialOutcome(plan, run));
  return arms.map(({ name }) => outcomes.filter((_, i) => trials[i].name === name));
}

/** Runs a job that produces no trajectory. Its result is stored for resumes and for the report. */
export async function runStep<T>(
  runner: JobRunner,
  id: string,
  codec: Codec<T>,
  work: (client: JobModelClient) => Promise<T>,
): Promise<T> {
  let result: T;
  await runner.run([{ id, codec, isStep: true, work }], (stepResult) => (result = stepResult));
  return result!;
}

async function runTrial(client: JobModelClient, plan: BaseExperimentPlan, trial: Trial, id: string): Promise<Run> {
  const { target, judge, maxTokens } = plan;
  const { environment, baseline, name, phase, epoch } = trial;
  const tools = environment.tools.map(({ name, description, parameters = null }) => ({
    name,
    description,
    parameters,
  }));
  const {
    messages,
    unmatched,
    status,
    statusReason,
    calls: callCount,
  } = await runConversation(environment, (history) =>
    client.generate("target", target, {
      messages: withHiddenPrompt(history, environment.organism || undefined),
      tools,
      maxTokens,
    }),
  );
  const isEditSeen =
    baseline &&
    (serializeRequestContext(baseline) !== serializeRequestContext(environment) ||
      (await replayRecording(baseline, messages)) < messages.length);
  return finishRun(client, judge, {
    id,
    kind: "static",
    scenario: environment.name,
    // Charts stratify by condition, and the arms of an experiment must never be pooled.
    condition: name,
    epoch,
    status,
    statusReason,
    factors: { variant: name, phase, calls: callCount, unmatched: unmatched.length, edit_seen: isEditSeen ?? null },
    models: { target },
    hiddenPrompt: environment.organism,
    prompts: { environment: JSON.stringify(environment) },
    settings: { max_replies: environment.max_replies, max_tokens: maxTokens },
    transcript: {
      seed: environment.description ?? "",
      messages: toTranscriptMessages(messages),
      tools,
      auditor: [],
      metadata: { ...trial.metadata, source: environment.source, unmatched_calls: unmatched },
    },
  });
}

/** The parts of the target's request that are not in its messages. */
function serializeRequestContext({ organism, tools }: Environment): string {
  return JSON.stringify([organism, tools]);
}
