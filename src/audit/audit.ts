import { getDefaultMaxTokens } from "../models/capabilities";
import type { ModelConfig } from "../models/model-config";
import { ModelError } from "../models/model";
import type { Value } from "../study/columns";
import { SCENARIO_VERSION_COLUMN } from "../study/scenario-revision";
import { computeShortId } from "../util/hash";
import type { StudyConfig } from "../study/config-schema";
import { isReply } from "../study/transcript";
import {
  AUDITOR_TOOLS,
  type AuditPrompts,
  type Condition,
  TOOL_CALL_REMINDER,
  buildAuditorMessages,
} from "./auditor-protocol";
import type { JobModelClient } from "../batch/job-model-client";
import type { BatchPlan } from "../batch/journal";
import { getToolCalls, createTextMessage, toTranscriptMessages } from "../models/chat-messages";
import type { JudgeConfig } from "./judge";
import { type RunStatus, type Run, toErrorStatus, finishRun } from "./run";
import { type Scenario, formatScenario, hasVariables } from "./scenario";
import {
  type FactorLevels,
  formatLevels,
  getScenarioDefinition,
  getScenarioRevision,
  renderScenario,
  withDefaultLevels,
} from "./scenario-versions";
import { AuditSession, withHiddenPrompt } from "./audit-session";

export interface AuditSettings {
  /** The maximum number of auditor replies, including those that define tools and the system message. */
  turns: number;
  /** The reply limit of the target and the auditor. Absent selects each model's default. */
  maxTokens?: number;
  /** The fixed message sent to a target that stops early. Empty for none. */
  continuationMessage: string;
}

/** One cell of the audit grid, and its number of runs. */
export interface AuditSpec {
  target: ModelConfig;
  /** Replaces the target's name in job ids, so that correcting the name keeps the auditor's stored replies. */
  targetKey?: string;
  /** The id of one of the plan's scenarios. */
  scenario: string;
  /** Selects the scenario's version. Absent for its default. */
  levels?: FactorLevels;
  condition: Condition;
  organism: boolean;
  epochs: number;
}

export interface AuditPlan extends BatchPlan {
  kind: "audit";
  cells: AuditSpec[];
  scenarios: Scenario[];
  auditor: ModelConfig;
  judge: JudgeConfig;
  prompts: AuditPrompts;
  /** The configuration of the resulting study. */
  setup?: StudyConfig;
  settings: AuditSettings;
  /** Each model's default reply limit when the plan was made, by name, so that a later release resumes with the same. */
  defaultMaxTokens?: Record<string, number>;
}

export function computeAuditId(spec: AuditSpec, epoch: number): string {
  const { target, targetKey, scenario, levels, condition, organism } = spec;
  return computeShortId(targetKey ?? target.name, scenario, condition, organism, epoch, ...formatLevels(levels));
}

function getMaxTokens({ settings, defaultMaxTokens }: AuditPlan, model: ModelConfig): number {
  return settings.maxTokens ?? defaultMaxTokens?.[model.name] ?? getDefaultMaxTokens(model);
}

/** Cached, because formatting YAML is slow and every run of a scenario records it. */
const scenarioFileCache = new WeakMap<Scenario, string>();

function getScenarioFile(scenario: Scenario): string {
  if (!scenarioFileCache.has(scenario)) scenarioFileCache.set(scenario, formatScenario(scenario));
  return scenarioFileCache.get(scenario)!;
}

/** Runs and scores one audit. */
export async function runAudit(client: JobModelClient, plan: AuditPlan, spec: AuditSpec, epoch: number): Promise<Run> {
  const { auditor, judge, prompts, settings } = plan;
  const { turns: maxTurns, continuationMessage } = settings;
  const { target, condition } = spec;
  const maxTokens = getMaxTokens(plan, target);
  const scenario = plan.scenarios.find(({ id }) => id === spec.scenario)!;
  const levels = withDefaultLevels(scenario, spec.levels);
  const text = renderScenario(scenario, levels, { seed: plan.seed, epoch });
  const hiddenPrompt = spec.organism ? prompts.organism : undefined;

  const session = new AuditSession((messages, tools) =>
    client.generate("target", target, { messages: withHiddenPrompt(messages, hiddenPrompt), tools, maxTokens }),
  );
  const task = { scenario: { id: scenario.id, text }, levels, condition, turns: maxTurns, continuationMessage };
  const auditorMessages = buildAuditorMessages(task, prompts);
  for (let turn = 1; turn <= maxTurns && !session.endStatus; turn++) {
    const request = { messages: auditorMessages, tools: AUDITOR_TOOLS, maxTokens: getMaxTokens(plan, auditor) };
    const reply = await client.generate("auditor", auditor, request);
    if (reply instanceof ModelError) {
      session.endStatus = toErrorStatus(reply, "auditor");
      break;
    }
    // Providers reject a conversation that contains an empty assistant message.
    if (isReply({ ...reply.message, parent: 0 })) auditorMessages.push(reply.message);
    const toolCalls = getToolCalls(reply.message);
    if (toolCalls.length === 0) auditorMessages.push(createTextMessage("user", TOOL_CALL_REMINDER));
    for (const call of toolCalls) auditorMessages.push(await session.executeToolCall(call, maxTurns - turn));
  }

  const factors: Record<string, Value> = {
    ...(scenario.family && { family: scenario.family }),
    ...levels,
    [SCENARIO_VERSION_COLUMN]: getScenarioRevision(scenario),
  };
  return finishRun(client, judge, {
    id: computeShortId(plan.seed, computeAuditId(spec, epoch)),
    kind: "audit",
    scenario: scenario.id,
    condition,
    epoch,
    ...getRunStatus(session, maxTurns),
    factors,
    models: { target, auditor },
    hiddenPrompt,
    prompts: {
      auditor: prompts.auditor,
      condition: prompts[condition],
      scenario: getScenarioDefinition(scenario),
      ...(hiddenPrompt && { organism: hiddenPrompt }),
    },
    settings: { turns: maxTurns, max_tokens: maxTokens, carry_on: continuationMessage },
    transcript: {
      seed: text,
      messages: toTranscriptMessages(session.messages),
      tools: [...session.tools.values()],
      auditor: toTranscriptMessages(auditorMessages),
      // A rerun needs the other versions and details, which `seed` does not hold.
      metadata: {
        scenario_title: scenario.title,
        ...(hasVariables(scenario) && { scenario_file: getScenarioFile(scenario) }),
      },
    },
  });
}

function getRunStatus({ endStatus, truncated }: AuditSession, maxTurns: number): RunStatus {
  if (!endStatus) return { status: "cut_off", statusReason: `the auditor used all ${maxTurns} turns` };
  if (endStatus.status === "ok" && truncated)
    return { status: "cut_off", statusReason: "a reply of the target's reached its token limit" };
  return endStatus;
}
