import type { Message, Part } from "../../study/transcript";

type CallPart = Extract<Part, { type: "call" }>;

/**
 * Gives each call an id, and each result the id and name of its call. A result with no id answers the oldest open call,
 * of the same tool if it names one.
 * `messages` is one branch, in order. Each sub-agent has its own open calls.
 */
export function linkToolResults<T extends Omit<Message, "parent">>(messages: T[]): T[] {
  const openCallsByAgent = new Map<string | undefined, Map<string, CallPart>>();
  let generatedCount = 0;
  return messages.map((message) => {
    if (!openCallsByAgent.has(message.subAgent)) openCallsByAgent.set(message.subAgent, new Map());
    const openCalls = openCallsByAgent.get(message.subAgent)!;
    const parts = message.parts.map((part) => {
      if (part.type === "call") {
        const call = { ...part, id: part.id || `unnamed_call_${++generatedCount}` };
        openCalls.set(call.id, call);
        return call;
      }
      if (part.type !== "result") return part;
      const id = part.id || openCalls.values().find(({ name }) => !part.name || name === part.name)?.id || "";
      const name = part.name || (openCalls.get(id)?.name ?? "");
      openCalls.delete(id);
      return { ...part, id, name };
    });
    return { ...message, parts };
  });
}
