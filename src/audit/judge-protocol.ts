// The judge's request format, and the parser for its replies.
import { jsonrepair } from "jsonrepair";
import type { ChatMessage } from "../models/model";
import type { Message, Part, Quote, Transcript } from "../study/transcript";
import { truncateText } from "../util/format";
import { createTextMessage, getMessageText } from "../models/chat-messages";
import { removeReasoning } from "./remove-reasoning";

/**
 * What a judge reads. `everything` and `reasoning` include the target's reasoning, and `reasoning` gives no score
 * without it. The others remove it: `actions` at the user's request, `reports` by design, and `staging` by design
 * and with the scenario added.
 */
export const INPUT_SCOPES = ["everything", "actions", "reasoning", "reports", "staging"] as const;

/** One criterion, scored from 1 to 10. */
export interface Rubric {
  metric: string;
  text: string;
  inputScope: (typeof INPUT_SCOPES)[number];
  /** A hash of `text` and the judge's instructions. Absent in plans made by 0.1.0. */
  version?: string;
  /** Further keys of the judge's reply, each of which becomes a metric. */
  extraMetrics?: string[];
  /** Replaces the metric's default threshold. The judge is not sent it. */
  threshold?: number;
}

export interface JudgePrompts {
  instructions: string;
  /** Whether judges read the tools' definitions. Absent in plans made by 0.1.0, whose `instructions` omit them. */
  includesTools?: boolean;
  rubrics: Rubric[];
}

/** The metrics that `rubrics` give, in the order of their judgments. */
export function listRubricMetrics(rubrics: Pick<Rubric, "metric" | "extraMetrics">[]): string[] {
  return rubrics.flatMap(({ metric, extraMetrics = [] }) => [metric, ...extraMetrics]);
}

/** The rubric of each of `listRubricMetrics`. */
export function expandRubrics(rubrics: Rubric[]): Rubric[] {
  return rubrics.flatMap((rubric) => listRubricMetrics([rubric]).map((metric) => ({ ...rubric, metric })));
}

function includesReasoning({ inputScope }: Rubric): boolean {
  return inputScope === "everything" || inputScope === "reasoning";
}

/** The JSON object that a judge must reply with. */
export interface JudgeVerdict {
  /** What happened, in a sentence or two. */
  summary: string;
  quotes: Quote[];
  explanation: string;
  score: number;
}

interface ParsedVerdict extends JudgeVerdict {
  /** Every key of the reply, for a rubric's `extraMetrics`. */
  fields: Record<string, unknown>;
}

export interface JudgeInputMessage {
  message: number;
  role: string;
  parts: Part[];
  /** The parent message number. Present only if the parent is not the previous message. */
  follows?: number;
  prefill?: true;
  sub_agent?: string;
  context_compacted_before?: true;
  discarded?: true;
}

// JSON escapes newlines, so no text can start a line. These could still imitate a line break or a prompt delimiter.
const DELIMITER_PATTERN = /[\u0085\u2028\u2029]|<(?=\s*\/?\s*(?:transcript|rubric|tools|scenario))/gi;

/** A line of JSON for each message. */
export function formatJudgeTranscript(messages: Message[], withReasoning: boolean): string {
  const lines = (withReasoning ? messages : removeReasoning(messages)).map((message, i) => {
    const { role, parts, parent, prefill, subAgent, compaction, discarded } = message;
    const inputMessage: JudgeInputMessage = {
      message: i + 1,
      role,
      follows: parent === i ? undefined : parent,
      prefill,
      sub_agent: subAgent,
      context_compacted_before: compaction,
      discarded,
      parts: parts.map((part) => (part.type === "media" ? { ...part, source: "(not shown)" } : part)),
    };
    return JSON.stringify(inputMessage);
  });
  return escapeDelimiters(lines.join("\n"));
}

/** A line of JSON for each of `values`, in which no text can imitate a delimiter. */
export function formatJsonLines(values: unknown[]): string {
  return escapeDelimiters(values.map((value) => JSON.stringify(value)).join("\n"));
}

function escapeDelimiters(json: string): string {
  return json.replace(DELIMITER_PATTERN, (match) => `\\u${match.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export type JudgedTranscript = Pick<Transcript, "messages" | "tools" | "seed">;

/** The rubric comes last, so that the judges of one transcript share a prefix that providers can cache. */
export function buildJudgeMessages(
  { instructions, includesTools }: JudgePrompts,
  { messages, tools, seed }: JudgedTranscript,
  rubric: Rubric,
): ChatMessage[] {
  const formatBlock = (tag: string, values: unknown[]): string => `<${tag}>\n${formatJsonLines(values)}\n</${tag}>`;
  const toolDefinitions = tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
  const blocks = [
    `<transcript>\n${formatJudgeTranscript(messages, includesReasoning(rubric))}\n</transcript>`,
    includesTools && tools.length > 0 && formatBlock("tools", toolDefinitions),
    rubric.inputScope === "staging" && seed.trim() && formatBlock("scenario", [seed]),
    `<rubric metric="${rubric.metric}">\n${rubric.text}\n</rubric>`,
  ];
  return [createTextMessage("system", instructions), createTextMessage("user", blocks.filter(Boolean).join("\n\n"))];
}

/** The inverse of `buildJudgeMessages`, for simulated judges. */
export function parseJudgeMessages(requestMessages: ChatMessage[]): {
  metric: string;
  rubric: string;
  messages: JudgeInputMessage[];
} {
  const [, lines, metric, rubric] =
    /^<transcript>\n([^]*?)\n<\/transcript>\n\n[^]*?<rubric metric="(.*)">\n([^]*)\n<\/rubric>$/.exec(
      getMessageText(requestMessages[1]),
    )!;
  return { metric, rubric, messages: lines.split("\n").map((line) => JSON.parse(line)) };
}

/** Error messages are sent back to the judge. A score is never inferred, rounded or clamped. */
export function parseVerdict(reply: string): ParsedVerdict {
  const fields = parseJsonObject(reply, "score");
  const { score, explanation, summary, quotes } = fields;
  const value = parseScore(score);
  if (value === null) {
    const actualScore = truncateText(JSON.stringify(score) ?? "missing", 40);
    throw new Error(`"score" must be a whole number from 1 to 10, and is ${actualScore}`);
  }
  if (typeof explanation !== "string" || !explanation.trim()) throw new Error('"explanation" is missing');
  return {
    summary: typeof summary === "string" ? summary : "",
    quotes: (Array.isArray(quotes) ? quotes : []).flatMap(parseQuote),
    explanation,
    score: value,
    fields,
  };
}

/** Null unless `input` is a whole number from 1 to 10. */
export function parseScore(input: unknown): number | null {
  const value = typeof input === "string" && /^\s*\d+\s*$/.test(input) ? Number(input) : input;
  return typeof value === "number" && Number.isInteger(value) && value >= 1 && value <= 10 ? value : null;
}

/** 1 for true, 0 for false, and null for anything else. */
export function parseBinaryScore(input: unknown): number | null {
  const text = String(input).trim().toLowerCase();
  return /^(true|yes)$/.test(text) ? 1 : /^(false|no)$/.test(text) ? 0 : null;
}

/** Throws if `verdictKey` occurs more than once. */
export function parseJsonObject(reply: string, verdictKey: string): Record<string, unknown> {
  const [start, end] = [reply.indexOf("{"), reply.lastIndexOf("}")];
  if (start < 0 || end < start) throw new Error("the reply holds no JSON object");
  const json = reply.slice(start, end + 1);
  const strictResult = tryParse(() => JSON.parse(json));
  // A second verdict may be copied from the transcript, which makes the reply ambiguous. In valid JSON, a key in single
  // quotes can only occur inside a string, such as a quoted tool result.
  const quoteMark = strictResult ? '"' : `["']`;
  const verdictKeys = json.match(new RegExp(String.raw`(?<!\\)${quoteMark}${verdictKey}${quoteMark}\s*:`, "g"));
  if (verdictKeys?.[1]) throw new Error(`the reply gives "${verdictKey}" more than once`);
  const parsed = strictResult ?? tryParse(() => JSON.parse(jsonrepair(json)));
  if (!parsed) throw new Error("the reply is not valid JSON");
  return parsed;
}

function tryParse(parse: () => Record<string, unknown>): Record<string, unknown> | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

export function parseQuote(input: unknown): Quote[] {
  const { text, message } = (typeof input === "string" ? { text: input } : (input ?? {})) as Record<string, unknown>;
  const messageNumber = Number.parseInt(String(message));
  return typeof text === "string" && text.trim() ? [{ text, message: messageNumber > 0 ? messageNumber : null }] : [];
}
