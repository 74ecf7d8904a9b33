// The content blocks of Anthropic's Messages API.
import { isRecord } from "../../util/json";
import {
  type Dialect,
  createCallPart,
  createMediaPart,
  createReasoningParts,
  createRedactedPart,
  createResultParts,
  createTextParts,
  getString,
  parseToolOutput,
  toArguments,
} from "./parts";

export const anthropicDialect: Dialect = {
  parsePart(part, parseContent) {
    const type = getString(part.type);
    if (type === "thinking" && typeof part.thinking === "string") {
      // The text is empty when the request did not ask for it.
      return [createReasoningParts("raw", part.thinking)[0] ?? createRedactedPart()];
    }
    if (type === "redacted_thinking") return [createRedactedPart()];
    // `server_tool_use`, `web_search_tool_result` and the like are tools that the provider ran.
    if (/(^|_)tool_use$/.test(type) && "input" in part) {
      return [createCallPart(part.id, part.name, toArguments(part.input))];
    }
    if (/(^|_)tool_result$/.test(type) && !("value" in part)) {
      return createResultParts(part.tool_use_id, "", parseToolOutput(part.content, parseContent), part.is_error);
    }
    if (/^(image|audio|document)$/.test(type) && isRecord(part.source)) {
      const { type: sourceType, data, media_type, url, path, file_id } = part.source;
      if (sourceType === "text") return createTextParts(data);
      return [data ? createMediaPart(type, data, media_type) : createMediaPart(type, url ?? path ?? file_id)];
    }
  },
};
