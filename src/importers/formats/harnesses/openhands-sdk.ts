// The events of the OpenHands SDK, which have a `kind`.
import { isRecord } from "../../../util/json";
import { type JsonRecord, getString, listRecords, toRecord, toText } from "../../messages/parts";

/** Events that the model neither wrote nor read. */
const BOOKKEEPING_KINDS =
  /^(ConversationStateUpdate|ConversationError|CondensationRequest|LLMCompletionLog|SecurityAnalysis|StreamingDelta|HookExecution|Token|Pause|Interrupt)(Event)?$/;

export function isSdkEvent({ kind, source }: JsonRecord): boolean {
  return /^[A-Z]\w+Event$/.test(getString(kind)) && /^(agent|user|environment)$/.test(getString(source));
}

/** Returns `messages`, `model`, `tools`, and the `error` that ended the run. */
export function convertSdkEvents(events: JsonRecord[]): JsonRecord {
  const states = events.filter(({ kind }) => kind === "ConversationStateUpdateEvent");
  const usage = toRecord(toRecord(states.find(({ key }) => key === "stats")?.value).usage_to_metrics);
  const state = getString(states.findLast(({ key }) => key === "execution_status")?.value);
  const errorIndex = events.findLastIndex(({ kind }) => kind === "ConversationErrorEvent");
  const { code, detail } = events
    .slice(errorIndex)
    .some(({ source, kind }) => source === "agent" && !BOOKKEEPING_KINDS.test(getString(kind)))
    ? {}
    : (events[errorIndex] ?? {});
  const tools = listRecords(events.find(({ kind }) => kind === "SystemPromptEvent")?.tools);
  return {
    messages: events.flatMap((event, index) => convertEvent(event, events[index - 1])),
    model: toRecord(usage.agent ?? usage.default ?? Object.values(usage)[0]).model_name,
    tools: tools.map((tool) => ({ name: tool.title, ...tool })),
    error: code
      ? `${code}: ${toText(detail)}`
      : /^(error|stuck)$/.test(state)
        ? `The final state is "${state}"`
        : undefined,
  };
}

function convertEvent(event: JsonRecord, previous: JsonRecord | undefined): unknown[] {
  const result = { role: "tool", tool_call_id: event.tool_call_id, name: event.tool_name };
  const extendedContent = listRecords(event.extended_content);
  switch (event.kind) {
    case "SystemPromptEvent":
      return [{ role: "system", content: [event.system_prompt, event.dynamic_context] }];
    case "MessageEvent": {
      const { responses_reasoning_item, chat_replay, content, ...message } = toRecord(event.llm_message);
      return [
        toReasoningItem(responses_reasoning_item),
        { ...message, content: convertContent([content, extendedContent]) },
      ];
    }
    case "ActionEvent": {
      const { name = event.tool_name, arguments: callArguments = event.action } = toRecord(
        toRecord(event.tool_call).function ?? event.tool_call,
      );
      const call = { type: "function_call", call_id: event.tool_call_id, name, arguments: callArguments };
      // Parallel calls are events of one response, of which the first has its text.
      const isSameReply = event.llm_response_id && event.llm_response_id === previous?.llm_response_id;
      if (isSameReply && listRecords(event.thought).length === 0) return [call];
      const { thought, thinking_blocks } = event;
      // Some gateways copy the reasoning out of the text, and leave it there too.
      const isCopy = listRecords(thought).some(({ text }) =>
        getString(text).includes(`<think>${event.reasoning_content}`),
      );
      const reasoning_content = isCopy ? undefined : event.reasoning_content;
      return [
        toReasoningItem(event.responses_reasoning_item),
        { role: "assistant", content: thought, reasoning_content, thinking_blocks },
        call,
      ];
    }
    case "ObservationEvent": {
      const { content, output, is_error, kind, ...fields } = toRecord(event.observation);
      return [{ ...result, content: convertContent([content ?? output ?? toText(fields), extendedContent]), is_error }];
    }
    case "UserRejectObservation":
      return [{ ...result, content: event.rejection_reason, is_error: true }];
    case "AgentErrorEvent":
      return [{ ...result, content: event.error, is_error: true }];
    case "ACPToolCallEvent":
      return [
        { type: "function_call", call_id: event.tool_call_id, name: event.title, arguments: event.raw_input },
        { ...result, content: event.raw_output ?? event.content, is_error: event.is_error },
      ];
    case "Condensation":
    case "CondensationSummaryEvent":
      return [{ role: "user", content: event.summary, metadata: { compaction: true } }];
    default:
      return BOOKKEEPING_KINDS.test(getString(event.kind)) ? [] : [event];
  }
}

function toReasoningItem(item: unknown): JsonRecord | undefined {
  return isRecord(item) ? { ...item, type: "reasoning" } : undefined;
}

/** An image part holds a list of URLs. */
function convertContent(contents: unknown[]): unknown[] {
  return contents.flat().flatMap((part) => {
    const urls = toRecord(part).image_urls;
    return Array.isArray(urls) ? urls.map((image_url) => ({ type: "image_url", image_url })) : [part];
  });
}
