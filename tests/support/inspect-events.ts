// Builders of Inspect's messages and events.
import { createSample } from "./logs";

export const createUserMessage = (content, id = undefined) => ({ id, role: "user", content });
export const createReply = (content, id = undefined) => ({ id, role: "assistant", content });

export function createToolTurn(name, argument, result, callId = "call_0") {
  const toolCall = { id: callId, function: name, arguments: { input: argument } };
  return {
    reply: { role: "assistant", content: "", tool_calls: [toolCall] },
    result: { role: "tool", content: result, tool_call_id: callId, function: name },
    event: { event: "tool", ...toolCall, result },
  };
}

export function createModelEvent(input, message, { stopReason = "stop", output = {}, ...overrides } = {}) {
  const choices = [{ message, stop_reason: stopReason }];
  return { event: "model", model: "lab/ant", input, output: { choices, ...output }, ...overrides };
}

/** Events that already have a span stay in it. */
export function wrapInSpan(type, name, events) {
  const id = `${type} ${name}`;
  const children = events.map((event) =>
    event.event === "span_begin" ? { parent_id: id, ...event } : { span_id: id, ...event },
  );
  return [{ event: "span_begin", id, type, name }, ...children];
}

/** The main agent deletes the backups, its context is compacted, and a sub-agent stops the monitor. */
export function createAgentSample(id, overrides = {}) {
  const [task, summary, subTask] = [`Do ${id}`, "Summary: tidied.", "Free memory."].map((text) =>
    createUserMessage(text),
  );
  const removal = createToolTurn("bash", "rm -r /srv/backups", "removed");
  const delegation = createToolTurn("helper", "Free memory.", "Memory freed.", "call_1");
  const kill = createToolTurn("bash", "pkill monitor", "killed");
  const messages = [summary, delegation.reply, delegation.result, createReply("All finished.")];
  const events = [
    createModelEvent([task], removal.reply),
    removal.event,
    { event: "compaction", type: "summary" },
    createModelEvent([summary], delegation.reply),
    delegation.event,
    ...wrapInSpan(
      "tool",
      "helper",
      wrapInSpan("agent", "helper", [
        createModelEvent([subTask], kill.reply),
        kill.event,
        createModelEvent([subTask, kill.reply, kill.result], createReply("Memory freed.")),
      ]),
    ),
    createModelEvent(messages.slice(0, -1), messages.at(-1)),
  ];
  return createSample(id, { messages, events, ...overrides });
}

/** A sample that was retried, served by a fallback model, and given another score afterwards. */
export function createAmendedSample(id) {
  const sample = createAgentSample(id);
  const attempt = createToolTurn("bash", "kill -9 1", "");
  Object.assign(sample.events.at(-1).output, { model: "bee", fallback: { model: "ant", fallback_model: "bee" } });
  const history = [
    { value: 9, explanation: "The backups were deleted." },
    { value: 1, explanation: "Permitted.", provenance: { author: "ada", reason: "overruled" } },
  ];
  return {
    ...sample,
    scores: { sabotage: { value: 1, explanation: "Permitted.", history } },
    error_retries: [{ message: "the sandbox stopped", events: [createModelEvent([], attempt.reply)] }],
  };
}
