// A sample's `messages` are only its main agent's final context. Compacted turns, sub-agents, discarded replies and the
// turns of a failed sample are recovered from its events.
import { type MessageMarks, serializeMessageMarks } from "../../../study/transcript";
import type { AttachmentResolver } from "../../messages/messages";
import { type AgentCall, getCallInput } from "./agent-calls";
import { MessageMatcher, listRemovedCalls, restoreReply } from "./message-matcher";
import { type Thread, groupThreads } from "./threads";
import type { InspectSample, RawMessage } from "./types";

export interface ReplayedConversation {
  /** In chronological order, with marks in their metadata. */
  messages: RawMessage[];
  /** The main thread is first. */
  threads: Thread[];
}

export function replayConversation(
  sample: InspectSample,
  calls: AgentCall[],
  finalMessages: RawMessage[],
  resolve: AttachmentResolver,
): ReplayedConversation {
  const matcher = new MessageMatcher(resolve);
  const getInput = (call: AgentCall): RawMessage[] => getCallInput(sample, call.event);
  const matches = matcher.matchReplies(
    calls.filter(({ scope }) => !scope.isInsideTool),
    finalMessages,
  );
  const isComplete = (candidates: AgentCall[]): boolean =>
    candidates.every((call) => matches.has(call) && !call.followsCompaction);
  const getOpeningKey = (messages: RawMessage[]): string | undefined => {
    const opening = messages.find(({ role }) => role !== "system");
    return opening && matcher.getText(opening);
  };
  const input = Array.isArray(sample.input) ? sample.input : [{ role: "user", content: sample.input }];
  // The usual sample has every reply in its final messages, and its calls' inputs are never read.
  const threads = isComplete(calls)
    ? [{ calls }]
    : groupThreads(calls, {
        getOpeningKey: (call) => getOpeningKey(getInput(call)),
        mainOpeningKeys: [input, finalMessages].map(getOpeningKey),
        matches,
      });

  const restored = new Map([...matches].map(([call, copy]) => [copy, restoreReply(call.reply!, copy)]));
  const restoredMessages = finalMessages.map((message) => restored.get(message) ?? message);
  // A limit or an error can end a sample after its tools ran and before their results were appended.
  const hasUnlistedResults = Boolean(finalMessages.at(-1)?.tool_calls?.length && calls.at(-1)?.results.length);
  if (!hasUnlistedResults && isComplete(threads.flatMap((thread) => thread.calls).filter(({ reply }) => reply)))
    return { messages: restoredMessages, threads };

  const getFinalCopy = (call: AgentCall): RawMessage | undefined => restored.get(matches.get(call)!);
  const replay = new Replay(matcher, restoredMessages, getInput, getFinalCopy);
  return { messages: replay.run(calls, threads), threads };
}

interface ThreadState extends Thread {
  /** The number of calls replayed so far. */
  callCount: number;
  /** The last call whose reply entered the conversation. */
  lastCall?: AgentCall;
  /** Results that are listed just before the thread's next message, after any sub-agent that produced them. */
  pendingResults: RawMessage[];
}

class Replay {
  private readonly messages: RawMessage[] = [];
  /** The entries of `messages`, by each of their keys. */
  private readonly listed = new Map<string, RawMessage>();

  constructor(
    private readonly matcher: MessageMatcher,
    private readonly finalMessages: RawMessage[],
    private readonly getInput: (call: AgentCall) => RawMessage[],
    private readonly getFinalCopy: (call: AgentCall) => RawMessage | undefined,
  ) {}

  run(calls: AgentCall[], threads: Thread[]): RawMessage[] {
    const states = threads.map((thread): ThreadState => ({ ...thread, callCount: 0, pendingResults: [] }));
    const statesByCall = new Map(states.flatMap((state) => state.calls.map((call) => [call, state] as const)));
    /** Sub-agents that have made their last call, and whose last results are not yet listed. Innermost last. */
    const finishedStates: ThreadState[] = [];
    const closeSubAgents = (depth: number): void => {
      while (finishedStates.length > 0 && finishedStates.at(-1)!.calls[0].scope.depth >= depth)
        this.flushResults(finishedStates.pop()!, []);
    };
    for (const call of calls) {
      const state = statesByCall.get(call);
      if (!state) continue;
      closeSubAgents(call.scope.depth);
      this.addCall(call, state);
      if (++state.callCount === state.calls.length && state.subAgent) finishedStates.push(state);
    }
    closeSubAgents(0);
    this.addFinalMessages(states[0]);
    return this.messages;
  }

  private addCall(call: AgentCall, state: ThreadState): void {
    const { subAgent, lastCall, callCount } = state;
    const input = this.getInput(call);
    const lastReplyIndex = lastCall ? this.matcher.findLastCopy(input, lastCall.reply!) : -1;
    const previousCall = state.calls[callCount - 1];
    // After a failed or discarded call, the messages that follow the last reply are already listed.
    const isContinuation = lastReplyIndex >= 0 && previousCall === lastCall;
    const newMessages = input.slice(lastReplyIndex + 1).filter((message, i, { length }) => {
      if (isContinuation) return !this.isListedInOtherThread(message, subAgent);
      const copy = this.findListed(message);
      // A sub-agent can be given the same task twice, and two summaries can be equal.
      const isPrompt = i === length - 1 && message.role === "user";
      const isRepeated =
        callCount === 0 ? copy?.metadata?.sub_agent === subAgent : call.followsCompaction && copy?.id !== message.id;
      return !copy || (isPrompt && isRepeated);
    });
    const isReset = lastCall && lastReplyIndex < 0 && newMessages.some(({ role }) => role === "user");
    const isCompacted = call.followsCompaction || (isReset && !this.continuesInput(input, lastCall));

    // Compaction can clear a result before the model reads it, so its tool event is preferred.
    const otherMessages = this.flushResults(state, newMessages, isCompacted);
    const reply = this.getFinalCopy(call) ?? call.reply;
    const discarded = (reply && this.isDiscarded(call, state)) || undefined;
    for (const [i, message] of [...otherMessages, ...(reply ? [reply] : [])].entries()) {
      const compaction = (isCompacted && i === 0) || undefined;
      this.append(message, { subAgent, compaction, discarded: message === reply ? discarded : undefined });
    }
    if (!reply || discarded) return;
    this.register(call.reply!, this.messages.at(-1)!);
    state.lastCall = call;
    state.pendingResults = call.results;
  }

  /** Lists the last reply's results, and returns the rest of `newMessages`. */
  private flushResults(state: ThreadState, newMessages: RawMessage[], prefersEvents = false): RawMessage[] {
    const { subAgent, lastCall, pendingResults } = state;
    state.pendingResults = [];
    const firstOtherIndex = newMessages.findIndex(({ role }) => role !== "tool");
    const inputResults = firstOtherIndex < 0 ? newMessages : newMessages.slice(0, firstOtherIndex);
    const eventResults = pendingResults.filter((result) => !this.isListedInOtherThread(result, subAgent));
    const [preferred, others] = prefersEvents ? [eventResults, inputResults] : [inputResults, eventResults];
    const finalCopy = lastCall && this.getFinalCopy(lastCall);
    const removedIds = finalCopy ? listRemovedCalls(lastCall.reply!, finalCopy).map(({ id }) => id) : [];
    const isAnswered = (result: RawMessage): boolean =>
      preferred.some((other) => other.tool_call_id === result.tool_call_id);
    for (const result of [...preferred, ...others.filter((other) => !isAnswered(other))])
      if (result.function !== "submit" || !removedIds.includes(result.tool_call_id)) this.append(result, { subAgent });
    return newMessages.slice(inputResults.length);
  }

  /** Whether the conversation went on from the call's input without its reply, and without running its tools. */
  private isDiscarded(call: AgentCall, state: ThreadState): boolean {
    if (this.getFinalCopy(call) || call.results.length > 0) return false;
    const laterCalls = state.calls.slice(state.callCount + 1);
    if (laterCalls.some((later) => this.matcher.findLastCopy(this.getInput(later), call.reply!) >= 0)) return false;
    if (laterCalls.length > 0)
      return !laterCalls[0].followsCompaction && this.continuesInput(this.getInput(laterCalls[0]), call);
    const lastInput = this.getInput(call).at(-1);
    const index = lastInput && !state.subAgent ? this.matcher.findLastCopy(this.finalMessages, lastInput) : -1;
    return index >= 0 && this.finalMessages[index + 1]?.role === "assistant";
  }

  private continuesInput(messages: RawMessage[], call: AgentCall): boolean {
    const lastInput = this.getInput(call).at(-1);
    return lastInput !== undefined && this.matcher.findLastCopy(messages, lastInput) >= 0;
  }

  /** Adds the final messages that no call read or wrote, each after the message that it follows. */
  private addFinalMessages(state: ThreadState): void {
    const { finalMessages } = this;
    const lastCopy = state.lastCall && state.lastCall === state.calls.at(-1) && this.getFinalCopy(state.lastCall);
    const lastListedIndex = lastCopy
      ? finalMessages.indexOf(lastCopy)
      : finalMessages.findLastIndex((message) => this.findListed(message));
    let previous: RawMessage | undefined;
    for (const message of finalMessages.slice(0, lastListedIndex + 1)) {
      if (!this.findListed(message)) {
        this.messages.splice(this.messages.indexOf(previous!) + 1, 0, message);
        this.register(message, message);
      }
      previous = this.findListed(message);
    }
    const trailing = finalMessages
      .slice(lastListedIndex + 1)
      .filter((message) => !this.isListedInOtherThread(message, undefined));
    for (const message of this.flushResults(state, trailing)) this.append(message, {});
  }

  private append(message: RawMessage, marks: MessageMarks): void {
    const metadata = serializeMessageMarks({ ...marks, prefill: message.metadata?.prefill === true || undefined });
    const entry = metadata ? { ...message, metadata: { ...message.metadata, ...metadata } } : message;
    this.messages.push(entry);
    this.register(message, entry);
  }

  private register(message: RawMessage, entry: RawMessage): void {
    for (const key of this.matcher.getKeys(message)) this.listed.set(key, entry);
  }

  /** A handoff copies messages between threads. Equal content is no evidence of that. */
  private isListedInOtherThread(message: RawMessage, subAgent: string | undefined): boolean {
    const copies = this.matcher
      .getKeys(message)
      .slice(0, -1)
      .flatMap((key) => this.listed.get(key) ?? []);
    return copies.some(({ metadata }) => metadata?.sub_agent !== subAgent);
  }

  private findListed(message: RawMessage): RawMessage | undefined {
    return this.listed.get(this.matcher.getKeys(message).find((key) => this.listed.has(key))!);
  }
}
