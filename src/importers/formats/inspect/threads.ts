// Groups model calls into conversations, and decides which are the main agent's and which a sub-agent's.
import type { AgentCall, Scope } from "./agent-calls";
import type { RawMessage } from "./types";

export interface Thread {
  /** Undefined for the main agent. */
  subAgent?: string;
  calls: AgentCall[];
}

interface ThreadContext {
  /** Identifies the first message of a conversation, after its system prompt. */
  getOpeningKey(call: AgentCall): string | undefined;
  /** The opening keys of the sample's input and of its final messages. */
  mainOpeningKeys: (string | undefined)[];
  /** The calls whose reply is in the sample's final messages. */
  matches: Map<AgentCall, RawMessage>;
}

/** The main thread is first. Omits calls that only produce text for the harness, such as a simulated user's. */
export function groupThreads(calls: AgentCall[], context: ThreadContext): Thread[] {
  const conversations = groupConversations(calls, context);
  const mainConversations = selectMainConversations(conversations, calls, context);
  const mainCalls = new Set(mainConversations.flat());
  const mainScopes = new Set(mainConversations.map(([{ scope }]) => scope));
  const subAgentThreads = conversations.flatMap((conversation) => {
    const [firstCall] = conversation;
    const { scope, event } = firstCall;
    const hasOwnScope = !mainScopes.has(scope);
    if (mainCalls.has(firstCall) || !(hasToolCalls(conversation) || (hasOwnScope && scope.isAgent))) return [];
    return { subAgent: (hasOwnScope && scope.name) || event.role || event.model || "unnamed", calls: conversation };
  });
  return [{ calls: calls.filter((call) => mainCalls.has(call)) }, ...subAgentThreads];
}

function groupConversations(calls: AgentCall[], { getOpeningKey }: ThreadContext): AgentCall[][] {
  const conversationsByScope = new Map<Scope, Map<string | undefined, AgentCall[]>>();
  const latestByScope = new Map<Scope, AgentCall[]>();
  const conversations = new Set<AgentCall[]>();
  for (const call of calls) {
    const { scope, event, followsCompaction } = call;
    const byOpening = conversationsByScope.get(scope) ?? new Map<string | undefined, AgentCall[]>();
    const openingKey = getOpeningKey(call);
    // A summary can replace the opening message.
    const conversation = byOpening.get(openingKey) ?? ((followsCompaction && latestByScope.get(scope)) || []);
    conversationsByScope.set(scope, byOpening.set(openingKey, conversation));
    conversation.push(call);
    conversations.add(conversation);
    if (!event.utility) latestByScope.set(scope, conversation);
  }
  return [...conversations];
}

function selectMainConversations(
  conversations: AgentCall[][],
  calls: AgentCall[],
  { getOpeningKey, mainOpeningKeys, matches }: ThreadContext,
): AgentCall[][] {
  const candidates = conversations.filter(([{ scope }]) => !scope.isInsideTool);
  const hasMainOpening = ([firstCall]: AgentCall[]): boolean => mainOpeningKeys.includes(getOpeningKey(firstCall));
  const matched = candidates.filter((conversation) => conversation.some((call) => matches.has(call)));
  const fallback = candidates.find(hasMainOpening) ?? candidates.find(hasToolCalls) ?? candidates[0];
  const known = matched.length > 0 ? matched : fallback ? [fallback] : [];
  if (known.length === 0) return [];

  // A solver can also reset the context itself, with no compaction event.
  const [[firstKnownCall]] = known;
  const earlierCalls = new Set(calls.slice(0, calls.indexOf(firstKnownCall)));
  const isEarlierContext = (conversation: AgentCall[]): boolean =>
    earlierCalls.has(conversation.at(-1)!) &&
    conversation[0].scope === firstKnownCall.scope &&
    conversation[0].event.model === firstKnownCall.event.model &&
    (hasToolCalls(conversation) || hasMainOpening(conversation));
  return [...candidates.filter(isEarlierContext), ...known];
}

function hasToolCalls(conversation: AgentCall[]): boolean {
  return conversation.some(({ reply }) => reply?.tool_calls?.length);
}
