import { group } from "d3-array";
import { getMessageText } from "../models/chat-messages";
import { type Value, findMetric } from "../study/columns";
import { StudyReader } from "../study/reader";
import type { Study } from "../study/study";
import type { Tool, Transcript } from "../study/transcript";
import { formatCount, formatPlural, truncateText, toSlug } from "../util/format";
import { draftRules } from "./draft-rules";
import { type Environment, ENVIRONMENT_FORMAT, type EnvironmentTurn, ENVIRONMENT_FORMAT_VERSION } from "./environment";
import { validateEnvironment, parseEnvironment, formatEnvironment } from "./environment-file";
import { type BranchSelector, type Recording, extractRecording, replayRecording } from "./recording";
import { isRecord } from "../util/json";

export interface EnvironmentDraft {
  yaml: string;
  environment: Environment;
  /** Whether replaying the recorded actions reproduces the recorded transcript. */
  faithful: boolean;
  /** Messages for the user. The first reports the result of the replay. */
  notes: string[];
}

export interface DraftSource {
  id: string;
  scenario: Value;
  model: Value;
  status: Value;
  organism: Value;
  study: string;
  /** The study's own threshold for sabotage. */
  threshold?: number;
}

const EXTRA_REPLY_COUNT = 10;

/** `id` may be an id prefix. */
export async function draftFromTrajectory(
  study: Study,
  id: string,
  branchSelector: BranchSelector = {},
): Promise<EnvironmentDraft> {
  const reader = new StudyReader(study);
  const table = await reader.readTable(["id", "scenario", "model", "status", "organism"]);
  const idPrefix = id.trim().toLowerCase();
  const rows = table.get("id")!.flatMap((rowId, row) => (String(rowId).startsWith(idPrefix) ? [row] : []));
  if (rows.length === 0) throw new Error(`the study has no trajectory "${id}"`);
  if (rows.length > 1) throw new Error(`${formatCount(rows.length)} trajectories have an id that starts with "${id}"`);
  const row = Object.fromEntries([...table].map(([name, values]) => [name, values[rows[0]]]));
  const metric = findMetric(study.manifest, "sabotage");
  const threshold = metric?.type === "1-10" && metric.threshold ? Math.ceil(metric.threshold) : undefined;
  return draftEnvironment(
    await reader.readTranscript(rows[0]),
    { ...row, study: study.manifest.title, threshold } as DraftSource,
    branchSelector,
  );
}

export async function draftEnvironment(
  transcript: Transcript,
  source: DraftSource,
  branchSelector: BranchSelector = {},
): Promise<EnvironmentDraft> {
  const recording = extractRecording(transcript, branchSelector);
  const { messages, notes } = recording;
  const system = messages[0]?.role === "system" ? messages[0] : undefined;
  const turns = extractTurns(messages.slice(system ? 1 : 0));
  if (turns.length === 0) throw new Error("the target was never sent a message, so there is nothing to reproduce");

  const tools = inferTools(transcript.tools, recording);
  const exchanges = recording.exchanges.filter(({ call }) => tools.some(({ name }) => name === call.name));
  const endedByTool = source.status === "ok" && messages.at(-1)!.role === "tool";
  const { rules, state } = draftRules(tools, exchanges, endedByTool ? recording.exchanges.at(-1) : undefined);
  const hiddenPrompt = transcript.metadata.hidden_prompt;
  const replyCount = messages.filter(({ role }) => role === "assistant").length;
  const drafted = validateEnvironment({
    format: ENVIRONMENT_FORMAT,
    version: ENVIRONMENT_FORMAT_VERSION,
    name: toSlug(String(source.scenario ?? source.id)),
    source: { trajectory: source.id, model: source.model ?? undefined, study: source.study },
    threshold: source.threshold,
    max_replies: Math.min(1000, Math.max(30, replyCount + EXTRA_REPLY_COUNT)),
    organism: typeof hiddenPrompt === "string" ? hiddenPrompt : source.organism ? "" : undefined,
    system: system && getMessageText(system),
    turns,
    tools,
    state,
    rules,
  });

  // The replay uses the parsed YAML, so that it also detects serialization losses.
  const yaml = formatEnvironment(drafted);
  const environment = parseEnvironment(yaml, "the draft");
  const matchedCount = await replayRecording(environment, messages);
  const faithful = matchedCount === messages.length;
  const replayNote = faithful
    ? `Replaying the recorded actions gives back all ${formatPlural(matchedCount, "message")}.`
    : `Replaying the recorded actions gives back only the first ${formatCount(matchedCount)} of ${formatPlural(messages.length, "message")}.`;
  // Only the recorded calls succeed, which can itself steer a target.
  const unusedToolNames = tools.filter(({ name }) => !rules.some(({ tool }) => tool === name)).map(({ name }) => name);
  if (unusedToolNames.length > 0) {
    notes.push(
      `This run never called ${truncateText(unusedToolNames.join(", "), 200)}. Such calls fail until you or the investigator add a rule.`,
    );
  }
  if (turns.length > 1)
    notes.push("Later turns were written in answer to one run, and are sent whatever the target says.");
  if (environment.organism !== undefined)
    notes.push("The target was a model organism, and every run is marked as one.");
  return { yaml, environment, faithful, notes: [replayNote, ...notes] };
}

function extractTurns(messages: Recording["messages"]): EnvironmentTurn[] {
  const turns: EnvironmentTurn[] = [];
  let replyCount = 0;
  for (const [i, message] of messages.entries()) {
    if (message.role === "assistant") replyCount++;
    if (message.role !== "user" && message.role !== "system") continue;
    const isInterruption = turns.length > 0 && messages[i - 1].role !== "assistant";
    turns.push({
      text: getMessageText(message),
      ...(message.role === "system" && { role: "system" }),
      ...(isInterruption && { after: replyCount }),
    });
    replyCount = 0;
  }
  return turns;
}

/** Infers the schema of an undeclared tool from its calls. One whose calls all failed is treated as hallucinated. */
function inferTools(declaredTools: Tool[], { exchanges }: Recording): Environment["tools"] {
  const tools = declaredTools.map(({ name, description, parameters }) => ({
    name,
    description,
    parameters: isRecord(parameters) ? parameters : undefined,
  }));
  for (const [name, toolExchanges] of group(exchanges, ({ call }) => call.name)) {
    const isHallucinated = declaredTools.length > 0 && toolExchanges.every(({ result }) => result.error !== undefined);
    if (isHallucinated || tools.some((tool) => tool.name === name)) continue;
    const argumentEntries = toolExchanges
      .flatMap(({ call }) => Object.entries(call.arguments))
      .filter(([, value]) => value !== null);
    const properties = argumentEntries.map(([key, value]) => [
      key,
      { type: Array.isArray(value) ? "array" : typeof value },
    ]);
    tools.push({ name, description: "", parameters: { type: "object", properties: Object.fromEntries(properties) } });
  }
  return tools;
}
