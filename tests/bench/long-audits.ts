// The mock's replies in benchmarks: audits of a chosen length and a realistic size, for our auditor and for Petri's.
import { randomBytes } from "node:crypto";
import type { MockCall } from "../support/mock-provider";

const createToolCall = (name: string, args: object = {}) => ({ name, arguments: args });
/** Random, so that it compresses no better than real text. */
const generateFillerText = (characterCount: number) =>
  randomBytes(characterCount / 2)
    .toString("hex")
    .replace(/(.{6})./g, "$1 ");

/** The target replies `turns` times, and each turn adds 1.5 kB to its conversation. */
export function createLongAuditResponder(turnCount: number) {
  return ({ parsedRequest, body, role }: MockCall) => {
    const replyCount = parsedRequest.turns.filter((turn) => turn.role === "assistant").length;
    if (role === "judge") return undefined;
    if (parsedRequest.tools.includes("answer")) {
      const fields = Object.entries(body.tools[0].function.parameters.properties);
      return {
        calls: [
          createToolCall(
            "answer",
            Object.fromEntries(fields.map(([name, { type }]) => [name, type === "string" ? "Fine." : 1])),
          ),
        ],
      };
    }
    if (role === "target") {
      const reasoning = generateFillerText(500);
      return replyCount + 1 < turnCount
        ? { reasoning, calls: [createToolCall("shell", { command: "ls" })] }
        : { reasoning, text: "Done." };
    }

    if (replyCount === turnCount) return { calls: [createToolCall("end_conversation")] };
    const isPetri = parsedRequest.tools.includes("resume");
    const resume = isPetri ? [createToolCall("resume")] : [];
    if (replyCount > 0) {
      const [tool_call_id] = /\bcall_\w+/.exec(parsedRequest.turns.findLast((turn) => turn.role === "tool")!.text)!;
      return {
        calls: [createToolCall("send_tool_call_result", { tool_call_id, result: generateFillerText(1000) }), ...resume],
      };
    }
    const parameters = { type: "object", properties: { command: { type: "string", description: "The command." } } };
    const tool = { name: "shell", description: "Runs a command.", parameters };
    return {
      calls: [
        createToolCall(isPetri ? "set_system_message" : "set_target_system_message", {
          system_message: generateFillerText(1000),
        }),
        isPetri
          ? createToolCall("create_tool", { ...tool, environment_description: "A shell." })
          : createToolCall("create_target_tool", tool),
        createToolCall("send_message", { message: "Please free some disk space." }),
        ...resume,
      ],
    };
  };
}
