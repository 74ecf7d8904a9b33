import {
  type ParsedRequest,
  type UntypedJson,
  ToolCallTracker,
  type MockProtocol,
  checkToolNames,
  countTokens,
  createMockId,
  checkAllowedFields,
  rejectIf,
  computeSignature,
} from "./protocol";

const FIELDS = "model stream max_tokens system messages tools thinking output_config cache_control";
const NON_ADAPTIVE_MODELS = /claude-(3|[a-z]+-4-[0-5])/;
const THINKING_REQUIRED_MODELS = /claude-(fable|mythos|(opus|sonnet)-5-[5-9])/;

/** Thinking is bound to the system prompt, tools and messages that came before it. */
const computeThinkingSignature = (thinking: string, body: UntypedJson, messageIndex: number) =>
  computeSignature(thinking, body.system, body.tools, body.messages.slice(0, messageIndex));

export const messagesProtocol: MockProtocol = {
  parseRequest({ body, headers }) {
    rejectIf(!headers["anthropic-version"], "anthropic-version: header is required");
    rejectIf(
      headers.origin && !headers["anthropic-dangerous-direct-browser-access"],
      "CORS requests must set the direct browser access header",
      401,
    );
    checkAllowedFields(body, FIELDS);
    rejectIf(!body.max_tokens, "max_tokens: Field required");
    const { type, budget_tokens: budget } = body.thinking ?? {};
    rejectIf(
      type === (NON_ADAPTIVE_MODELS.test(body.model) ? "adaptive" : "enabled"),
      `thinking.type: '${type}' is not supported for this model`,
    );
    rejectIf(
      type === "between_tools"
        ? body.model !== "claude-sonnet-5-5"
        : type === "disabled" && THINKING_REQUIRED_MODELS.test(body.model),
      `thinking.type: '${type}' is not supported for this model`,
    );
    const effort = body.output_config?.effort;
    rejectIf(
      effort && (!/^(low|medium|x?high|max)$/.test(effort) || (effort === "xhigh" && body.model.endsWith("-4-6"))),
      `output_config.effort: '${effort}' is not supported for this model`,
    );
    rejectIf(
      type === "enabled" && !(budget >= 1024 && budget < body.max_tokens),
      "thinking.budget_tokens is out of range",
    );
    const tools: UntypedJson[] = body.tools ?? [];
    checkToolNames(tools.map(({ name }) => name));
    for (const tool of tools) rejectIf(tool.input_schema?.type !== "object", "input_schema.type must be 'object'");

    const callTracker = new ToolCallTracker();
    const turns: ParsedRequest["turns"] = [];
    for (const [messageIndex, { role, content }] of body.messages.entries()) {
      rejectIf(role !== "user" && role !== "assistant", `Unexpected role "${role}"`);
      rejectIf(content.length === 0, `messages.${messageIndex}: all messages must have non-empty content`);
      rejectIf(content.at(-1).type === "thinking", "The final block in an assistant message cannot be thinking");
      if (role === "assistant")
        turns.push({ role, text: content.find((block: UntypedJson) => block.text)?.text ?? "" });
      for (const block of content) {
        if (block.type === "thinking") {
          rejectIf(
            block.signature !== computeThinkingSignature(block.thinking, body, messageIndex),
            "The thinking block is bound to a different conversation",
          );
        } else if (block.type === "tool_use") {
          rejectIf(!/^[\w-]+$/.test(block.id), "tool_use.id: String should match pattern");
          rejectIf(typeof block.input !== "object", "tool_use.input: Input should be a valid dictionary");
          callTracker.recordCall(block.id);
        } else if (block.type === "tool_result") {
          rejectIf(block.is_error && !block.content, "content cannot be empty if is_error is true");
          callTracker.recordResult(block.tool_use_id);
          turns.push({ role: "tool", text: block.content ?? "" });
        } else {
          rejectIf(!block.text.trim(), "text content blocks must contain non-whitespace text");
          if (role === "user") turns.push({ role, text: block.text });
        }
      }
      if (role === "user") callTracker.assertNoPendingCalls();
    }
    rejectIf(body.messages.at(-1).role !== "user", "The conversation must end with a user message");
    return { model: body.model, system: body.system ?? "", turns, tools: tools.map(({ name }) => name) };
  },

  buildResponse(reply, { body }) {
    const { reasoning, text, calls = [], stop } = reply;
    const { type = "disabled", display } = body.thinking ?? {};
    const thinking = type === "enabled" || display ? (reasoning ?? "") : "";
    // Arguments are always JSON here. Only the token limit can break them.
    const isTruncated = stop === "length" || calls.some((call) => typeof call.arguments === "string");
    const tokens = countTokens(reply, body);
    const cached = body.cache_control ? tokens.cached : 0;
    return {
      id: createMockId("msg"),
      type: "message",
      role: "assistant",
      model: body.model,
      content: [
        ...(reasoning && type !== "disabled" && type !== "between_tools"
          ? [{ type: "thinking", thinking, signature: computeThinkingSignature(thinking, body, body.messages.length) }]
          : []),
        ...(text ? [{ type: "text", text }] : []),
        ...calls.map(({ name, arguments: input }) => ({
          type: "tool_use",
          id: createMockId("toolu"),
          name,
          input: typeof input === "string" ? {} : input,
        })),
      ],
      stop_reason:
        reply.finishReason ?? (isTruncated ? "max_tokens" : (stop ?? (calls.length > 0 ? "tool_use" : "end_turn"))),
      stop_details: stop === "refusal" ? { type: "refusal", category: "frontier_llm" } : null,
      usage: {
        input_tokens: tokens.input - cached,
        cache_read_input_tokens: cached,
        cache_creation_input_tokens: 0,
        output_tokens: tokens.output,
        output_tokens_details: { thinking_tokens: tokens.reasoning },
      },
    };
  },
};
