// Converts one branch of a transcript to the message form of a static environment.
import { greatest } from "d3-array";
import { type ToolCallPart, getToolCalls, getMessageText } from "../models/chat-messages";
import type { ChatMessage } from "../models/model";
import { type Message, type Transcript, listBranches, isReply, getPartTexts } from "../study/transcript";
import { formatPlural } from "../util/format";
import { runConversation } from "./run-conversation";
import type { Environment } from "./environment";
import { type ToolResultPart } from "./rules";
import { stringifyWithSortedKeys } from "../util/json";

/** Each message that holds calls is followed by one message for each result, in the calls' order. */
export interface Recording {
  messages: ChatMessage[];
  exchanges: ToolExchange[];
  /** Messages that list what was omitted. */
  notes: string[];
}

export interface ToolExchange {
  call: ToolCallPart;
  result: ToolResultPart;
}

/** `branch` is 1-based. Without it, branches that contain `containingText` are preferred. */
export interface BranchSelector {
  branch?: number;
  containingText?: string;
}

/** The default is the branch that the judges cited most, and among equals the last. */
export function extractRecording(
  { messages, judgments }: Transcript,
  { branch, containingText }: BranchSelector,
): Recording {
  const branches = listBranches(messages);
  if (branch !== undefined && !branches[branch - 1]) {
    throw new Error(
      `there is no branch ${branch}: the transcript has ${formatPlural(branches.length, "branch", "branches")}`,
    );
  }
  const citedNumbers = judgments.flatMap(({ quotes, cites }) => [
    ...quotes.map((q) => q.message),
    ...Object.values(cites),
  ]);
  const countCitations = (path: number[]): number =>
    path.some((n) => isReply(messages[n - 1])) ? citedNumbers.filter((n) => path.includes(n!)).length : -1;
  const containsText = (n: number): boolean =>
    messages[n - 1].parts.flatMap(getPartTexts).some((text) => text.includes(containingText!));
  const matchingBranches = containingText ? branches.filter((path) => path.some(containsText)) : [];
  const candidateBranches = branch ? [branches[branch - 1]] : matchingBranches.length > 0 ? matchingBranches : branches;
  const path = greatest(candidateBranches.toReversed(), countCitations) ?? [];
  const pathMessages = path.map((n) => messages[n - 1]);
  const mainMessages = pathMessages.filter(
    ({ subAgent, discarded, role }) => !subAgent && !discarded && role !== "provider_error",
  );
  const recording = buildRecording(mainMessages);
  if (mainMessages.length < pathMessages.length)
    recording.notes.push("Sub-agents' messages, discarded replies and provider errors are omitted.");
  if (branches.length > 1)
    recording.notes.unshift(`This is branch ${branches.indexOf(path) + 1} of ${branches.length}.`);
  return recording;
}

function buildRecording(path: Message[]): Recording {
  const messages: ChatMessage[] = [];
  const exchanges: ToolExchange[] = [];
  const notes = new Set<string>();
  for (const [i, { role, parts, prefill }] of path.entries()) {
    if (prefill) notes.add("What the auditor wrote in the target's voice is omitted, since runs have no prefill.");
    else if (role === "assistant") {
      const serverToolCallIds = new Set(parts.flatMap((part) => (part.type === "result" ? [part.id] : [])));
      if (serverToolCallIds.size > 0) notes.add("Tools that the provider ran itself are omitted.");
      const retainedParts = parts.filter(
        (part) => part.type !== "result" && !(part.type === "call" && serverToolCallIds.has(part.id)),
      );
      const replyExchanges = matchCallsToResults(getToolCalls({ parts: retainedParts }), listResultsAfter(path, i));
      messages.push(
        { role, parts: retainedParts },
        ...replyExchanges.map(({ result }): ChatMessage => ({ role: "tool", parts: [result] })),
      );
      exchanges.push(...replyExchanges);
    } else {
      if (parts.some(({ type }) => type === "media" || type === "other"))
        notes.add("Images and other attachments are omitted.");
      if (role !== "tool") messages.push({ role: role === "user" ? role : "system", parts });
    }
  }
  return { messages, exchanges, notes: [...notes] };
}

function listResultsAfter(path: Message[], replyIndex: number): ToolResultPart[] {
  const results: ToolResultPart[] = [];
  for (let i = replyIndex + 1; i < path.length && path[i].role !== "assistant"; i++) {
    results.push(...path[i].parts.filter((part) => part.type === "result"));
  }
  return results;
}

/** Old logs give results no ids, and some give every call the same one. */
function matchCallsToResults(calls: ToolCallPart[], results: ToolResultPart[]): ToolExchange[] {
  return calls.flatMap((call) => {
    const resultIndex = results.findIndex(({ id }) => id === call.id || id === "");
    return resultIndex < 0 ? [] : [{ call, result: results.splice(resultIndex, 1)[0] }];
  });
}

/**
 * Replays the recorded replies in `environment`. Returns the length of the longest prefix of `recordedMessages` that is
 * reproduced verbatim.
 */
export async function replayRecording(environment: Environment, recordedMessages: ChatMessage[]): Promise<number> {
  const replies = recordedMessages.filter(({ role }) => role === "assistant").values();
  const { messages } = await runConversation(environment, async () => {
    const { value } = replies.next();
    return value && { message: value, stop: "end" };
  });
  // An empty system message is never sent.
  const skippedCount = recordedMessages[0]?.role === "system" && getMessageText(recordedMessages[0]) === "" ? 1 : 0;
  const mismatchIndex = recordedMessages
    .slice(skippedCount)
    .findIndex((message, i) => !messages[i] || toComparisonKey(message) !== toComparisonKey(messages[i]));
  return mismatchIndex < 0 ? recordedMessages.length : mismatchIndex + skippedCount;
}

function toComparisonKey(message: ChatMessage): string {
  const results = message.parts.flatMap((part) => (part.type === "result" ? [part.text, part.error] : []));
  return stringifyWithSortedKeys([message.role, getMessageText(message), results]);
}
