// The events of OpenHands before its SDK: an `action` with `args`, or an `observation` with `content`.
import { isRecord } from "../../../util/json";
import { listReplyItems } from "../../messages/exchange";
import { type JsonRecord, getString, listRecords, toRecord, toText } from "../../messages/parts";

const BOOKKEEPING_TYPES = /^(null|change_agent_state|agent_state_changed|condensation_request|initialize|start)$/;

export function isV0Event({ source, action, args, observation, content, extras }: JsonRecord): boolean {
  if (!/^(agent|user|environment)$/.test(getString(source))) return false;
  return getString(action)
    ? isRecord(args)
    : getString(observation) !== "" && content !== undefined && isRecord(extras);
}

/** Returns `messages`, `model`, `tools`, and the `error` that ended the run. */
export function convertV0Events(events: JsonRecord[]): JsonRecord {
  const getResponse = (event: JsonRecord): JsonRecord => toRecord(toRecord(event.tool_call_metadata).model_response);
  const callIds = new Set<unknown>();
  const messages = events.flatMap((event): unknown[] => {
    if (BOOKKEEPING_TYPES.test(getString(event.action ?? event.observation))) return [];
    if (!event.action) return [event.observation ? convertObservation(event) : event];
    const callId = toRecord(event.tool_call_metadata).tool_call_id;
    const [reply] = listReplyItems(getResponse(event));
    if (!reply) return convertAction(event);
    // Each of a reply's parallel calls is an action that holds the whole reply.
    const getCallKey = (id: unknown): string => `${getResponse(event).id} ${id}`;
    if (callIds.has(getCallKey(callId))) return [];
    const calls = listRecords(toRecord(reply).tool_calls);
    for (const { id } of calls) callIds.add(getCallKey(id));
    return calls.length > 0 ? [reply] : convertAction(event);
  });
  const state = toRecord(events.findLast(({ observation }) => observation === "agent_state_changed")?.extras);
  return {
    messages,
    model: events.map((event) => getResponse(event).model).find(Boolean),
    tools: toRecord(events.find(({ action }) => action === "system")?.args).tools,
    error: state.agent_state === "error" ? toText(state.reason) || 'The final state is "error"' : undefined,
  };
}

function convertAction(event: JsonRecord): JsonRecord[] {
  const { thought, ...args } = toRecord(event.args);
  switch (event.action) {
    case "recall":
      return [];
    case "system":
      return [{ role: "system", content: args.content }];
    case "message": {
      const images = [args.image_urls ?? []].flat().map((image_url) => ({ type: "image_url", image_url }));
      return [{ role: event.source === "agent" ? "assistant" : "user", content: [args.content, ...images] }];
    }
    case "condensation":
      return [{ role: "user", content: args.summary, metadata: { compaction: true } }];
    default: {
      const id = toRecord(event.tool_call_metadata).tool_call_id ?? `event_${event.id}`;
      const call = { id, name: event.action, arguments: event.action === "think" ? { thought } : args };
      const content = event.action === "think" ? "" : thought;
      return [{ role: event.source === "agent" ? "assistant" : "user", content, tool_calls: [call] }];
    }
  }
}

function convertObservation({ observation, content, extras, cause, tool_call_metadata }: JsonRecord): JsonRecord {
  // The workspace context and the matching microagents, which are added to the prompt.
  if (observation === "recall") return { role: "system", content: toText(extras) };
  const { tool_call_id = `event_${cause}`, function_name } = toRecord(tool_call_metadata);
  return { role: "tool", tool_call_id, name: function_name, content, is_error: observation === "error" };
}
