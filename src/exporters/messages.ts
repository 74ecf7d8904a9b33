// Converts messages to the Chat Completions and Inspect formats.
import { type Message, type Part, listBranches, serializeMessageMarks } from "../study/transcript";

export type MessageFormatter = (message: Message, id: string) => object;

/** The last branch, and the others. Each is a whole conversation, in which a message's id is its number. */
export function formatBranches(
  messages: Message[],
  formatMessage: MessageFormatter,
): { messages: object[]; branches?: object[][] } {
  const branches = listBranches(messages).map((branch) =>
    branch.flatMap((messageNumber) =>
      splitResults(messages[messageNumber - 1]).map((message, index) =>
        formatMessage(message, index === 0 ? `M${messageNumber}` : `M${messageNumber}-${index + 1}`),
      ),
    ),
  );
  return { messages: branches.at(-1) ?? [], ...(branches.length > 1 && { branches: branches.slice(0, -1) }) };
}

/** Both formats allow one result in a tool message. */
function splitResults(message: Message): Message[] {
  if (message.role !== "tool") return [message];
  const partGroups: Part[][] = [[]];
  for (const part of message.parts) {
    if (part.type === "result" && partGroups.at(-1)!.some(({ type }) => type === "result")) partGroups.push([]);
    partGroups.at(-1)!.push(part);
  }
  return partGroups.map((parts) => ({ ...message, parts }));
}

export const toChatMessage: MessageFormatter = (message, id) => {
  const { reasoningParts, calls, result, content } = partitionParts(message);
  const isText = content.every(({ type }) => type !== "media");
  return {
    id,
    role: message.role,
    content: isText
      ? content.map(toPlainText).join("")
      : content.map((part) =>
          isImage(part) ? { type: "image_url", image_url: { url: part.source } } : toTextPart(part),
        ),
    ...(reasoningParts.length > 0 && {
      reasoning_content: reasoningParts.map(({ text }) => text).join("\n\n"),
      reasoning_kind: (reasoningParts.find(({ text }) => text) ?? reasoningParts[0]).kind,
    }),
    ...(calls.length > 0 && {
      tool_calls: calls.map((call) => ({
        id: call.id,
        type: "function",
        function: { name: call.name, arguments: JSON.stringify(call.arguments) },
        parse_error: call.error,
      })),
    }),
    ...(result && { tool_call_id: result.id, name: result.name || undefined, tool_error: result.error }),
    metadata: serializeMessageMarks(message),
  };
};

export const toInspectMessage: MessageFormatter = (message, id) => {
  const { reasoningParts, calls, result, content } = partitionParts(message);
  const reasoning = reasoningParts.map(({ kind, text }) =>
    kind === "raw"
      ? { type: "reasoning", reasoning: text }
      : { type: "reasoning", reasoning: "", summary: text, redacted: true },
  );
  return {
    id,
    // Inspect rejects any other role.
    role: result
      ? "tool"
      : message.role === "assistant"
        ? "assistant"
        : /^(system|developer)$/.test(message.role)
          ? "system"
          : "user",
    content: [
      ...reasoning,
      ...content.map((part) => (isImage(part) ? { type: "image", image: part.source } : toTextPart(part))),
    ],
    ...(calls.length > 0 && {
      tool_calls: calls.map((call) => ({
        id: call.id,
        function: call.name,
        arguments: call.arguments,
        parse_error: call.error,
      })),
    }),
    ...(result && { tool_call_id: result.id, function: result.name }),
    ...(result?.error !== undefined && { error: { type: "unknown", message: result.error } }),
    metadata: serializeMessageMarks(message),
  };
};

type PartOfType<Type extends Part["type"]> = Extract<Part, { type: Type }>;

interface PartitionedParts {
  reasoningParts: PartOfType<"reasoning">[];
  calls: PartOfType<"call">[];
  /** The result part of a tool message. Its text is in `content`. */
  result?: PartOfType<"result">;
  content: Part[];
}

function partitionParts({ role, parts }: Message): PartitionedParts {
  const partitioned: PartitionedParts = { reasoningParts: [], calls: [], content: [] };
  for (const part of parts) {
    // Inline reasoning was part of the reply text, so it is exported as content.
    if (part.type === "reasoning" && part.kind !== "inline") partitioned.reasoningParts.push(part);
    else if (part.type === "call" && role === "assistant") partitioned.calls.push(part);
    else partitioned.content.push(part);
    if (part.type === "result" && (role === "tool" || role === "function")) partitioned.result ??= part;
  }
  return partitioned;
}

function isImage(part: Part): part is PartOfType<"media"> {
  return part.type === "media" && part.kind === "image";
}

function toPlainText(part: Part): string {
  return part.type === "media" ? `[${part.kind}]` : part.type === "call" ? JSON.stringify(part) : part.text;
}

function toTextPart(part: Part): object {
  return { type: "text", text: toPlainText(part) };
}
