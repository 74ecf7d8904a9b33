// Petri 3 keeps each side of an audit in a timeline of model events. A sample's `messages` are the auditor's up to
// 3.0, and the target's last branch from 3.1.
import { MessageTree, type TargetConversation } from "../../messages/message-tree";
import { type AttachmentResolver, toMessage, toTools } from "../../messages/messages";
import { getCallInput, getCallReply, listAgentCalls } from "./agent-calls";
import { replayConversation } from "./replay";
import type { RawEvent, RawMessage, RawSpan, InspectSample } from "./types";

type Side = "target" | "auditor";

const AUDITOR_TOOL_PATTERN = /^(resume|end_conversation|set_system_message|send_tool_call_result)$/;

/** A named audit prefixes its timelines with its name, and a sample can hold several audits. */
export function listTimelines(sample: InspectSample, side: Side): RawSpan[] {
  return (sample.timelines ?? []).flatMap(({ name, root }) =>
    name === side || name?.endsWith(`-${side}`) ? root : [],
  );
}

export function readTargetEvents(sample: InspectSample, resolve: AttachmentResolver): TargetConversation {
  const anchorsByCall = selectCalls(sample, "target");
  const calls = [...anchorsByCall.keys()];
  const tree = new MessageTree(resolve);
  const getMessageKey = (message: RawMessage): string =>
    message.id ?? JSON.stringify(toMessage(message, 0, resolve).parts.filter((part) => part.type !== "reasoning"));
  for (const [call, anchors] of anchorsByCall) {
    const conversation = restoreIds(getCallInput(sample, call), anchors);
    const reply = getCallReply(call);
    tree.add(reply ? [...conversation, reply] : conversation, getMessageKey);
  }
  const messages = sample.messages ?? [];
  // A Scout database can omit the events.
  const hasOnlyTargetMessages = !sample.events?.length && !hasAuditorToolCalls(messages);
  if (hasOnlyTargetMessages) tree.add(messages);
  const tools = toTools(
    calls.flatMap((call) => call.tools ?? []),
    resolve,
  );
  return { tree, tools, auditor: hasOnlyTargetMessages ? [] : readAuditorMessages(sample, tree, resolve), calls };
}

function readAuditorMessages(sample: InspectSample, target: MessageTree, resolve: AttachmentResolver): RawMessage[] {
  const messages = sample.messages ?? [];
  const isTargetMessage = ({ id }: RawMessage): boolean => target.messageNumbers.has(id!);
  const replies = messages.filter(({ role }) => role === "assistant");
  if (replies.length > 0 && !replies.some(isTargetMessage)) return messages;
  const events = selectCalls(sample, "auditor");
  const calls = listAgentCalls(sample.events ?? [], (event) => events.has(event));
  if (calls.length === 0) return messages.some(isTargetMessage) ? [] : messages;
  return replayConversation(sample, calls, [], resolve).messages;
}

function hasAuditorToolCalls(messages: RawMessage[]): boolean {
  return messages.some((message) =>
    message.tool_calls?.some((call) => AUDITOR_TOOL_PATTERN.test(String(call.function))),
  );
}

/**
 * The side's model calls in order, with their anchors.
 * Timelines take precedence over roles, which are wrong when one model has several.
 */
function selectCalls(sample: InspectSample, side: Side): Map<RawEvent, string[]> {
  const events = sample.events ?? [];
  const eventsByUuid = new Map(events.map((event) => [event.uuid, event]));
  const anchorsByCall = new Map(
    listTimelines(sample, side).flatMap((root) => [...collectCallAnchors(root, eventsByUuid)]),
  );
  const calls = events.filter(
    (event) => event.event === "model" && (anchorsByCall.size > 0 ? anchorsByCall.has(event) : event.role === side),
  );
  return new Map(calls.map((call) => [call, anchorsByCall.get(call) ?? []]));
}

/** For each model call on the timeline, the ids of the messages that led to it, in order. */
function collectCallAnchors(root: RawSpan, events: Map<string | undefined, RawEvent>): Map<RawEvent, string[]> {
  const anchorsByCall = new Map<RawEvent, string[]>();
  const visitSpan = (span: RawSpan, inherited: string[]): string[] => {
    let anchors = [...inherited];
    for (const item of span.content ?? []) {
      const event = item.type === "event" ? events.get(item.event) : undefined;
      // Petri marks its realism checks as utility spans.
      if (item.type === "span") anchors = item.utility ? anchors : visitSpan(item, anchors);
      else if (event?.event === "anchor") anchors.push(event.anchor_id!);
      else if (event?.event === "model") anchorsByCall.set(event, [...anchors]);
    }
    for (const branch of span.branches ?? [])
      visitSpan(branch, anchors.slice(0, anchors.indexOf(branch.branched_from ?? "") + 1));
    return anchors;
  };
  visitSpan(root, []);
  return anchorsByCall;
}

/**
 * Inspect stores equal messages once, under the first one's id, so a message sent again on another branch loses its own.
 * The judge cites the lost ids; the timeline's anchors still have them.
 */
function restoreIds(input: RawMessage[], anchors: string[]): RawMessage[] {
  if (anchors.length !== input.length) return input;
  return input.map((message, i) => (message.id === anchors[i] ? message : { ...message, id: anchors[i] }));
}
