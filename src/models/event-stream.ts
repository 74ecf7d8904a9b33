import { createParser } from "eventsource-parser";
import { findProviderError } from "./provider-errors";

/** Rebuilds the body of an unstreamed response from a protocol's events, so that one parser reads both. */
export interface StreamAccumulator<Event = never, Body = object> {
  /** Returns true for the terminal event. */
  addEvent(event: Event): boolean;
  /** Undefined if the events so far do not make a complete reply. */
  getBody(): Body | undefined;
}

export type ResponseContent =
  /** Not an event stream. Some servers ignore `stream`, and errors are usually plain JSON. */
  | { type: "text"; text: string }
  /** `body` is undefined if the stream ended early or held an event that is not JSON. */
  | { type: "stream"; body?: object }
  | { type: "stream_error"; body: object; isFirstEvent: boolean };

/** Chat Completions ends a stream with this in place of JSON. */
const DONE_SENTINEL = "[DONE]";

/** Responses has error events without an `error` field. */
function toErrorBody(event: { type?: string }, eventName?: string): object | undefined {
  if (findProviderError(event)) return event;
  return event.type === "error" || eventName === "error" ? { error: event } : undefined;
}

/** Detects an event stream by its content, since gateways mislabel `content-type`. Rejects if the connection fails. */
export async function readResponseContent(
  response: Response,
  accumulator: StreamAccumulator<object> | undefined,
  onChunk: () => void,
): Promise<ResponseContent> {
  let text = "";
  let eventCount = 0;
  let content: ResponseContent | undefined;
  const buildStreamContent = (): ResponseContent => ({ type: "stream", body: accumulator?.getBody() });

  function handleEvent(data: string, eventName?: string): ResponseContent | undefined {
    if (data === DONE_SENTINEL) return buildStreamContent();
    try {
      const event = JSON.parse(data);
      const errorBody = toErrorBody(event, eventName);
      if (errorBody) return { type: "stream_error", body: errorBody, isFirstEvent: eventCount === 1 };
      return accumulator?.addEvent(event) ? buildStreamContent() : undefined;
    } catch {
      // Skipping a malformed event could drop part of the reply.
      return { type: "stream" };
    }
  }
  const parser = createParser({
    onEvent({ data, event }) {
      if (content || !data.trim() || event === "ping") return;
      eventCount++;
      content = handleEvent(data.trim(), event);
    },
  });

  // Safari cannot iterate over a ReadableStream.
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  while (reader && !content) {
    const { done, value } = await reader.read();
    onChunk();
    // Some servers omit the blank line after the last event.
    parser.feed(done ? "\n\n" : value);
    if (done) break;
    if (eventCount === 0) text += value;
  }
  // The reply is complete even if the server keeps the connection open, or resets it now.
  reader?.cancel().catch(() => {});
  return content ?? (eventCount === 0 ? { type: "text", text } : buildStreamContent());
}
