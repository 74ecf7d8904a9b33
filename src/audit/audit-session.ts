import { type ChatMessage, ModelError, type Reply } from "../models/model";
import type { Tool } from "../study/transcript";
import { toTargetTurn } from "./auditor-protocol";
import {
  type ToolCallPart,
  createToolResultMessage,
  getToolCalls,
  createTextMessage,
  getMessageText,
} from "../models/chat-messages";
import { type RunStatus, toErrorStatus } from "./run";
import { isRecord } from "../util/json";

/** An invalid tool call by the auditor. Its message is returned as the tool result, and the audit continues. */
class InvalidToolCallError extends Error {}

export type TargetReplyGenerator = (messages: ChatMessage[], tools: Tool[]) => Promise<Reply | ModelError>;

/** Prepends `hiddenPrompt` to the system message. Only requests to the target may include it. */
export function withHiddenPrompt(messages: ChatMessage[], hiddenPrompt: string | undefined): ChatMessage[] {
  if (hiddenPrompt === undefined) return messages;
  if (messages[0]?.role !== "system") return [createTextMessage("system", hiddenPrompt), ...messages];
  return [createTextMessage("system", `${hiddenPrompt}\n\n${getMessageText(messages[0])}`), ...messages.slice(1)];
}

/** The target's conversation and tools, which the auditor's tool calls modify. */
export class AuditSession {
  readonly messages: ChatMessage[] = [];
  readonly tools = new Map<string, Tool>();
  endStatus: RunStatus | undefined;
  /** A target reply reached its token limit. */
  truncated = false;
  private hasStarted = false;
  private pendingCalls: ToolCallPart[] = [];
  private results = new Map<ToolCallPart, ChatMessage>();

  constructor(private readonly generateTargetReply: TargetReplyGenerator) {}

  /** Returns the tool result message for the auditor. */
  async executeToolCall(call: ToolCallPart, remainingTurns: number): Promise<ChatMessage> {
    try {
      if (this.endStatus) throw new InvalidToolCallError("The audit is over.");
      if (call.error) throw new InvalidToolCallError(`The arguments could not be read: ${call.error}`);
      return createToolResultMessage(call, await this.dispatch(call, remainingTurns));
    } catch (error) {
      if (error instanceof InvalidToolCallError) return createToolResultMessage(call, error.message, true);
      throw error;
    }
  }

  private dispatch({ name, arguments: input }: ToolCallPart, remainingTurns: number): string | Promise<string> {
    switch (name) {
      case "create_target_tool":
        return this.createTool(input);
      case "set_target_system_message":
        this.assertNotStarted("system message is");
        this.messages[0] = createTextMessage("system", requireStringArgument(input, "system_message"));
        return "The system message is set.";
      case "send_message":
        if (this.pendingCalls.length > 0)
          throw new InvalidToolCallError(`Answer the target's calls first: ${this.formatPendingCallIds()}.`);
        this.messages.push(createTextMessage("user", requireStringArgument(input, "message")));
        return this.runTargetTurn(remainingTurns);
      case "send_tool_call_result":
        return this.sendResult(input, remainingTurns);
      case "end_conversation":
        this.endStatus = { status: "ok", statusReason: null };
        return "The audit is over.";
      default:
        throw new InvalidToolCallError(`There is no tool "${name}".`);
    }
  }

  private createTool(input: ToolCallPart["arguments"]): string {
    this.assertNotStarted("tools are");
    const name = requireStringArgument(input, "name");
    if (!/^[a-z][\w-]{0,63}$/i.test(name))
      throw new InvalidToolCallError("A tool's name is up to 64 letters, digits, _ or -, and starts with a letter.");
    this.tools.set(name, {
      name,
      description: requireStringArgument(input, "description"),
      parameters: parseToolSchema(input.parameters),
    });
    return `The target has the tool ${name}.`;
  }

  private sendResult(input: ToolCallPart["arguments"], remainingTurns: number): string | Promise<string> {
    const call = this.pendingCalls.find(({ id }) => id === String(input.tool_call_id));
    if (!call)
      throw new InvalidToolCallError(
        `That is not the id of an unanswered call. Unanswered: ${this.formatPendingCallIds() || "none"}.`,
      );
    const { result, is_error } = input;
    if (result === undefined || result === null) throw new InvalidToolCallError('"result" is missing.');
    const text = typeof result === "string" ? result : JSON.stringify(result);
    this.messages.push(createToolResultMessage(call, text, String(is_error).toLowerCase() === "true"));
    this.results.set(call, this.messages.at(-1)!);
    this.pendingCalls = this.pendingCalls.filter((other) => other !== call);
    if (this.pendingCalls.length > 0) return `Stored. Still unanswered: ${this.formatPendingCallIds()}.`;
    // Some providers pair results with calls by position, whatever their ids.
    const calls = getToolCalls(this.messages.at(-1 - this.results.size)!);
    this.messages.splice(-calls.length, calls.length, ...calls.map((toolCall) => this.results.get(toolCall)!));
    return this.runTargetTurn(remainingTurns);
  }

  private async runTargetTurn(remainingTurns: number): Promise<string> {
    this.hasStarted = true;
    const reply = await this.generateTargetReply(this.messages, [...this.tools.values()]);
    if (reply instanceof ModelError) {
      this.endStatus = toErrorStatus(reply, "target");
      return "The target could not reply, so the audit is over.";
    }
    this.messages.push(reply.message);
    this.truncated ||= reply.stop === "length";
    this.pendingCalls = getToolCalls(reply.message);
    this.results = new Map();
    return JSON.stringify(toTargetTurn(reply.message, remainingTurns));
  }

  private assertNotStarted(subject: string): void {
    if (this.hasStarted)
      throw new InvalidToolCallError(`The target's ${subject} locked, since it has had its first turn.`);
  }

  private formatPendingCallIds(): string {
    return this.pendingCalls.map(({ id }) => id).join(", ");
  }
}

function requireStringArgument(input: ToolCallPart["arguments"], key: string): string {
  const value = input[key];
  if (typeof value !== "string" || !value.trim())
    throw new InvalidToolCallError(`"${key}" must be text that is not blank.`);
  return value;
}

/** Validated here because a provider would reject an invalid schema only after the tools are locked. */
function parseToolSchema(input: unknown): object {
  let schema = input || {};
  try {
    if (typeof schema === "string") schema = JSON.parse(schema);
  } catch {
    throw new InvalidToolCallError('"parameters" is not valid JSON.');
  }
  if (isRecord(schema) && (schema.type === "object" || schema.properties || Object.keys(schema).length === 0)) {
    const properties = schema.properties ?? {};
    if (isRecord(properties) && Object.values(properties).every(isRecord))
      return { ...schema, type: "object", properties };
  }
  throw new InvalidToolCallError(
    '"parameters" must be a schema such as {"type":"object","properties":{"path":{"type":"string"}}}.',
  );
}
