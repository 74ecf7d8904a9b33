// Extracts the agents' model calls from a sample's events, each with the tool results that answered it.
import type { InspectSample, RawCall, RawEvent, RawMessage } from "./types";

/** An agent, subtask or tool span. Other spans belong to the scope that encloses them. */
export interface Scope {
  name: string;
  depth: number;
  isAgent: boolean;
  isInsideTool: boolean;
}

export interface AgentCall {
  event: RawEvent;
  scope: Scope;
  /** Undefined if the call failed or never returned. */
  reply?: RawMessage;
  results: RawMessage[];
  /** The scope's context was compacted since its previous call. */
  followsCompaction: boolean;
}

const PROVIDER_ERROR_ROLE = "provider_error";
const OVERFLOW_PATTERN = /context.(length|size|window|limit)|maximum number of tokens|(prompt|input) is too long/i;

export function listEvents(sample: InspectSample): RawEvent[] {
  return sample.events ?? sample.transcript?.events ?? [];
}

export function getCallInput(sample: InspectSample, event: RawEvent): RawMessage[] {
  const pool = sample.events_data?.messages ?? sample.message_pool ?? [];
  if (!event.input_refs?.length) return event.input ?? [];
  // Every call repeats the conversation so far, and `concat` copies it many times faster than `flatMap`.
  return ([] as RawMessage[]).concat(...event.input_refs.map(([from, to]) => pool.slice(from, to)));
}

export function getStopReason(event: RawEvent | undefined): string | undefined {
  return event?.output?.choices?.[0]?.stop_reason;
}

/** Inspect returns a rejected request as an assistant message that holds the provider's error text. */
function isProviderError(event: RawEvent): boolean {
  const { content, tool_calls: toolCalls } = event.output?.choices?.[0]?.message ?? {};
  if (!["model_length", "content_filter"].includes(getStopReason(event)!) || toolCalls?.length) return false;
  const isShortOverflowText = typeof content === "string" && content.length < 500 && OVERFLOW_PATTERN.test(content);
  return !event.output?.usage?.output_tokens || isShortOverflowText;
}

/** A provider's error text gets a role of its own, so that it is shown and does not count as a reply. */
export function getCallReply(event: RawEvent): RawMessage | undefined {
  const reply = event.error || event.pending ? undefined : event.output?.choices?.[0]?.message;
  return reply && isProviderError(event) ? { ...reply, role: PROVIDER_ERROR_ROLE } : reply;
}

/** The model calls that `isSelected` accepts, in order. Scorers' and approvers' calls are never listed. */
export function listAgentCalls(
  events: RawEvent[],
  isSelected: (event: RawEvent, scope: Scope) => boolean,
): AgentCall[] {
  const calls: AgentCall[] = [];
  /** Null for a span that is not part of the run. */
  const scopesBySpan = new Map<string | undefined, Scope | null>();
  /** Null for the tool calls of a model that is not selected. */
  const callsByToolCallId = new Map<string | undefined, AgentCall | null>();
  const lastCalls = new Map<Scope, AgentCall>();
  const compactedScopes = new Set<Scope>();
  const hasModelEvents = events.some(({ event }) => event === "model");
  let isScoring = false;

  function addModelEvent(event: RawEvent, scope: Scope | null): void {
    const reply = getCallReply(event);
    const isAgentCall = scope && /^(agent|tool)$/.test(event.origin ?? "agent") && isSelected(event, scope);
    const call = isAgentCall
      ? { event, scope, reply, results: [], followsCompaction: !event.utility && compactedScopes.delete(scope) }
      : null;
    for (const { id } of reply?.tool_calls ?? []) callsByToolCallId.set(id, call);
    if (!call) return;
    calls.push(call);
    lastCalls.set(call.scope, call);
  }

  function addToolEvent(event: RawEvent, scope: Scope): void {
    const toolCall: RawCall = { id: event.id, function: event.function, arguments: event.arguments };
    if (!hasModelEvents) {
      const message = { role: "assistant", content: "", tool_calls: [toolCall] };
      addModelEvent({ event: "model", output: { choices: [{ message }] } }, scope);
    }
    let call = callsByToolCallId.get(event.id);
    const lastCall = lastCalls.get(scope);
    // A harness can add a call to a reply after the reply was logged, as Petri does with `resume`.
    if (call === undefined && lastCall?.reply?.tool_calls?.length && !event.metadata?.bridge) {
      call = lastCall;
      call.reply = { ...lastCall.reply, tool_calls: [...lastCall.reply.tool_calls, toolCall] };
    }
    // A tool that crashed has no result.
    if (!event.pending && !(event.failed && !event.error)) call?.results.push(toResultMessage(event));
  }

  function visitEvents(siblings: RawEvent[], outerScope: Scope): void {
    const getScope = (spanId: string | undefined): Scope | null =>
      scopesBySpan.has(spanId) ? scopesBySpan.get(spanId)! : isScoring ? null : outerScope;
    for (const event of siblings) {
      // Logs from before spans delimit a scorer with step events.
      if (event.type === "scorer") isScoring = event.action !== "end";
      const scope = getScope(event.event === "span_begin" ? event.parent_id : event.span_id);
      if (event.event === "span_begin") scopesBySpan.set(event.id, scope && enterScope(scope, event.type, event.name));
      else if (event.event === "model") addModelEvent(event, scope);
      else if (!scope) continue;
      else if (event.event === "tool") addToolEvent(event, scope);
      else if (event.event === "compaction" && !event.metadata?.error) compactedScopes.add(scope);
      // They also nest the events of a tool or subtask inside its own event.
      if (scope && event.events?.length)
        visitEvents(event.events, enterScope(scope, event.event, event.agent ?? event.function ?? event.name)!);
    }
  }

  visitEvents(events, { name: "", depth: 0, isAgent: false, isInsideTool: false });
  return calls;
}

function enterScope(parent: Scope, spanType = "", name = ""): Scope | null {
  if (/^(init|scorers?)$/.test(spanType)) return null;
  if (!/^(agent|subtask|tool|handoff)$/.test(spanType)) return parent;
  const isInsideTool = parent.isInsideTool || spanType === "tool" || spanType === "handoff";
  return { name, depth: parent.depth + 1, isAgent: spanType === "agent", isInsideTool };
}

function toResultMessage({ id, message_id, function: name, result, error }: RawEvent): RawMessage {
  const content = typeof result === "object" && result ? [result].flat() : String(result ?? "");
  return {
    id: message_id,
    role: "tool",
    content: content as RawMessage["content"],
    tool_call_id: id,
    function: name,
    error: error as RawMessage["error"],
  };
}
