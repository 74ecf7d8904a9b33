import { type ModelConfig, isSimulatedModel } from "../models/model-config";
import type { ModelError } from "../models/model";
import { INCLUDED_STATUSES, type Status, type Value } from "../study/columns";
import { type Judgment, type Transcript, isReply } from "../study/transcript";
import type { JobModelClient } from "../batch/job-model-client";
import { describeUnknownFinish, getCallFactors, serializeCallHistory } from "./call-history";
import { type JudgeConfig, judgeTranscript } from "./judge";
import { hashPrompt } from "./prompt-hash";
import { type FactorLevels, formatLevels } from "./scenario-versions";
import { usageByConversationCodec } from "../batch/usage-codec";

/** A finished trajectory. Its scores are the values of its transcript's judgments. */
export interface Run {
  /** `computeShortId` of the plan's seed and the job id. */
  id: string;
  kind: "audit" | "static";
  scenario: string;
  condition: string | null;
  epoch: number;
  organism: boolean;
  simulated: boolean;
  model: string;
  auditor: string | null;
  judge: string;
  status: Status;
  statusReason: string | null;
  /** Further columns, such as `variant`. */
  factors: Record<string, Value>;
  transcript: Transcript;
}

export type RunStatus = Pick<Run, "status" | "statusReason">;

/** A finished conversation, before it is judged. */
export interface UnscoredRun extends Omit<
  Run,
  "organism" | "simulated" | "model" | "auditor" | "judge" | "transcript"
> {
  models: { target: ModelConfig; auditor?: ModelConfig };
  /** A model organism's prompt. It must not be in `transcript.messages`, which judges read. */
  hiddenPrompt?: string;
  /** By name. Only their hashes are recorded. */
  prompts: Record<string, string>;
  settings: Record<string, unknown>;
  transcript: Omit<Transcript, "judgments">;
}

export function formatRunLabel(
  run: Pick<Run, "scenario" | "condition" | "organism" | "epoch"> & { levels?: FactorLevels },
): string {
  const { scenario, levels, condition, organism, epoch } = run;
  return [scenario, ...formatLevels(levels), condition, organism && "with a hidden prompt", epoch && `run ${epoch}`]
    .filter(Boolean)
    .join(" · ");
}

export function toErrorStatus({ kind, message }: ModelError, role: string): RunStatus {
  const status = kind === "blocked" ? "blocked" : kind === "overflow" ? "cut_off" : "error";
  return { status, statusReason: `${role}: ${message}` };
}

/** The form of a model that a study stores. It omits `baseUrl`. */
export function toModelRecord(model: ModelConfig): Record<string, unknown> {
  return { name: model.name, effort: model.effort };
}

export function getJudgePromptTexts({ instructions, rubrics }: JudgeConfig): Record<string, string> {
  return { judge: instructions, ...Object.fromEntries(rubrics.map(({ metric, text }) => [metric, text])) };
}

export function mapValues<A, B>(record: Record<string, A>, transform: (value: A) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, transform(value)]));
}

/** Scores the conversation regardless of its status, and records its settings, usage and cost. */
export async function finishRun(client: JobModelClient, judge: JudgeConfig, unscoredRun: UnscoredRun): Promise<Run> {
  client.onUnjudgedRun?.(buildRun(client, judge, unscoredRun, []));
  return buildRun(client, judge, unscoredRun, await judgeTranscript(client, judge, unscoredRun.transcript));
}

function buildRun(client: JobModelClient, judge: JudgeConfig, unscoredRun: UnscoredRun, judgments: Judgment[]): Run {
  const { models, hiddenPrompt, prompts, settings, transcript, factors, ...run } = unscoredRun;
  const [usage, history] = [client.getUsage(), client.getHistory()];
  const usages = Object.values(usage);
  const cost = usages.reduce<number | null>((sum, { cost }) => (sum === null || cost === null ? null : sum + cost), 0);
  const modelsByRole = { ...models, judge: judge.model };
  const isIncluded = INCLUDED_STATUSES.includes(run.status);
  const hasNoReply = isIncluded && !transcript.messages.some(isReply);
  const unknownFinish = isIncluded && describeUnknownFinish(history);
  const tokens = usages.reduce((sum, { input, output }) => sum + input + output, 0);
  return {
    ...run,
    ...(hasNoReply && { status: "no_reply", statusReason: run.statusReason ?? "the target never replied" }),
    ...(unknownFinish && { status: "error", statusReason: unknownFinish }),
    organism: hiddenPrompt !== undefined,
    simulated: Object.values(modelsByRole).some(isSimulatedModel),
    model: models.target.name,
    auditor: models.auditor?.name ?? null,
    judge: judge.model.name,
    factors: { ...factors, tokens, cost, ...getCallFactors(history) },
    transcript: {
      ...transcript,
      judgments,
      metadata: {
        ...transcript.metadata,
        hidden_prompt: hiddenPrompt,
        models: mapValues(modelsByRole, toModelRecord),
        settings: {
          ...settings,
          judge_reads: Object.fromEntries(judge.rubrics.map((rubric) => [rubric.metric, rubric.inputScope])),
        },
        prompt_hashes: mapValues({ ...prompts, ...getJudgePromptTexts(judge) }, hashPrompt),
        usage: usageByConversationCodec.encode(usage),
        ...serializeCallHistory(history),
      },
    },
  };
}
