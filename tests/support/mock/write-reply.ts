// Writes a reply as JSON or as server-sent events, with injected delays and faults.
import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { UntypedJson, ReceivedRequest } from "./protocol";
import { buildErrorEvent, buildEvents } from "./stream-events";

/**
 * Each begins a valid reply and never completes it. `stream_cut` destroys the socket half-way, `stream_truncated`
 * closes it cleanly before the finish reason, `stream_error` sends an error event, and `stream_stalled` stops writing.
 */
export const STREAM_FAULTS = ["stream_cut", "stream_truncated", "stream_error", "stream_stalled"] as const;
export type StreamFault = (typeof STREAM_FAULTS)[number];

export interface ReplyTiming {
  /** Delay before the response headers. */
  delayMs?: number;
  /** Delay between the response headers and the body. */
  bodyDelayMs?: number;
  /** The body's events are spread evenly over this duration. */
  trickleMs?: number;
  /** The second half of the body is sent once this resolves. */
  resumeAfter?: Promise<unknown>;
}

interface WriteOptions extends ReplyTiming {
  isStreamed: boolean;
  streamFault?: StreamFault;
}

function formatEvent(event: UntypedJson) {
  const name = event.type ? `event: ${event.type}\n` : "";
  return `${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
}

export async function writeReply(
  response: ServerResponse,
  body: UntypedJson,
  received: ReceivedRequest,
  options: WriteOptions,
) {
  const { isStreamed, streamFault, delayMs, bodyDelayMs, trickleMs, resumeAfter } = options;
  const waitForDelay = (ms?: number) => ms && sleep(ms, undefined, { ref: false });
  const chunks = isStreamed ? buildEvents(body, received).map(formatEvent) : JSON.stringify(body).match(/.{1,64}/gsu)!;
  const middleIndex = chunks.length >> 1;
  const finishIndex = chunks.findIndex((chunk) => /"(finish|stop)_reason":"|response\.(in)?complete/.test(chunk));
  const faultIndex = isStreamed && streamFault === "stream_truncated" ? finishIndex : middleIndex;

  await waitForDelay(delayMs);
  response.writeHead(200, { "content-type": isStreamed ? "text/event-stream" : "application/json" }).flushHeaders();
  await waitForDelay(bodyDelayMs);
  for (const [index, chunk] of (streamFault ? chunks.slice(0, faultIndex) : chunks).entries()) {
    if (response.destroyed) return;
    if (index === middleIndex) await resumeAfter;
    if (trickleMs) await waitForDelay(trickleMs / chunks.length);
    response.write(chunk);
  }
  if (streamFault === "stream_cut") response.write("\n", () => response.destroy());
  else if (streamFault === "stream_error") response.end(formatEvent(buildErrorEvent(body)));
  else if (streamFault !== "stream_stalled") response.end();
}
