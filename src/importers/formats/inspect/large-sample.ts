import type { InputFile } from "../../../util/files";
import { STREAMING_THRESHOLD_BYTES, MAX_JSON_VALUES } from "../../../util/limits";
import { parsePythonJson, splitJson, createValueLimitError } from "../../json";
import type { RawEvent, RawMessage } from "./types";

/**
 * A sample grows large because each model call repeats the conversation so far, twice over.
 * A large one is parsed an event at a time, keeping each message once and the provider's raw request not at all.
 */
export async function parseSample(member: InputFile): Promise<unknown> {
  if (member.size <= STREAMING_THRESHOLD_BYTES) return parsePythonJson(await member.read(0, member.size));
  const fields = new Map<string, unknown>();
  const events: RawEvent[] = [];
  const internedMessages = new Map<string, RawMessage>();
  const internMessage = (message: RawMessage): RawMessage => {
    const text = JSON.stringify(message);
    return internedMessages.get(text) ?? internedMessages.set(text, message).get(text)!;
  };
  for await (const [key, bytes] of splitJson(member, "events")) {
    const value = parsePythonJson(bytes);
    if (key !== "events") fields.set(key, value);
    else if (value) {
      const { call: _raw, changes: _state, ...event } = value as RawEvent & Record<"call" | "changes", unknown>;
      events.push(Array.isArray(event.input) ? { ...event, input: event.input.map(internMessage) } : event);
      // An event takes about as much memory as ten plain values.
      if (events.length * 10 > MAX_JSON_VALUES) throw createValueLimitError();
    }
  }
  return { ...Object.fromEntries(fields), ...(events.length > 0 && { events }) };
}
