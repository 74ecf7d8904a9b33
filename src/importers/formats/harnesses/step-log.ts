// JSON Lines with an `init` line that holds the prompt, and then a `step` line for each reply and its tool calls.
import { isErrorValue } from "../../column-aliases";
import { isMessageList, listReplyItems } from "../../messages/exchange";
import { type JsonRecord, getString, listRecords, toRecord, toText } from "../../messages/parts";
import { UnsupportedFormatError } from "../../trajectory";
import { fromConversation } from "../conversation";
import { type Harness, toStatusFields } from "./harness";

const RESULT_KEYS = ["observation", "result", "output"];

export const stepLog: Harness = {
  name: "Step log",

  isEvent: isInitEvent,

  async readEvents(events) {
    const hasOtherSteps = events.some(({ type }) => !/^(init|end|error)$/.test(getString(type)));
    if (hasOtherSteps && !events.some(isStepEvent))
      throw new UnsupportedFormatError('a stream of events, with no "response" in its "step" lines');
    const runs: JsonRecord[][] = [[]];
    for (const event of events) {
      if (isInitEvent(event) && runs.at(-1)!.some(isInitEvent)) runs.push([]);
      runs.at(-1)!.push(event);
    }
    return runs.map((run) => fromConversation(convertRun(run)));
  },
};

function isInitEvent({ type, messages }: JsonRecord): boolean {
  return type === "init" && isMessageList(messages);
}

function isStepEvent({ type, response }: JsonRecord): boolean {
  return type === "step" && listReplyItems(response).length > 0;
}

function convertRun(events: JsonRecord[]): JsonRecord {
  const init = events.find(isInitEvent)!;
  const { type: _type, messages: _prompt, ...fields } = { ...init, ...events.findLast(({ type }) => type === "end") };
  const messages = events.flatMap((event) => {
    if (event === init) return event.messages;
    if (isStepEvent(event)) return convertStep(event);
    // Any other event is kept as JSON and reported.
    return event.type === "end" || event.type === "error" ? [] : event;
  });
  const model = events.map(({ response }) => toRecord(response).model).find(Boolean);
  return { model, ...classifyEnding(events, toRecord(fields)), ...fields, messages };
}

function convertStep({ type: _type, response, calls, nudge, ...otherFields }: JsonRecord): unknown[] {
  const [firstItem, ...otherItems] = listReplyItems(response).map(toRecord);
  const hasOwnCalls = otherItems.length > 0 || Boolean(firstItem.tool_calls) || Array.isArray(firstItem.content);
  const toolCalls = listRecords(calls).map(({ id, name, raw_arguments, arguments: input = raw_arguments }) => ({
    id,
    function: { name, arguments: input },
  }));
  const results = listRecords(calls).map((call) => {
    const resultKey = RESULT_KEYS.find((key) => key in call);
    return resultKey ? { role: "tool", tool_call_id: call.id, content: toText(call[resultKey]) } : call;
  });
  return [
    // The step's other fields go through the conservation check with its reply.
    { ...otherFields, ...firstItem, ...(!hasOwnCalls && { tool_calls: toolCalls }) },
    ...otherItems,
    ...results,
    ...(nudge ? [{ role: "user", content: nudge }] : []),
  ];
}

function classifyEnding(events: JsonRecord[], fields: JsonRecord): JsonRecord {
  const endReason = getString(fields.end_reason);
  const { error } = events.findLast(({ type }) => type !== "end")!;
  if (isErrorValue(error) || endReason === "error") return toStatusFields("error", toText(error ?? endReason));
  return /limit|timeout|^max_/.test(endReason) ? toStatusFields("cut_off", endReason) : {};
}
