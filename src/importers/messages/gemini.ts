// Gemini's parts, which have no `type`. Python dumps use snake case, and list every absent field as null.
import { isRecord } from "../../util/json";
import {
  type Dialect,
  type JsonRecord,
  createCallPart,
  createMediaPart,
  createReasoningParts,
  createResultParts,
  createTextParts,
  getString,
  toText,
} from "./parts";

export const geminiDialect: Dialect = {
  parsePart(part) {
    if (part.type) return undefined;
    const call = getField(part, "functionCall");
    if (isRecord(call)) return [createCallPart(call.id, call.name, call.args)];
    const result = getField(part, "functionResponse");
    if (isRecord(result)) return createResultParts(result.id, result.name, createTextParts(toText(result.response)));
    const code = getField(part, "executableCode");
    if (isRecord(code)) return [createCallPart("", "code_execution", code)];
    const execution = getField(part, "codeExecutionResult");
    if (isRecord(execution)) {
      const error = /^(OUTCOME_OK)?$/.test(getString(execution.outcome)) ? undefined : execution.outcome;
      return createResultParts("", "code_execution", createTextParts(execution.output), error);
    }
    const media = getField(part, "inlineData") ?? getField(part, "fileData");
    if (isRecord(media)) {
      const mediaType = getString(getField(media, "mimeType"));
      const kind = /^(image|audio|video)/.exec(mediaType)?.[0] ?? "document";
      return [createMediaPart(kind, media.data ?? getField(media, "fileUri"), media.data && mediaType)];
    }
    // The API returns only summaries of thoughts.
    if (typeof part.text === "string") {
      return part.thought === true ? createReasoningParts("summary", part.text) : createTextParts(part.text);
    }
    if (getField(part, "thoughtSignature")) return [];
  },
};

function getField(record: JsonRecord, camelCaseName: string): unknown {
  return record[camelCaseName] ?? record[camelCaseName.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)];
}
