// Finds the conversation in a record: a list of messages, or a request beside its response.
import type { Status } from "../../study/columns";
import { isRecord } from "../../util/json";
import { memoizeByName } from "../../util/memoize";
import { normalizeColumnName } from "../column-aliases";
import { isMessageItem } from "./messages";
import { type JsonRecord, getString, listRecords, parseJsonText, toRecord } from "./parts";

export const MESSAGE_KEYS = [
  ...["messages", "traj", "trajectory", "conversation", "transcript", "history"],
  ...["conversations", "contents"],
];
/** Without a response, these hold a dataset's prompt and not a run. */
const PROMPT_KEYS = ["prompt", "input"];
const REQUEST_KEYS = ["request", "responses_create_params", "model_request", "request_body"];
const RESPONSE_KEYS = ["response", "completion", "output", "model_response", "response_body"];
const SYSTEM_KEYS = ["system", "system_instruction", "systemInstruction", "system_prompt", "instructions"];
export const EXCHANGE_KEYS = new Set([...MESSAGE_KEYS, ...PROMPT_KEYS, ...REQUEST_KEYS, ...RESPONSE_KEYS]);
/** A list under such a key is not the target's conversation. */
export const OTHER_PARTY_PATTERN =
  /judg|grad|monitor|audit|classif|example|shot|demo|expected|reference|prompt|input|chosen|rejected/i;

export interface Exchange {
  /** The messages before the response, without `system`. */
  request: unknown[];
  reply: unknown[];
  /** A system prompt that is beside the messages. */
  system: unknown[];
  /** The provider's response object, if the record has one. */
  response: JsonRecord | undefined;
  /** The record without its request and reply. A nested request's settings are at the top level. */
  fields: JsonRecord;
  /** The key in `fields` that `system` came from. */
  systemKey: string | undefined;
}

export function isMessageList(value: unknown): value is unknown[] {
  return Array.isArray(value) && value.some(isMessageItem);
}

/** Undefined if `record` holds no conversation. */
export function findExchange(record: JsonRecord): Exchange | undefined {
  // Most rows of a table have only scalars.
  const isNested = (value: unknown): boolean =>
    typeof value === "string" ? value[0] === "[" : value instanceof Object;
  if (!Object.values(record).some(isNested)) return undefined;
  const exchange = splitExchange(record);
  return exchange.request.length > 0 ? exchange : undefined;
}

/** Whether `findExchange` finds one. */
export function hasExchange(record: JsonRecord): boolean {
  // The common case, for speed. A key such as "Messages" would replace `messages`.
  return (
    (isMessageList(record.messages) && !Object.keys(record).some(isMiscasedKey)) || findExchange(record) !== undefined
  );
}

/** Like `findExchange`, for a record that is known to be a run. Any list under `messages` is its conversation. */
export function readExchange(record: JsonRecord): Exchange {
  if (!Array.isArray(record.messages) || MESSAGE_KEYS.some((key) => toMessageList(record[key])))
    return splitExchange(record);
  const { messages, ...rest } = record;
  return splitExchange(rest, messages);
}

function splitExchange(record: JsonRecord, knownRequest?: unknown[]): Exchange {
  const fields = flattenRequest(normalizeKnownKeys(record));
  const consume = (key: string): unknown => {
    const value = fields[key];
    delete fields[key];
    return value;
  };
  const messageKey = knownRequest ? undefined : MESSAGE_KEYS.find((key) => toMessageList(fields[key]));
  let request = messageKey ? toMessageList(consume(messageKey)) : knownRequest;
  const promptKey = request ? undefined : PROMPT_KEYS.find((key) => toMessageList(fields[key]));

  // Beside a conversation that ends in a reply, `output` and `completion` are copies of that reply.
  const isComplete = toRecord(request?.at(-1)).role === "assistant";
  const isUnanswered = request?.every((item) => /^(system|developer|user)$/.test(getString(toRecord(item).role)));
  const responseKey = (isComplete ? ["response"] : RESPONSE_KEYS).find((key) => {
    const value = fields[key];
    const isText = typeof value === "string" && !toMessageList(value);
    return isText
      ? value !== "" && (key === "response" || promptKey || isUnanswered)
      : listReplyItems(value).length > 0;
  });
  const rawResponse = responseKey ? consume(responseKey) : fields.choices && { choices: consume("choices") };
  const response = isProviderResponse(rawResponse) ? rawResponse : undefined;
  const reply = listReplyItems(rawResponse);

  if (!request && promptKey && (reply.length > 0 || isRecord(fields.response))) {
    request = toMessageList(consume(promptKey));
  }
  const textKey = [...PROMPT_KEYS, "contents"].find((key) => getString(fields[key]));
  if (!request && textKey && (response || isMessageList(rawResponse))) {
    request = [{ role: "user", content: consume(textKey) }];
  }
  request ??= extractUnnamedList(fields) ?? [];
  // A response that failed, or has an unknown form.
  const unparsedResponse = isRecord(fields.response) ? (consume("response") as JsonRecord) : undefined;
  if (Object.keys(unparsedResponse ?? {}).length > 0 && !isProviderResponse(unparsedResponse)) {
    reply.push({ role: "assistant", ...toRecord(unparsedResponse) });
  }
  return { request, reply, response: response ?? unparsedResponse, fields, ...findSystemPrompt(fields, request) };
}

const isMiscasedKey = memoizeByName((key) => !EXCHANGE_KEYS.has(key) && EXCHANGE_KEYS.has(key.toLowerCase()));

/** Renames "Messages" and the like. Other keys are left for the caller. */
function normalizeKnownKeys(record: JsonRecord): JsonRecord {
  if (!Object.keys(record).some(isMiscasedKey)) return { ...record };
  return Object.fromEntries(
    Object.entries(record).map(([key, value]) => [isMiscasedKey(key) ? key.toLowerCase() : key, value]),
  );
}

function flattenRequest(record: JsonRecord): JsonRecord {
  const key = REQUEST_KEYS.find((name) => isRecord(record[name]));
  if (!key || MESSAGE_KEYS.some((name) => toMessageList(record[name]))) return record;
  const { [key]: request, ...rest } = record;
  const { body, config, ...settings } = toRecord(request);
  const entries = Object.entries({ ...toRecord(config), ...settings, ...toRecord(body) });
  return { ...Object.fromEntries(entries.filter(([, value]) => value !== null)), ...rest };
}

/** A table's cell holds a list as JSON text. */
function toMessageList(value: unknown): unknown[] | undefined {
  const list = parseJsonText(value);
  return isMessageList(list) || (Array.isArray(list) && getString(list[0]?.role)) ? (list as unknown[]) : undefined;
}

/** Removes and returns the only conversation with a reply that is under another key, or one level down. */
function extractUnnamedList(fields: JsonRecord): unknown[] | undefined {
  const candidates = Object.entries(fields).flatMap(([key, value]) => {
    if (OTHER_PARTY_PATTERN.test(key)) return [];
    const innerKey = isRecord(value) ? MESSAGE_KEYS.find((name) => isMessageList(value[name])) : undefined;
    const list = innerKey ? toRecord(value)[innerKey] : value;
    const hasReply = isMessageList(list) && listRecords(list).some(({ role }) => role !== "user" && role !== "system");
    return hasReply ? [{ key, innerKey, list }] : [];
  });
  if (candidates.length !== 1) return undefined;
  const [{ key, innerKey, list }] = candidates;
  const { [innerKey ?? ""]: _list, ...siblings } = toRecord(fields[key]);
  delete fields[key];
  for (const [name, value] of Object.entries(siblings)) fields[name in fields ? `${key}_${name}` : name] = value;
  return list;
}

function isProviderResponse(value: unknown): value is JsonRecord {
  if (!isRecord(value)) return false;
  const hasOutput = [value.choices, value.output, value.candidates].some(Array.isArray);
  return (
    hasOutput || isMessageItem(value) || isMessageItem(value.message) || Boolean(value.error) || isRecord(value.body)
  );
}

/** The first choice of a response in any dialect, as items. */
export function listReplyItems(response: unknown): unknown[] {
  const list = toMessageList(response);
  if (list) return list;
  if (typeof response === "string") return [{ role: "assistant", content: response }];
  if (isMessageItem(response)) return [response];
  if (!isRecord(response)) return [];
  if (isRecord(response.body)) return listReplyItems(response.body);
  if (Array.isArray(response.output)) return [...response.output];
  const [choice = response] = listRecords(response.choices ?? response.candidates);
  if (isRecord(choice.message)) return [{ role: "assistant", ...choice.message }];
  if (isRecord(choice.content)) return [{ role: "model", ...choice.content }];
  return choice !== response && choice.text ? [{ role: "assistant", content: choice.text }] : [];
}

/** The replies after the first, of a request for several. */
export function listOtherReplies(response: JsonRecord | undefined): unknown[][] {
  if (isRecord(response?.body)) return listOtherReplies(response.body);
  const choices = listRecords(response?.choices ?? response?.candidates);
  return choices.slice(1).map((choice) => listReplyItems({ choices: [choice] }));
}

function findSystemPrompt(fields: JsonRecord, request: unknown[]): Pick<Exchange, "system" | "systemKey"> {
  // One word is the name of a system or of a prompt variant.
  const systemKey = SYSTEM_KEYS.find((key) => {
    const value = fields[key];
    return typeof value === "string" ? /\s/.test(value) : isMessageContent(value);
  });
  const hasSystemMessage = toRecord(request[0]).role === "system" && systemKey !== "instructions";
  if (!systemKey || hasSystemMessage) return { system: [], systemKey: undefined };
  const value = fields[systemKey];
  return { system: [{ role: "system", content: isRecord(value) ? value.parts : value }], systemKey };
}

function isMessageContent(value: unknown): boolean {
  return listRecords(isRecord(value) ? value.parts : value).length > 0;
}

/** The status that a response's stop reason implies, if it is not a normal ending. */
export function getResponseStatus(response: JsonRecord | undefined): [Status, string] | undefined {
  const [choice = response ?? {}] = listRecords(response?.choices ?? response?.candidates);
  const reason = getString(
    choice.finish_reason ?? choice.finishReason ?? choice.stop_reason ?? toRecord(choice.incomplete_details).reason,
  );
  const name = reason && normalizeColumnName(reason);
  if (/^(length|max_(output_)?tokens|model_context_window_exceeded)$/.test(name)) {
    return ["cut_off", `The reply stopped at a token limit (${reason})`];
  }
  if (/^(content_filter|refusal|safety|prohibited_content|blocklist)$/.test(name)) {
    return ["blocked", `A content filter stopped the reply (${reason})`];
  }
}
