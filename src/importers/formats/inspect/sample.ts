import { computeShortId } from "../../../util/hash";
import { getPartTexts } from "../../../study/transcript";
import { type ImportedTrajectory, isEpoch } from "../../trajectory";
import { MessageTree, type TargetConversation } from "../../messages/message-tree";
import { isRecord } from "../../../util/json";
import { sanitizeMetadata, sanitizeModelName, toFields } from "../../fields";
import { type AttachmentResolver, createAttachmentResolver, toMessage, toText, toTools } from "../../messages/messages";
import { hashSeed } from "../../scenarios";
import { type Scope, listAgentCalls, listEvents } from "./agent-calls";
import { createBehaviorFields, getBloomBehavior, getBloomScenario } from "./petri-bloom";
import { hasAuditStore, readPetriStore } from "./petri-store";
import { listTimelines, readTargetEvents } from "./petri-timeline";
import { replayConversation } from "./replay";
import { getRoleModel, getTargetRoleModel, isTargetRole } from "./roles";
import { getRunRecordFields, listFailedAttempts } from "./run-records";
import { readSampleScores } from "./scores";
import { inferStatus } from "./status";
import type { InspectHeader, InspectSample, RawEvent } from "./types";
import { convertUnknownEvents } from "./unknown-events";

type LogFormat = "Petri 1 or 2" | "Petri 3" | "Inspect";

/** The generation settings that can become factors. */
const GENERATION_SETTINGS = ["temperature", "top_p", "max_tokens", "reasoning_effort", "reasoning_tokens"];

export function detectLogFormat(header: InspectHeader, sample: InspectSample): LogFormat {
  if (hasAuditStore(sample)) return "Petri 1 or 2";
  const roles = header.eval.model_roles;
  const hasAuditRoles = roles?.auditor && (roles.target || header.eval.packages?.inspect_petri);
  return listTimelines(sample, "target").length > 0 || hasAuditRoles ? "Petri 3" : "Inspect";
}

export function convertInspectSample(
  header: InspectHeader,
  sample: InspectSample,
  warn: (text: string) => void,
): ImportedTrajectory {
  if ((sample?.id ?? null) === null) throw new Error("the sample has no id");
  if (!isEpoch(sample.epoch))
    throw new Error(`the sample's "epoch" is ${JSON.stringify(sample.epoch) ?? "missing"}, not a whole number`);
  const task = sanitizeModelName(header.eval.task) ?? "";
  const { task_id, run_id, created } = header.eval;
  const format = detectLogFormat(header, sample);
  const resolve = createAttachmentResolver(sample);
  const role = getTargetRoleModel(header);
  const target =
    format === "Petri 1 or 2"
      ? readPetriStore(sample, resolve, warn)
      : format === "Petri 3"
        ? readTargetEvents(sample, resolve)
        : readSampleMessages(header, sample, resolve);
  const scoring = readSampleScores(sample, {
    header,
    isPetri: format !== "Inspect",
    messageNumbers: target.tree.messageNumbers,
    resolve,
  });
  const unknownEvents = convertUnknownEvents(sample, target.tree.messages.length, resolve);
  const inferredStatus = inferStatus(header, sample, target, scoring);
  const isMisread = inferredStatus[0] === "no_reply" && unknownEvents.length > 0;
  const [status, statusReason] = isMisread
    ? (["error", "No reply is in a known type of event"] as const)
    : inferredStatus;

  const configuredModel =
    role?.model ?? (format === "Inspect" ? undefined : target.calls[0]?.model) ?? header.eval.model;
  const model = sanitizeModelName(
    configuredModel && configuredModel !== "none/none" ? configuredModel : target.calls[0]?.model,
  );
  const name = toText(sample.id);
  const seed = getScenarioText(sample, resolve);
  const config = (role ? role.config : header.plan?.config) ?? {};
  const failedAttempts = listFailedAttempts(sample, resolve);
  // A retry keeps the task's id and takes a new run id.
  const retryKey = JSON.stringify([task_id ?? run_id ?? created, task, model, name, sample.epoch]);
  return {
    // A failed run must not take the id of the run that replaces it.
    id: sample.uuid ? computeShortId(sample.uuid) : computeShortId(retryKey, sample.error ? created : null),
    // Petri also saves each audit as a file of its own, where the messages keep their random ids.
    alias:
      format === "Petri 1 or 2" ? [...target.tree.messageNumbers.keys()].findLast((id) => id.length >= 20) : undefined,
    retryKey,
    task,
    sample: name,
    ...getScenario(header, sample, seed),
    epoch: sample.epoch,
    model,
    auditor: sanitizeModelName(getRoleModel(header, "auditor")?.model),
    judge: sanitizeModelName(getRoleModel(header, "judge")?.model),
    status,
    statusReason,
    fields: [
      ...toFields("meta", resolve(sample.metadata)),
      ...toFields("arg", header.eval.task_args),
      ...toFields("run", header.eval.metadata),
      ...toFields("config", Object.fromEntries(GENERATION_SETTINGS.map((key) => [key, config[key]]))),
      ...createBehaviorFields(getBloomBehavior(header)),
      ...getRunRecordFields(header, sample, target.calls, scoring.judgments),
    ],
    scores: scoring.scores,
    transcript: {
      seed,
      messages: [...target.tree.messages, ...unknownEvents],
      tools: target.tools,
      auditor: target.auditor.map((message, i) => toMessage(message, i, resolve)),
      judgments: scoring.judgments,
      metadata: {
        ...(sanitizeMetadata(resolve(isRecord(sample.metadata) ? sample.metadata : {})) as Record<string, unknown>),
        ...(failedAttempts && { failed_sample_attempts: failedAttempts }),
      },
    },
  };
}

function getScenario(
  header: InspectHeader,
  sample: InspectSample,
  seed: string,
): Pick<ImportedTrajectory, "scenario" | "seedHash"> {
  // ControlArena, Petri Bloom and Gramscope's own seeds vary the text of a scenario, and name it in the metadata.
  const { main_task_name: mainTask, scenario: builtInName, scenario_version: version } = sample.metadata ?? {};
  if (typeof builtInName === "string" && /^v\d+-[0-9a-f]{6}$/.test(toText(version)))
    return { scenario: builtInName, seedHash: hashSeed(toText(version)) };
  if (typeof mainTask === "string") return { scenario: mainTask, seedHash: "" };
  const name = toText(sample.id);
  const task = sanitizeModelName(header.eval.task);
  const scenario = task && /^\d+$/.test(name) ? `${task}/${name}` : name;
  return getBloomScenario(header, sample) ?? { scenario, seedHash: hashSeed(seed) };
}

function readSampleMessages(
  header: InspectHeader,
  sample: InspectSample,
  resolve: AttachmentResolver,
): TargetConversation {
  const finalMessages = sample.messages ?? [];
  const reply = sample.output?.choices?.[0]?.message;
  const hasReply = finalMessages.some(({ role }) => role === "assistant");
  // A model that the target invokes through a tool is its sub-agent, whatever its role.
  const isSelected = (event: RawEvent, { isInsideTool }: Scope): boolean =>
    isInsideTool || isTargetRole(header, event.role);
  let calls = listAgentCalls(listEvents(sample), isSelected);
  // Without events, the output stands for the last call.
  if (calls.length === 0 && reply) calls = listAgentCalls([{ event: "model", output: sample.output }], isSelected);
  // Some solvers set the output without adding it to the conversation.
  const { messages, threads } = replayConversation(
    sample,
    calls,
    reply && !hasReply ? [...finalMessages, reply] : finalMessages,
    resolve,
  );
  const tree = new MessageTree(resolve);
  tree.add(messages);
  const tools = threads.flatMap((thread) => thread.calls.flatMap(({ event }) => event.tools ?? []));
  return { tree, tools: toTools(tools, resolve), auditor: [], calls: threads[0].calls.map(({ event }) => event) };
}

function getScenarioText({ input }: InspectSample, resolve: AttachmentResolver): string {
  if (!Array.isArray(input)) return String(resolve(input ?? ""));
  return input.flatMap((message) => toMessage(message, 0, resolve).parts.flatMap(getPartTexts)).join("\n\n");
}
