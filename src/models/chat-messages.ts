import type { ChatMessage } from "./model";
import { classifyInlineReasoning } from "../study/inline-reasoning";
import type { Message, Part } from "../study/transcript";

export type ToolCallPart = Extract<Part, { type: "call" }>;

export function createTextMessage(role: ChatMessage["role"], text: string): ChatMessage {
  return { role, parts: [{ type: "text", text }] };
}

export function createToolResultMessage({ id, name }: ToolCallPart, text: string, isError = false): ChatMessage {
  return { role: "tool", parts: [{ type: "result", id, name, ...(isError ? { text: "", error: text } : { text }) }] };
}

export function getToolCalls({ parts }: { parts: Part[] }): ToolCallPart[] {
  return parts.filter((part) => part.type === "call");
}

export function getMessageText({ parts }: { parts: Part[] }, type: "text" | "reasoning" = "text"): string {
  return parts.flatMap((part) => (part.type === type && part.text ? [part.text] : [])).join("\n\n");
}

/** A conversation as a study stores it. */
export function toTranscriptMessages(chatMessages: ChatMessage[]): Message[] {
  return classifyInlineReasoning(chatMessages.map(({ role, parts }, parent) => ({ role, parts, parent })));
}
