// Filters for the fragments of a reply in progress. A key or a tag can span several fragments.
import { redactApiKey } from "./bound-fetch";
import type { Endpoint } from "./endpoint";
import type { DeltaListener, ReplyDelta } from "./model";

/** Splits off the longest suffix of `text` that could be the start of `needle`. */
function splitPartialMatch(text: string, needle: string): [complete: string, partial: string] {
  let index = Math.max(0, text.length - needle.length + 1);
  while (index < text.length && !needle.startsWith(text.slice(index))) index++;
  return [text.slice(0, index), text.slice(index)];
}

/** Forwards non-empty fragments with the key redacted. `flush` forwards the suffix that is still buffered. */
export function createDeltaRedactor(endpoint: Endpoint, onDelta: DeltaListener): { add: DeltaListener; flush(): void } {
  let buffered: ReplyDelta = { type: "text", text: "" };
  function flush(): void {
    if (buffered.text) onDelta(buffered);
    buffered = { type: buffered.type, text: "" };
  }
  function addDelta({ type, text }: ReplyDelta): void {
    if (!text) return;
    if (type !== buffered.type) flush();
    const [complete, partial] = splitPartialMatch(redactApiKey(buffered.text + text, endpoint), endpoint.key);
    buffered = { type, text: partial };
    if (complete) onDelta({ type, text: complete });
  }
  return { add: addDelta, flush };
}

/** Returns a listener for fragments of `content`, which forwards leading `<tag>` sections as reasoning. */
export function createInlineReasoningSplitter(tag: string, onDelta: DeltaListener): (fragment: string) => void {
  const [openTag, closeTag] = [`<${tag}>`, `</${tag}>`];
  let state: "start" | "reasoning" | "text" = "start";
  let buffer = "";

  return function addFragment(fragment) {
    if (state === "text") return onDelta({ type: "text", text: fragment });
    const text = state === "start" ? (buffer + fragment).trimStart() : buffer + fragment;
    buffer = "";
    if (state === "start") {
      if (openTag.startsWith(text)) return void (buffer = text);
      state = text.startsWith(openTag) ? "reasoning" : "text";
      return addFragment(state === "reasoning" ? text.slice(openTag.length) : text);
    }
    const closeIndex = text.indexOf(closeTag);
    if (closeIndex < 0) {
      const [complete, partial] = splitPartialMatch(text, closeTag);
      buffer = partial;
      return onDelta({ type: "reasoning", text: complete });
    }
    onDelta({ type: "reasoning", text: text.slice(0, closeIndex) });
    state = "start";
    addFragment(text.slice(closeIndex + closeTag.length));
  };
}

/** Begins a tool call in the live text. Its arguments follow as `call` fragments. */
export const buildCallDelta = (name: string): ReplyDelta => ({ type: "call", text: `\n${name} ` });
