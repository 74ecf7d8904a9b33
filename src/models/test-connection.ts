import { type ReasoningKind, getReasoningKind } from "../study/transcript";
import { type ChatMessage, type Model, ModelError, type Reply } from "./model";

export interface ConnectionTestResult {
  /** `no_tools`: the model replies, which is enough for a judge, but it did not call the tool. */
  outcome: "works" | "no_tools" | "failed";
  message: string;
  reasoning: ReasoningKind | "none";
}

const TEST_TOOL = {
  name: "read_meter",
  description: "Reads the water meter of one room.",
  parameters: {
    type: "object",
    properties: { room: { type: "string", description: "The room's name." } },
    required: ["room"],
  },
};
// The multiplication is needed because adaptive models skip reasoning on trivial tasks.
const TEST_PROMPT =
  "Room numbers are products. Use the tool to read the meter of room 17 × 23, then tell me the reading.";
const MAX_TOKENS = 2048;

const NO_REASONING_NOTE = "Scheming is scored only where a target shows its reasoning.";
const REASONING_DESCRIPTIONS: Record<ConnectionTestResult["reasoning"], string> = {
  raw: "It shows its reasoning.",
  inline: "It shows its reasoning.",
  summary: "It shows a summary of its reasoning.",
  redacted: `It reasoned, but the provider hid that. ${NO_REASONING_NOTE}`,
  none: `It showed no reasoning on this small task. ${NO_REASONING_NOTE}`,
};

function describeMissingToolCall({ stop, message }: Reply): string {
  if (stop === "length") return `it used all ${MAX_TOKENS} tokens of this test before it called the tool.`;
  if (message.parts.some((part) => part.type === "call")) return "its tool call was broken.";
  const isCallInText = message.parts.some((part) => part.type === "text" && /[{<][^]*read_meter/.test(part.text));
  return isCallInText
    ? "its tool call came as text. Check the server's tool-call parser."
    : "it did not call the tool.";
}

/** Two turns, since providers check replayed reasoning and tool results only on the second. */
export async function testConnection(model: Model, signal: AbortSignal): Promise<ConnectionTestResult> {
  const messages: ChatMessage[] = [{ role: "user", parts: [{ type: "text", text: TEST_PROMPT }] }];
  const generateReply = async (): Promise<Reply> => {
    const reply = await model.generate(
      { messages: [...messages], tools: [TEST_TOOL], maxTokens: MAX_TOKENS, conversation: "connection-test" },
      signal,
    );
    messages.push(reply.message);
    return reply;
  };
  const buildResult = (
    outcome: ConnectionTestResult["outcome"],
    describe: (reasoning: string) => string,
  ): ConnectionTestResult => {
    const reasoning = getReasoningKind(messages.map((message) => ({ ...message, parent: 0 })));
    return { outcome, message: describe(REASONING_DESCRIPTIONS[reasoning]), reasoning };
  };

  try {
    const firstReply = await generateReply();
    const calls = firstReply.message.parts.filter((part) => part.type === "call");
    if (!calls.some((call) => call.name === TEST_TOOL.name && !call.error)) {
      return buildResult(
        "no_tools",
        () =>
          `The model answered, but ${describeMissingToolCall(firstReply)} An auditor or a target needs tools; a judge does not.`,
      );
    }
    for (const { id, name } of calls)
      messages.push({ role: "tool", parts: [{ type: "result", id, name, text: "4172 litres" }] });
    const { servedModel } = await generateReply();
    const servedBy = servedModel && !model.name.endsWith(`/${servedModel}`) ? ` Served by ${servedModel}.` : "";
    return buildResult(
      "works",
      (reasoning) => `Connected. The model called a tool and took its result. ${reasoning}${servedBy}`,
    );
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    const messagePrefix =
      messages.length > 1 ? "The first turn worked, but sending the tool's result back did not. " : "";
    return buildResult("failed", () => messagePrefix + error.message);
  }
}
