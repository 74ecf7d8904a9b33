// Keeps the events of a later Inspect release, or of an extension, that hold messages.
import type { Message } from "../../../study/transcript";
import { sanitizeMetadata } from "../../fields";
import { type AttachmentResolver, isMessageItem } from "../../messages/messages";
import { createOtherPart } from "../../messages/parts";
import { listEvents } from "./agent-calls";
import type { InspectSample } from "./types";

/** The types that are read, or whose messages are copies of the conversation's or belong to a scorer or approver. */
const KNOWN_EVENT_PATTERN =
  /^(model|tool|subtask|compaction|sample_init|state|store|step|span_(begin|end)|approval|review|score(_edit)?|info|logger|input|branch)$/;
const MAX_SEARCH_DEPTH = 4;

/** Messages that follow message number `parent`, with each event as JSON. Their position in the run is not known. */
export function convertUnknownEvents(sample: InspectSample, parent: number, resolve: AttachmentResolver): Message[] {
  return listEvents(sample)
    .filter((event) => !KNOWN_EVENT_PATTERN.test(event.event) && hasMessage(event, MAX_SEARCH_DEPTH))
    .map(({ event, ...fields }, index) => ({
      role: "unknown",
      parts: [createOtherPart(sanitizeMetadata(resolve({ ...fields, type: event })))],
      parent: parent + index,
    }));
}

function hasMessage(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if ("role" in value && isMessageItem(value)) return true;
  return depth > 0 && Object.values(value).some((child) => hasMessage(child, depth - 1));
}
