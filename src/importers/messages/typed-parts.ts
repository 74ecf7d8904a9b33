// Parts whose payload has one name whatever their type: `value` in LLaMA-Factory, and `content` in OpenTelemetry.
import { parseToolCall } from "./chat";
import {
  type Dialect,
  createMediaPart,
  createReasoningParts,
  createResultParts,
  createTextParts,
  getString,
  toText,
} from "./parts";
import { parseCallText } from "./sharegpt";

export const typedPartsDialect: Dialect = {
  parsePart(part) {
    const payload = part.value ?? part.content;
    switch (part.type) {
      case "tool_call":
        return payload ? parseCallText(toText(payload)) : [parseToolCall(part)];
      case "tool_call_response":
        return createResultParts(part.id, part.name, createTextParts(toText(part.response ?? part.result)));
      case "tool_result":
        return "value" in part ? createResultParts(part.id, part.name, createTextParts(toText(part.value))) : undefined;
      case "uri":
      case "blob":
        return [
          createMediaPart(getString(part.modality) || "document", part.uri ?? payload, payload && part.mime_type),
        ];
    }
    if (typeof payload !== "string") return undefined;
    if (part.type === "text") return createTextParts(payload);
    if (part.type === "reasoning") return createReasoningParts("raw", payload);
    const mediaKind = /^(image|audio|video)_url$/.exec(getString(part.type))?.[1];
    if (mediaKind) return [createMediaPart(mediaKind, payload)];
  },
};
