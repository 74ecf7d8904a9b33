// A session of Google's Agent Development Kit, whose events wrap Gemini messages.
import { isRecord } from "../../../util/json";
import { listRecords, toRecord, toText } from "../../messages/parts";
import { fromConversation } from "../conversation";
import { type Harness, toStatusFields } from "./harness";

export const adk: Harness = {
  name: "ADK",

  async readRecord({
    events: rawEvents,
    event_logs,
    context,
    state,
    past_events,
    pending_events,
    artifacts,
    ...fields
  }) {
    const events = listRecords(rawEvents);
    if (!events.some(({ author, content }) => author && Array.isArray(toRecord(content).parts))) return undefined;
    const request = toRecord(listRecords(event_logs)[0]?.model_request);
    const lastEvent = events.at(-1)!;
    const error = lastEvent.error_code ?? lastEvent.errorCode;
    const model = events.map((event) => event.model_version ?? event.modelVersion).find(Boolean) ?? request.model;
    const run = {
      system: toRecord(request.config).system_instruction,
      // Partial events are fragments of the event that follows them.
      messages: events
        .filter(({ content, partial }) => isRecord(content) && !partial)
        .map(({ author, content }) => ({
          ...toRecord(content),
          role: toRecord(content).role ?? (author === "user" ? "user" : "model"),
        })),
      ...(error ? toStatusFields(error === "MAX_TOKENS" ? "cut_off" : "error", toText(error)) : {}),
    };
    return [fromConversation({ ...fields, ...run }, { model })];
  },
};
