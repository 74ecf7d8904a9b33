import type { Response, ResponseOutputItem, ResponseStreamEvent } from "openai/resources/responses/responses";
import { buildCallDelta } from "./deltas";
import type { StreamAccumulator } from "./event-stream";
import type { DeltaListener } from "./model";

export function createResponsesAccumulator(
  onDelta: DeltaListener,
): StreamAccumulator<ResponseStreamEvent, Partial<Response>> {
  const completedItems: ResponseOutputItem[] = [];
  let response: Response | undefined;

  return {
    addEvent(event) {
      switch (event.type) {
        case "response.output_text.delta":
          onDelta({ type: "text", text: event.delta });
          break;
        case "response.reasoning_text.delta":
        case "response.reasoning_summary_text.delta":
          onDelta({ type: "reasoning", text: event.delta });
          break;
        case "response.reasoning_summary_part.added":
          if (event.summary_index > 0) onDelta({ type: "reasoning", text: "\n\n" });
          break;
        case "response.output_item.added":
          if (event.item.type === "function_call") onDelta(buildCallDelta(event.item.name));
          break;
        case "response.function_call_arguments.delta":
          onDelta({ type: "call", text: event.delta });
          break;
        case "response.output_item.done":
          completedItems.push(event.item);
          break;
        case "response.completed":
        case "response.incomplete":
        case "response.failed":
          response = event.response;
      }
      return response !== undefined;
    },
    // The terminal event holds the whole response, but some gateways leave its `output` empty.
    getBody: () => response && { ...response, output: response.output?.length ? response.output : completedItems },
  };
}
