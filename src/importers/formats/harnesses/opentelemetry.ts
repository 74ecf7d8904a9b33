// OpenTelemetry traces with GenAI spans, in OTLP's or Jaeger's JSON. A span is one model call, and a trace is a run.
import { groups } from "d3-array";
import { type JsonRecord, listRecords, parseJsonText, toRecord, toText } from "../../messages/parts";
import { UnsupportedFormatError } from "../../trajectory";
import { foldCalls } from "../call-log";
import { fromConversation } from "../conversation";
import { type Harness, toStatusFields } from "./harness";

interface Span {
  traceId: string;
  startTime: number;
  attributes: JsonRecord;
  error: string | undefined;
}

export const openTelemetry: Harness = {
  name: "OpenTelemetry",

  isEvent: (record) => Array.isArray(record.resourceSpans) || Array.isArray(listRecords(record.data)[0]?.spans),

  async readEvents(records, { report }) {
    const traces = groups(records.flatMap(listSpans), ({ traceId }) => traceId);
    const trajectories = traces.flatMap(([traceId, spans]) => {
      const calls = spans
        .filter(({ attributes }) => "gen_ai.input.messages" in attributes)
        .sort((a, b) => a.startTime - b.startTime);
      if (calls.length === 0) return [];
      const { error } = calls.at(-1)!;
      const run = foldCalls(calls.map(toCallRecord));
      return [fromConversation({ ...run, uuid: traceId, ...(error && toStatusFields("error", error)) })];
    });
    if (trajectories.length === 0) throw new UnsupportedFormatError("a trace with no gen_ai.input.messages attribute");
    const skippedCount = traces.length - trajectories.length;
    if (skippedCount > 0)
      report.addDiagnostic("note", `${skippedCount} of ${traces.length} traces have no messages, and are skipped`);
    return trajectories;
  },
};

function listSpans({ resourceSpans, data }: JsonRecord): Span[] {
  const scopes = [
    ...listRecords(resourceSpans).flatMap(({ scopeSpans }) => listRecords(scopeSpans)),
    ...listRecords(data),
  ];
  return scopes
    .flatMap(({ spans }) => listRecords(spans))
    .map((span) => {
      const attributes = decodeAttributes(span.attributes ?? span.tags);
      const { code, message } = toRecord(span.status);
      const hasFailed = code === 2 || code === "STATUS_CODE_ERROR" || "error.type" in attributes;
      return {
        traceId: toText(span.traceId ?? span.traceID),
        startTime: Number(span.startTimeUnixNano ?? span.startTime),
        attributes,
        error: hasFailed ? toText(message ?? attributes["error.type"]) || "The last call failed" : undefined,
      };
    });
}

function decodeAttributes(entries: unknown): JsonRecord {
  return Object.fromEntries(listRecords(entries).map(({ key, value }) => [key, decodeValue(value)]));
}

/** OTLP wraps each value in an object that names its type. Jaeger does not. */
function decodeValue(wrapper: unknown): unknown {
  if (typeof wrapper !== "object" || wrapper === null) return wrapper;
  const { arrayValue, kvlistValue } = toRecord(wrapper);
  if (arrayValue) return listRecords(toRecord(arrayValue).values).map(decodeValue);
  return kvlistValue ? decodeAttributes(toRecord(kvlistValue).values) : Object.values(wrapper)[0];
}

function toCallRecord({ attributes }: Span): JsonRecord {
  const getAttribute = (name: string): unknown => parseJsonText(attributes[`gen_ai.${name}`]);
  return {
    model: getAttribute("request.model") ?? getAttribute("response.model"),
    agent: getAttribute("agent.name"),
    tools: getAttribute("tool.definitions"),
    system: getAttribute("system_instructions"),
    messages: [getAttribute("input.messages")].flat(),
    response: listRecords(getAttribute("output.messages"))[0],
  };
}
