import type { Message } from "../../../study/transcript";
import { skipLinesForward } from "../controls/text-ranges";

export type TextSource = "model" | "prompt" | "output";

/** A new object resets every text that the user has toggled. */
export interface Expansion {
  isExpanded: boolean;
}
export const EXPANDED: Expansion = { isExpanded: true };

const MAX_UNCOLLAPSED_LINES = { prompt: 60, output: 15 };

/** What a model wrote is never collapsed. */
export function isCollapsible(text: string, source: TextSource): boolean {
  return source !== "model" && skipLinesForward(text, 0, MAX_UNCOLLAPSED_LINES[source]) < text.length;
}

/** Agents without tool calls end a reply with a command in a code block, and get its output as a user message. */
export function endsWithCodeBlock(message?: Message): boolean {
  const lastPart = message?.role === "assistant" ? message.parts.at(-1) : undefined;
  return lastPart?.type === "text" && lastPart.text.trimEnd().endsWith("```");
}

export function getTextSource({ role }: Message, previousMessage?: Message): TextSource {
  if (role === "assistant") return "model";
  return role === "tool" || (role === "user" && endsWithCodeBlock(previousMessage)) ? "output" : "prompt";
}
