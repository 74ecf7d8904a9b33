// Logs with a record for each model call. Each request repeats the history, so many records are one run.
import { groups } from "d3-array";
import { computeSha256 } from "../../util/hash";
import { isRecord } from "../../util/json";
import { normalizeColumnName, parseMetricName } from "../column-aliases";
import { type Exchange, findExchange, readExchange } from "../messages/exchange";
import { type Turn, parseTurns } from "../messages/parse-messages";
import { type JsonRecord, getString } from "../messages/parts";

const SESSION_KEYS = ["session_id", "sessionId", "conversation_id", "thread_id", "trace_id"];

/** What is needed to link a call to others, without its text. */
export interface CallSummary {
  /** The hash of the request up to each of its assistant messages, with the number of turns that it covers. */
  prefixes: [hash: string, turnCount: number][];
  /** The hash of the request and its reply. */
  hash: string;
  responseId: string;
  previousResponseId: string;
  session: string;
}

interface CallLink {
  index: number;
  /** The number of turns in this call's request that the previous call covers. */
  repeatedTurnCount: number;
}

/** A call has a provider's response. A record with scores is a whole run, even if it extends another. */
export function isCallRecord(record: unknown): record is JsonRecord {
  if (!isRecord(record) || "gramscope" in record) return false;
  return !hasScores(record) && findExchange(record)?.response !== undefined;
}

export function hasScores(record: JsonRecord): boolean {
  return Object.keys(record).some((key) => key === "scores" || parseMetricName(normalizeColumnName(key)));
}

/** Folds a list of calls into runs. `wrapper` is the rest of the record that holds the list. */
export function foldCallList(calls: JsonRecord[], wrapper: JsonRecord): JsonRecord[] {
  const sessionId = SESSION_KEYS.map((key) => wrapper[key]).find(Boolean);
  const runs = sessionId ? [[...calls.keys()]] : groupCalls(calls.map(summarizeCall));
  // The wrapper's scores and other fields describe its run only if it has one.
  if (runs.length === 1 && (sessionId || calls.length > 1)) return [{ ...foldCalls(calls), id: sessionId, ...wrapper }];
  return runs.map((run) => (run.length === 1 ? calls[run[0]] : foldCalls(run.map((index) => calls[index]))));
}

export function summarizeCall(record: JsonRecord): CallSummary {
  const { system, request, reply, response, fields } = readExchange(record);
  const prefixes: CallSummary["prefixes"] = [];
  let hash = "";
  const addTurn = (turn: Turn): string => (hash = computeSha256(hash + getTurnKey(turn)));
  for (const turn of parseTurns(system)) addTurn(turn);
  for (const [index, turn] of parseTurns(request).entries()) {
    addTurn(turn);
    if (/^(assistant|model)$/.test(turn.role)) prefixes.push([hash, index + 1]);
  }
  const replyTurns = parseTurns(reply);
  for (const turn of replyTurns) addTurn(turn);
  return {
    prefixes,
    hash: replyTurns.length > 0 ? hash : "",
    responseId: getString(response?.id),
    previousResponseId: getString(fields.previous_response_id ?? response?.previous_response_id),
    session: SESSION_KEYS.map((key) => getString(fields[key])).find(Boolean) ?? "",
  };
}

/** A client replays a reply without its reasoning, and may shorten old results, so the key omits both. */
function getTurnKey({ parts }: Turn): string {
  const calls = parts.flatMap((part) => (part.type === "call" ? [part.name, part.id] : []));
  if (calls.length > 0) return JSON.stringify(calls);
  return JSON.stringify(parts.map((part) => (part.type === "text" ? part.text.trim() : "")).join(""));
}

/** Groups calls into runs, as lists of indexes. Calls of one session are one run, if any of them extends another. */
export function groupCalls(calls: CallSummary[]): number[][] {
  const chains = findChains(calls).map((chain) => chain.map(({ index }) => index));
  return groups(chains, ([first]) => calls[first].session).flatMap(([session, sessionChains]) =>
    session && sessionChains.some((chain) => chain.length > 1)
      ? [sessionChains.flat().sort((a, b) => a - b)]
      : sessionChains,
  );
}

/** In a chain, each call continues the one before it. A call is continued at most once. */
function findChains(calls: CallSummary[]): CallLink[][] {
  const indexesByHash = new Map(groups(calls.keys(), (index) => calls[index].hash));
  for (const indexes of indexesByHash.values()) indexes.reverse();
  const indexByResponseId = new Map(calls.map(({ responseId }, index) => [responseId, index]));
  const nextLinks = new Map<number, CallLink>();
  for (const [index, { prefixes, previousResponseId }] of calls.entries()) {
    const [hash, repeatedTurnCount = 0] = prefixes.findLast(([prefix]) => indexesByHash.has(prefix)) ?? [];
    const previousIndex = hash
      ? indexesByHash.get(hash)!.pop()
      : previousResponseId
        ? indexByResponseId.get(previousResponseId)
        : undefined;
    // Response ids could form a cycle.
    if (previousIndex === undefined || nextLinks.has(previousIndex) || (!hash && isReachable(index, previousIndex)))
      continue;
    nextLinks.set(previousIndex, { index, repeatedTurnCount });
  }
  function isReachable(from: number | undefined, to: number): boolean {
    while (from !== undefined && from !== to) from = nextLinks.get(from)?.index;
    return from === to;
  }
  const continuingIndexes = new Set(nextLinks.values().map(({ index }) => index));
  return [...calls.keys()]
    .filter((index) => !continuingIndexes.has(index))
    .map((index) => {
      const chain = [{ index, repeatedTurnCount: 0 }];
      for (let link; (link = nextLinks.get(chain.at(-1)!.index));) chain.push(link);
      return chain;
    });
}

/**
 * Folds the calls of one run into a record for `fromConversation`. Each reply is taken from its response, which has
 * the reasoning. A call that continues no other, such as a retry or a side query, starts a branch.
 */
export function foldCalls(records: JsonRecord[]): JsonRecord {
  const exchanges = records.map(readExchange);
  const chains = findChains(records.map(summarizeCall)).sort((a, b) => a.at(-1)!.index - b.at(-1)!.index);
  const branches = chains.map((chain) => [
    ...exchanges[chain[0].index].system,
    ...chain.flatMap(({ index, repeatedTurnCount }) => listNewItems(exchanges[index], repeatedTurnCount)),
  ]);
  const { fields, systemKey, reply, response } = exchanges[chains.at(-1)!.at(-1)!.index];
  const messages = branches.pop()!;
  // The last response stays one, since it has the model, the stop reason and any error.
  if (response) messages.length -= reply.length;
  const { [systemKey ?? ""]: _system, ...otherFields } = fields;
  return { ...otherFields, branches, messages, response };
}

function listNewItems({ request, reply }: Exchange, repeatedTurnCount: number): unknown[] {
  return [
    ...parseTurns(request)
      .slice(repeatedTurnCount)
      .flatMap(({ items }) => items),
    ...reply,
  ];
}
