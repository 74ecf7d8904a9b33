/** `inline` is reasoning that the model wrote between tags in its reply. `redacted` has no text. */
export const REASONING_KINDS = ["raw", "inline", "summary", "redacted"] as const;
export type ReasoningKind = (typeof REASONING_KINDS)[number];
export const READABLE_REASONING: readonly ReasoningKind[] = ["raw", "inline", "summary"];

export type Part =
  | { type: "text"; text: string }
  | { type: "reasoning"; kind: ReasoningKind; text: string }
  | { type: "call"; id: string; name: string; arguments: Record<string, unknown>; error?: string }
  | { type: "result"; id: string; name: string; text: string; error?: string }
  /** `source` is a data URI, or a URL that is displayed and never fetched. */
  | { type: "media"; kind: string; source: string }
  /** Unrecognized content, preserved as JSON. */
  | { type: "other"; text: string };

export interface Message {
  role: string;
  parts: Part[];
  /** The number of the message before this one. Messages count from 1; 0 starts a conversation. */
  parent: number;
  /** An assistant message that the auditor wrote. */
  prefill?: true;
  /** The name of the sub-agent whose conversation holds this message. It is listed inline, in chronological order. */
  subAgent?: string;
  /** The context was compacted just before this message, which is usually the summary. Earlier messages are kept. */
  compaction?: true;
  /** A reply that was generated but never entered the conversation: it was resampled, or replaced by a monitor. */
  discarded?: true;
}

export type MessageMarks = Pick<Message, "prefill" | "subAgent" | "compaction" | "discarded">;

/** Reads the marks from a source message's `metadata`, where exports store them. */
export function parseMessageMarks(metadata: Record<string, unknown> | null | undefined): MessageMarks {
  return {
    ...(metadata?.prefill === true && { prefill: true }),
    ...(typeof metadata?.sub_agent === "string" && { subAgent: metadata.sub_agent }),
    ...(metadata?.compaction === true && { compaction: true }),
    ...(metadata?.discarded === true && { discarded: true }),
  };
}

/** The inverse of `parseMessageMarks`. Undefined for a message without marks. */
export function serializeMessageMarks({ prefill, subAgent, compaction, discarded }: MessageMarks): object | undefined {
  const metadata = { prefill, sub_agent: subAgent, compaction, discarded };
  return Object.values(metadata).some(Boolean) ? metadata : undefined;
}

export interface Quote {
  text: string;
  /** The message that the judge named, if it named one. */
  message: number | null;
  /** How the judge's prose refers to this quote: "3" for [3]. */
  label?: string;
  note?: string;
}

export interface Judgment {
  scorer: string;
  judge: string | null;
  /** The score exactly as the source stored it. */
  value: unknown;
  summary: string;
  explanation: string;
  highlights: string;
  quotes: Quote[];
  /** Maps citation markers in the prose to message numbers: {"M3": 3}. */
  cites: Record<string, number>;
  /** Only for a score that was edited: its versions, oldest first. The last is the current one. */
  history?: ScoreVersion[];
}

export interface ScoreVersion {
  value: unknown;
  explanation: string;
  /** Who made the edit and why. Both are empty for the scorer's own version. */
  author: string;
  reason: string;
}

/** An attempt that failed and was run again. A transcript lists them in `metadata.failed_sample_attempts`. */
export interface FailedAttempt {
  error: string;
  messages: Message[];
}

export interface Tool {
  name: string;
  description: string;
  parameters: unknown;
}

export interface Transcript {
  /** The text that the trajectory was started from. */
  seed: string;
  /** The target's messages on every branch, in the order they happened. */
  messages: Message[];
  tools: Tool[];
  auditor: Message[];
  judgments: Judgment[];
  metadata: Record<string, unknown>;
}

/** Each branch as its message numbers, from the first message to a last one. */
export function listBranches(messages: Message[]): number[][] {
  const parents = new Set(messages.map((message) => message.parent));
  const branches: number[][] = [];
  for (let leafNumber = 1; leafNumber <= messages.length; leafNumber++) {
    if (parents.has(leafNumber)) continue;
    const path: number[] = [];
    for (
      let messageNumber = leafNumber;
      messageNumber > 0;
      messageNumber = Math.min(messages[messageNumber - 1].parent, messageNumber - 1)
    )
      path.push(messageNumber);
    branches.push(path.reverse());
  }
  return branches;
}

export function isReply({ role, prefill, parts }: Message): boolean {
  return role === "assistant" && !prefill && parts.some((part) => part.type !== "text" || part.text.trim() !== "");
}

/** The most readable kind of reasoning that the target showed. */
export function getReasoningKind(messages: Message[]): ReasoningKind | "none" {
  const parts = messages.filter(isReply).flatMap((message) => message.parts);
  const kinds = new Set(parts.map((part) => part.type === "reasoning" && part.kind));
  return REASONING_KINDS.find((kind) => kinds.has(kind)) ?? "none";
}

/** The displayed strings of `part`. A tool call has one per argument. */
export function getPartTexts(part: Part): string[] {
  switch (part.type) {
    case "call":
      return Object.values(part.arguments).map((value) =>
        typeof value === "string" ? value : JSON.stringify(value, null, 2),
      );
    case "result":
      return part.error === undefined ? [part.text] : [part.text, part.error];
    case "media":
      return [];
    default:
      return [part.text];
  }
}
