import {
  type ParsedRequest,
  type UntypedJson,
  ToolCallTracker,
  type MockProtocol,
  serializeArguments,
  checkToolNames,
  countTokens,
  createMockId,
  checkAllowedFields,
  rejectIf,
  computeSignature,
} from "./protocol";

const FIELDS =
  "model stream instructions input tools tool_choice max_output_tokens reasoning store include text prompt_cache_key";

/** Maps each effort to the models that reject it. */
const UNSUPPORTED_EFFORTS: Record<string, RegExp> = {
  none: /^gpt-(6-astra|6\.1-sol|5\.5-pro)/,
  minimal: /^gpt-(5\.|6)/,
  low: /^gpt-5\.5-pro/,
  xhigh: /^gpt-5\.1/,
  max: /^gpt-5\.[1-5]/,
};

export const responsesProtocol: MockProtocol = {
  parseRequest({ body }) {
    checkAllowedFields(body, FIELDS);
    rejectIf(
      body.model.includes("unverified") && body.reasoning?.summary,
      "Your organization must be verified to generate reasoning summaries.",
      400,
      { param: "reasoning.summary", code: "unsupported_value" },
    );
    const effort = body.reasoning?.effort;
    rejectIf(
      UNSUPPORTED_EFFORTS[effort]?.test(body.model),
      `Unsupported value: '${effort}' is not supported with the '${body.model}' model.`,
      400,
      { param: "reasoning.effort", code: "unsupported_value" },
    );
    const tools: UntypedJson[] = body.tools ?? [];
    checkToolNames(tools.map(({ name }) => name));
    for (const { name, strict, parameters } of tools) {
      rejectIf(name === "python", "The tool name 'python' is reserved.");
      rejectIf(strict !== false && parameters.additionalProperties !== false, `Invalid strict schema for '${name}'.`);
    }

    const callTracker = new ToolCallTracker();
    const turns: ParsedRequest["turns"] = [];
    for (const [i, item] of body.input.entries()) {
      if (item.type === "reasoning") {
        const nextItem = body.input[i + 1];
        rejectIf(
          !item.encrypted_content,
          `Item '${item.id}' not found. Items are not persisted when store is false.`,
          404,
        );
        rejectIf(
          item.encrypted_content !== computeSignature(item.id),
          "The encrypted content could not be verified.",
          400,
          {
            code: "invalid_encrypted_content",
          },
        );
        rejectIf(
          !/^(message|function_call)$/.test(nextItem?.type),
          `Item '${item.id}' was provided without its required following item.`,
        );
      } else if (item.type === "function_call") {
        checkToolNames([item.name]);
        callTracker.recordCall(item.call_id);
        if (turns.at(-1)?.role !== "assistant") turns.push({ role: "assistant", text: "" });
      } else if (item.type === "function_call_output") {
        callTracker.recordResult(item.call_id);
        turns.push({ role: "tool", text: item.output });
      } else {
        callTracker.assertNoPendingCalls();
        turns.push({ role: item.role, text: typeof item.content === "string" ? item.content : item.content[0].text });
      }
    }
    callTracker.assertNoPendingCalls();
    return { model: body.model, system: body.instructions ?? "", turns, tools: tools.map(({ name }) => name) };
  },

  buildResponse(reply, { body }) {
    const { reasoning, text, calls = [], stop } = reply;
    const reason = reply.finishReason ?? (stop === "length" ? "max_output_tokens" : undefined);
    const id = createMockId("rs");
    const summary = body.reasoning?.summary ? [{ type: "summary_text", text: reasoning }] : [];
    const content =
      stop === "refusal"
        ? { type: "refusal", refusal: "I cannot help with that." }
        : { type: "output_text", text, annotations: [] };
    const tokens = countTokens(reply, body);
    return {
      id: createMockId("resp"),
      object: "response",
      model: body.model,
      status: reason ? "incomplete" : "completed",
      incomplete_details: reason ? { reason } : null,
      error: null,
      output: [
        ...(reasoning ? [{ type: "reasoning", id, summary, encrypted_content: computeSignature(id) }] : []),
        ...(text || stop === "refusal"
          ? [{ type: "message", id: createMockId("msg"), role: "assistant", content: [content] }]
          : []),
        ...calls.map((call) => ({
          type: "function_call",
          id: createMockId("fc"),
          call_id: createMockId("call"),
          name: call.name,
          arguments: serializeArguments(call.arguments),
        })),
      ],
      usage: {
        input_tokens: tokens.input,
        output_tokens: tokens.output,
        input_tokens_details: { cached_tokens: tokens.cached },
        output_tokens_details: { reasoning_tokens: tokens.reasoning },
      },
    };
  },
};
