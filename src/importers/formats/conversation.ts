// One conversation in any dialect, with whatever its harness recorded beside it.
import type { Status } from "../../study/columns";
import { computeShortId } from "../../util/hash";
import { type Message, type Transcript, isReply } from "../../study/transcript";
import { isRecord } from "../../util/json";
import { CORE_COLUMN_ALIASES, isErrorValue, normalizeColumnName, parseStatus } from "../column-aliases";
import { sanitizeError, sanitizeMetadata, sanitizeModelName, toFields, trimValue } from "../fields";
import {
  type Exchange,
  getResponseStatus,
  hasExchange,
  isMessageList,
  listOtherReplies,
  readExchange,
} from "../messages/exchange";
import { createAttachmentResolver, toTools, validateNestingDepth } from "../messages/messages";
import { mergeBranches, normalizeTurns, parseTurns } from "../messages/parse-messages";
import { type JsonRecord, getString, parseJsonText, toRecord, toText } from "../messages/parts";
import { type IdentityEvidence, type ImportedTrajectory, isEpoch } from "../trajectory";
import { applyExportedFields, joinSplitResults } from "./exported-fields";
import { convertScores, extractNestedScores, extractScores } from "./record-scores";

export function isConversation(value: unknown): value is JsonRecord {
  return isRecord(value) && (isRecord(value.gramscope) || hasExchange(value));
}

/** `defaults` are fields that the record's file states for all its runs. They do not affect the id. */
export function fromConversation(record: JsonRecord, defaults: JsonRecord = {}): ImportedTrajectory {
  validateNestingDepth(record);
  const exchange = readExchange(record);
  const fields = new Map<string, unknown>();
  for (const key in exchange.fields) fields.set(normalizeColumnName(key), exchange.fields[key]);
  const consumeField = (...names: string[]): unknown => {
    const name = names.find((candidate) => (fields.get(candidate) ?? "") !== "");
    if (!name) return undefined;
    const value = fields.get(name);
    fields.delete(name);
    return value;
  };
  const consumeText = (...names: string[]): string | null => toText(consumeField(...names)) || null;
  const addMissingFields = (values: unknown): void => {
    for (const [key, value] of Object.entries(toRecord(values)))
      if (!fields.has(normalizeColumnName(key))) fields.set(normalizeColumnName(key), value);
  };

  const exported = consumeField("gramscope");
  const earlierBranches = [consumeField("branches")].flat().filter(isMessageList);
  const replies = [...listOtherReplies(exchange.response), exchange.reply];
  const branches = [...earlierBranches, ...replies.map((reply) => [...exchange.request, ...reply])].map(parseTurns);
  const tools = toTools([parseJsonText(consumeField("tools"))].flat(), createAttachmentResolver({}));
  // A number is the sampler's seed.
  const seed = typeof fields.get("seed") === "string" ? (consumeText("seed") ?? "") : "";
  addMissingFields(parseJsonText(consumeField("metadata")));
  const rawJudge = consumeField(...CORE_COLUMN_ALIASES.judge);
  const judge = getModelName(rawJudge) ?? getModelName(defaults.judge);
  const rawScores = extractScores(consumeField("scores"), fields);
  const { scores, judgments } = convertScores(rawScores, fields, judge);
  // The hash excludes scores, so that a rescored file has the same ids. Nothing above may change for existing inputs.
  const contentId = computeShortId(seed, [...fields], mergeBranches(branches));

  if (exchange.systemKey) fields.delete(normalizeColumnName(exchange.systemKey));
  if (isRecord(rawJudge)) fields.set("judge", rawJudge);
  const statedScoreCount = rawScores.size;
  if (!exported) extractNestedScores(fields, rawScores);
  const nested = convertScores(new Map([...rawScores].slice(statedScoreCount)), fields, judge);
  const { judge: _judge, model: defaultModel, ...otherDefaults } = defaults;
  addMissingFields(otherDefaults);

  const { response = {} } = exchange;
  const model =
    getModelName(consumeField(...CORE_COLUMN_ALIASES.model)) ??
    getModelName(defaultModel ?? response.model ?? response.modelVersion ?? response.model_version);
  // An export's messages are already in their final form.
  const messages = mergeBranches(
    exported
      ? branches.map(joinSplitResults)
      : branches.map((turns) => normalizeTurns([...parseTurns(exchange.system), ...turns], model)),
  );
  const [uuid, recordId] = [consumeText("uuid"), consumeText(...CORE_COLUMN_ALIASES.id)];
  const [task, name] = [CORE_COLUMN_ALIASES.task, CORE_COLUMN_ALIASES.scenario].map((names) =>
    trimValue(consumeText(...names)),
  );
  const epoch = Number(consumeField(...CORE_COLUMN_ALIASES.epoch) ?? NaN);
  const [status, reason] = inferStatus(consumeText("status"), consumeField("error"), exchange, messages);
  const id = uuid ? computeShortId(uuid) : contentId;
  const identity: IdentityEvidence =
    uuid || exported ? { scope: "global" } : recordId ? { scope: "local", key: recordId } : { scope: "none" };
  const coreFields = {
    id,
    identity,
    retryKey: id,
    task,
    sample: consumeText("sample") ?? recordId ?? name,
    scenario: task && /^\d+$/.test(name ?? "") ? `${task}/${name}` : name,
    seedHash: "",
    epoch: isEpoch(epoch) ? epoch : null,
    model,
    auditor: getModelName(consumeField(...CORE_COLUMN_ALIASES.auditor)),
    judge,
    kind: consumeText("kind") ?? undefined,
    status,
    statusReason: consumeText("status_reason") ?? reason,
  };
  const extraFields = Object.fromEntries(fields);
  const transcript: Transcript = {
    seed,
    messages,
    tools,
    auditor: [],
    judgments: [...judgments, ...nested.judgments],
    metadata: sanitizeMetadata(extraFields) as JsonRecord,
  };
  const trajectory = {
    ...coreFields,
    fields: toFields("meta", extraFields),
    scores: [...scores, ...nested.scores],
    transcript,
  };
  return exported ? applyExportedFields(exported, trajectory) : trajectory;
}

/** A model is a name, or an object with its settings. */
function getModelName(value: unknown): string | null {
  const name = isRecord(value) ? getString(value.model ?? value.name ?? value.model_name) : toText(value);
  return sanitizeModelName(name.trim());
}

function inferStatus(
  statusText: string | null,
  recordError: unknown,
  { response }: Exchange,
  messages: Message[],
): [Status, string | null] {
  const statedStatus = statusText === null ? "ok" : parseStatus(statusText);
  if (!statedStatus) {
    return ["error", sanitizeError(`The status "${statusText}" is not known to mean a finished run`)];
  }
  if (statedStatus !== "ok" && statedStatus !== "cut_off") return [statedStatus, null];
  const error = [recordError, response?.error].find(isErrorValue);
  if (error && statedStatus === "ok") {
    return ["error", sanitizeError(toText(isRecord(error) ? (error.message ?? error) : error))];
  }
  const responseStatus = getResponseStatus(response);
  if (responseStatus?.[0] === "blocked") return responseStatus;
  const isParsedReply = (message: Message): boolean =>
    isReply({ ...message, parts: message.parts.filter(({ type }) => type !== "other") });
  if (messages.some(isParsedReply)) return responseStatus ?? [statedStatus, null];
  // The reply may be in the content that was not understood.
  const isMisread = messages.some(
    ({ role, parts }) =>
      !/^(system|developer|user|tool|assistant)$/.test(role) ||
      (role === "assistant" && parts.some(({ type }) => type === "other")),
  );
  return isMisread ? ["error", "No reply is in a known form; the messages need a mapping"] : ["no_reply", null];
}
