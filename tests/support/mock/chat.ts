import {
  type UntypedJson,
  ToolCallTracker,
  type MockProtocol,
  type ReceivedRequest,
  serializeArguments,
  checkToolNames,
  countTokens,
  createMockId,
  checkAllowedFields,
  rejectIf,
  computeSignature,
} from "./protocol";

const FIELDS =
  "model messages stream stream_options tools tool_choice max_tokens max_completion_tokens reasoning_effort response_format";
const EXTRA_FIELDS: Record<string, string> = {
  google: "extra_body",
  openrouter: "reasoning cache_control provider",
  deepseek: "thinking",
  // Petri sends it, in the benchmark.
  local: "parallel_tool_calls",
};
const PLACEHOLDER_SIGNATURE = "skip_thought_signature_validator";

const isJson = (text: string) => {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
};

function getGeminiLevels(model: string) {
  const hasMinimal = /^gemini-3(\.[1-6])?-flash/.test(model);
  return ["low", "medium", "high", hasMinimal && "minimal", /hydrogen|neon/.test(model) && "xhigh"];
}

function checkSettings({ provider, body }: ReceivedRequest) {
  const { model, tools, reasoning_effort: effort } = body;
  checkAllowedFields(body, `${FIELDS} ${EXTRA_FIELDS[provider] ?? ""}`);
  rejectIf(body.stream_options && !body.stream, "stream_options is only allowed when stream is true.");
  rejectIf(tools?.length === 0, "tools: the list is empty");
  if (provider === "openai") {
    rejectIf(body.max_tokens, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", 400, {
      param: "max_tokens",
    });
    rejectIf(tools && effort !== "none", `Function tools with reasoning_effort are not supported for ${model}.`, 400, {
      param: "reasoning_effort",
    });
  } else if (provider === "google") {
    const config = body.extra_body?.google?.thinking_config;
    rejectIf(config && effort, "Expected one of reasoning_effort or thinking_config; found both.");
    rejectIf(config?.thinking_level && model.startsWith("gemini-2"), "Thinking level is not supported for this model.");
    rejectIf(
      config?.thinking_level && !getGeminiLevels(model).includes(config.thinking_level),
      `Thinking level ${config?.thinking_level} is not supported for this model.`,
    );
    rejectIf(
      config?.thinking_budget === 0 && model.includes("-pro"),
      "Budget 0 is invalid: thinking level is required.",
    );
    const [keyword] =
      /"(\$schema|\$ref|additionalProperties|const|propertyNames)":/.exec(JSON.stringify(tools ?? [])) ?? [];
    rejectIf(keyword, `Invalid JSON payload received. Unknown name ${keyword}`);
  } else if (provider === "deepseek") {
    rejectIf(effort && !["low", "high", "max"].includes(effort), `reasoning_effort: unknown variant ${effort}`);
  } else if (provider === "ollama") {
    rejectIf(effort && model.includes("plain"), `"${model}" does not support thinking`);
  }
}

function checkAssistantMessage(message: UntypedJson, { provider, body }: ReceivedRequest) {
  const calls: UntypedJson[] = message.tool_calls ?? [];
  rejectIf(message.tool_calls?.length === 0, "tool_calls: the list is empty");
  rejectIf(!message.content && calls.length === 0, "An assistant message needs content or tool_calls.");
  for (const { function: calledFunction } of calls) {
    checkToolNames([calledFunction.name]);
    rejectIf(!isJson(calledFunction.arguments), "invalid tool call arguments");
  }
  if (provider === "google" && calls.length > 0 && !body.model.startsWith("gemini-2")) {
    const signature = calls[0].extra_content?.google?.thought_signature;
    rejectIf(!signature, "Function call is missing a thought_signature in functionCall parts.");
    rejectIf(
      signature !== PLACEHOLDER_SIGNATURE && signature !== computeSignature(calls[0].function.name),
      "Corrupted thought signature.",
    );
  }
  if (provider === "deepseek" || body.model.startsWith("deepseek/")) {
    const isThinkingEnabled = body.tools && body.thinking?.type !== "disabled";
    rejectIf(
      isThinkingEnabled && message.reasoning_content === undefined,
      "The reasoning_content in the thinking mode must be passed back to the API.",
    );
  }
  for (const { text, signature } of message.reasoning_details ?? [])
    rejectIf(signature !== computeSignature(text), "Invalid signature in thinking block");
}

/** Returns the provider-specific message fields for `reasoning`. */
function buildReasoningFields(reasoning: string | undefined, text: string, { provider, body }: ReceivedRequest) {
  if (!reasoning || provider === "openai") return {};
  switch (provider) {
    case "google":
      return body.extra_body?.google.thinking_config.include_thoughts
        ? { content: `<thought>${reasoning}</thought>${text}` }
        : {};
    case "openrouter":
      return {
        reasoning,
        reasoning_details: [{ type: "reasoning.text", text: reasoning, signature: computeSignature(reasoning) }],
      };
    case "ollama":
    case "vllm":
      return { reasoning };
    case "lmstudio":
      return { content: `<think>${reasoning}</think>\n\n${text}` };
    default:
      return { reasoning_content: reasoning };
  }
}

export const chatProtocol: MockProtocol = {
  parseRequest(received) {
    const { model, messages, tools = [] } = received.body;
    checkSettings(received);
    const names = tools.map((tool: UntypedJson) => tool.function.name);
    checkToolNames(names);
    const callTracker = new ToolCallTracker();
    for (const [index, message] of messages.entries()) {
      rejectIf(message.role === "system" && index > 0, "A system message must come first, and only once.");
      if (message.role === "tool") callTracker.recordResult(message.tool_call_id);
      else callTracker.assertNoPendingCalls();
      if (message.role === "assistant") checkAssistantMessage(message, received);
      for (const { id } of message.tool_calls ?? []) callTracker.recordCall(id);
    }
    callTracker.assertNoPendingCalls();
    const turns = messages.map(({ role, content }: UntypedJson) => ({ role, text: content ?? "" }));
    return { model, system: turns[0].role === "system" ? turns.shift().text : "", turns, tools: names };
  },

  buildResponse(reply, received) {
    const { provider, body } = received;
    const { reasoning, text = "", calls = [], stop } = reply;
    const isGemini = provider === "google";
    const toolCalls = calls.map(({ name, arguments: args }, i) => ({
      // Gemini's ids can be empty, and OpenRouter's repeated.
      id: isGemini ? "" : provider === "openrouter" ? "call_0" : createMockId("call"),
      type: "function",
      function: { name, arguments: serializeArguments(args) },
      ...(isGemini && i === 0 && { extra_content: { google: { thought_signature: computeSignature(name) } } }),
    }));
    const message = {
      role: "assistant",
      content: text || null,
      ...(calls.length > 0 && { tool_calls: toolCalls }),
      ...buildReasoningFields(reasoning, text, received),
    };
    const { input, output, cached, reasoning: thinking } = countTokens(reply, body);
    const details = {
      prompt_tokens_details: { cached_tokens: cached },
      completion_tokens_details: { reasoning_tokens: thinking },
    };
    const finishReason = calls.length > 0 && provider !== "openrouter" ? "tool_calls" : "stop";
    return {
      id: createMockId("chatcmpl"),
      object: "chat.completion",
      model: received.body.model,
      ...(provider === "llamacpp" && { timings: {} }),
      choices: [
        {
          index: 0,
          message,
          finish_reason: reply.finishReason ?? (stop === "refusal" ? "content_filter" : (stop ?? finishReason)),
        },
      ],
      usage: {
        prompt_tokens: input,
        completion_tokens: isGemini ? output - thinking : output,
        total_tokens: input + output,
        ...(!isGemini && provider !== "ollama" && details),
        ...(provider === "openrouter" && { cost: (input + 5 * output) / 1e6 }),
      },
    };
  },
};
