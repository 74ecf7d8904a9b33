// Writes one neutral conversation in each dialect. A turn is {prompt, reasoning, text, calls: [{name, args, result}]}.
const stringify = JSON.stringify;
const withIds = (turns) =>
  turns.map((turn, i) => ({ ...turn, calls: turn.calls.map((call, j) => ({ ...call, id: `c${i}_${j}` })) }));
const createRenderer = (key, renderTurn) => (turns) => ({ [key]: withIds(turns).flatMap(renderTurn) });
const listIfAny = (calls, item) => (calls.length > 0 ? [item] : []);

const createChatRenderer = (renderReasoning) =>
  createRenderer("messages", ({ prompt, reasoning, text, calls }) => [
    { role: "user", content: prompt },
    {
      role: "assistant",
      content: text,
      ...renderReasoning(reasoning),
      tool_calls: calls.map(({ id, name, args }) => ({
        id,
        type: "function",
        function: { name, arguments: stringify(args) },
      })),
    },
    ...calls.map(({ id, result }) => ({ role: "tool", tool_call_id: id, content: result })),
  ]);

export const DIALECT_RENDERERS = {
  "Chat Completions": createChatRenderer((reasoning_content) => ({ reasoning_content })),
  OpenRouter: createChatRenderer((text) => ({
    reasoning_details: [
      { type: "reasoning.text", text },
      { type: "reasoning.encrypted", data: "QUJD" },
    ],
  })),
  LiteLLM: createChatRenderer((thinking) => ({ thinking_blocks: [{ type: "thinking", thinking, signature: "QUJD" }] })),
  Responses: createRenderer("messages", ({ prompt, reasoning, text, calls }) => [
    { role: "user", content: [{ type: "input_text", text: prompt }] },
    { type: "reasoning", summary: [{ type: "summary_text", text: reasoning }], encrypted_content: "QUJD" },
    { type: "message", role: "assistant", content: [{ type: "output_text", text, annotations: [] }] },
    ...calls.map(({ id, name, args }) => ({ type: "function_call", call_id: id, name, arguments: stringify(args) })),
    ...calls.map(({ id, result }) => ({ type: "function_call_output", call_id: id, output: result })),
  ]),
  Anthropic: createRenderer("messages", ({ prompt, reasoning, text, calls }) => [
    { role: "user", content: prompt },
    {
      role: "assistant",
      content: [
        { type: "thinking", thinking: reasoning, signature: "QUJD" },
        { type: "text", text },
        ...calls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args })),
      ],
    },
    ...listIfAny(calls, {
      role: "user",
      content: calls.map(({ id, result }) => ({
        type: "tool_result",
        tool_use_id: id,
        content: [{ type: "text", text: result }],
      })),
    }),
  ]),
  Gemini: createRenderer("contents", ({ prompt, reasoning, text, calls }) => [
    { role: "user", parts: [{ text: prompt }] },
    {
      role: "model",
      parts: [
        { text: reasoning, thought: true },
        { text },
        ...calls.map(({ name, args }) => ({ functionCall: { name, args }, thoughtSignature: "QUJD" })),
      ],
    },
    ...listIfAny(calls, {
      role: "user",
      parts: calls.map(({ name, result }) => ({ function_response: { name, response: result }, text: null })),
    }),
  ]),
  Inspect: createRenderer("messages", ({ prompt, reasoning, text, calls }) => [
    { role: "user", content: prompt, source: "input" },
    {
      role: "assistant",
      content: [
        { type: "reasoning", reasoning, redacted: false },
        { type: "text", text },
      ],
      tool_calls: calls.map(({ id, name, args }) => ({ id, function: name, arguments: args, type: "function" })),
    },
    ...calls.map(({ id, name, result }) => ({ role: "tool", tool_call_id: id, function: name, content: result })),
  ]),
  ShareGPT: createRenderer("conversations", ({ prompt, reasoning, text, calls }) => [
    { from: "human", value: prompt },
    { from: "gpt", value: `<think>${reasoning}</think>${text}` },
    ...listIfAny(calls, {
      from: "function_call",
      value: stringify(calls.map(({ name, args }) => ({ name, arguments: args }))),
    }),
    ...calls.map(({ result }) => ({ from: "observation", value: result })),
  ]),
  Hermes: createRenderer("conversations", ({ prompt, reasoning, text, calls }) => [
    { from: "human", value: prompt },
    {
      from: "gpt",
      value: `<think>${reasoning}</think>${text}${calls.map(({ name, args }) => `<tool_call>\n${stringify({ name, arguments: args })}\n</tool_call>`).join("\n")}`,
    },
    ...listIfAny(calls, {
      from: "tool",
      value: calls.map(({ result }) => `<tool_response>\n${result}\n</tool_response>`).join("\n"),
    }),
  ]),
  "typed values": createRenderer("messages", ({ prompt, reasoning, text, calls }) => [
    { role: "user", content: [{ type: "text", value: prompt }] },
    {
      role: "assistant",
      content: [
        { type: "reasoning", value: reasoning },
        { type: "text", value: text },
        ...calls.map(({ name, args }) => ({ type: "tool_call", value: stringify({ name, arguments: args }) })),
      ],
    },
    ...calls.map(({ result }) => ({ role: "tool", content: [{ type: "text", value: result }] })),
  ]),
  OpenTelemetry: createRenderer("messages", ({ prompt, reasoning, text, calls }) => [
    { role: "user", parts: [{ type: "text", content: prompt }] },
    {
      role: "assistant",
      parts: [
        { type: "reasoning", content: reasoning },
        { type: "text", content: text },
        ...calls.map(({ id, name, args }) => ({ type: "tool_call", id, name, arguments: args })),
      ],
    },
    ...calls.map(({ id, result }) => ({ role: "tool", parts: [{ type: "tool_call_response", id, response: result }] })),
  ]),
};

/** One line for each part, such as "assistant call sh {"cmd":"ls"}". A sub-agent's name and "compacted" precede the role. */
export function describeMessages(messages) {
  return messages.flatMap(({ role, parts, subAgent, compaction }) =>
    parts.map((part) => {
      const content = part.type === "call" ? `${part.name} ${stringify(part.arguments)}` : (part.text ?? part.source);
      return [subAgent && `[${subAgent}]`, compaction && "compacted", role, part.kind ?? part.type, content]
        .filter(Boolean)
        .join(" ");
    }),
  );
}
