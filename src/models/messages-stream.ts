// The SDK's accumulator is unsuitable: it repairs incomplete tool arguments into a call that the model never made.
import type { ContentBlock, Message, RawMessageStreamEvent } from "@anthropic-ai/sdk/resources/messages";
import { buildCallDelta } from "./deltas";
import type { StreamAccumulator } from "./event-stream";
import type { DeltaListener } from "./model";
import { assignDefined } from "./protocol";

export function createMessagesAccumulator(
  onDelta: DeltaListener,
): StreamAccumulator<RawMessageStreamEvent, Partial<Message>> {
  let message: Partial<Message> = {};
  const blocks = new Map<number, ContentBlock>();
  const inputJsonByIndex = new Map<number, string>();
  let isComplete = false;

  return {
    addEvent(event) {
      if (event.type === "message_start") message = event.message;
      else if (event.type === "content_block_start") {
        blocks.set(event.index, event.content_block);
        if (event.content_block.type === "tool_use") onDelta(buildCallDelta(event.content_block.name));
      } else if (event.type === "content_block_delta") {
        const { delta, index } = event;
        const block = blocks.get(index) as { text?: string; thinking?: string; signature?: string };
        if (delta.type === "text_delta") {
          block.text = (block.text ?? "") + delta.text;
          onDelta({ type: "text", text: delta.text });
        } else if (delta.type === "thinking_delta") {
          block.thinking = (block.thinking ?? "") + delta.thinking;
          onDelta({ type: "reasoning", text: delta.thinking });
        } else if (delta.type === "input_json_delta") {
          inputJsonByIndex.set(index, (inputJsonByIndex.get(index) ?? "") + delta.partial_json);
          onDelta({ type: "call", text: delta.partial_json });
        } else if (delta.type === "signature_delta") block.signature = delta.signature;
      } else if (event.type === "message_delta") {
        assignDefined(message, event.delta);
        // These counts are cumulative, and null where unchanged.
        if (event.usage) message.usage = assignDefined(message.usage ?? {}, event.usage) as Message["usage"];
      } else if (event.type === "message_stop") isComplete = true;
      return isComplete;
    },
    getBody() {
      if (!isComplete) return undefined;
      // `input` stays JSON text, which `ToolCallParser` parses or reports as invalid.
      const content = [...blocks].map(([index, block]) =>
        inputJsonByIndex.get(index) ? { ...block, input: inputJsonByIndex.get(index) } : block,
      );
      return { ...message, content };
    },
  };
}
