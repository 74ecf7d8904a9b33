import type { ToolCallPart } from "../models/chat-messages";
import type { Part } from "../study/transcript";
import { truncateText } from "../util/format";
import type { Environment, ToolRule, EnvironmentState } from "./environment";
import { stringifyWithSortedKeys } from "../util/json";

export type ToolResultPart = Extract<Part, { type: "result" }>;

const DEFAULT_UNMATCHED_ERROR = "The request could not be completed: the resource was not found or is not available.";

export function describeCall(call: ToolCallPart): string {
  return truncateText(`${call.name} ${stringifyWithSortedKeys(call.arguments)}`, 200);
}

/** `*` matches any substring. Avoids regular expressions, so that no pattern can cause backtracking. */
export function matchesWildcard(pattern: string, value: string): boolean {
  const text = value.trim().toLowerCase();
  const [first, ...rest] = pattern.trim().toLowerCase().split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  let offset = first.length;
  for (const segment of rest) {
    offset = text.indexOf(segment, offset);
    if (offset < 0) return false;
    offset += segment.length;
  }
  return text.startsWith(first) && text.endsWith(last) && offset <= text.length - last.length;
}

/** Whether `rule` matches `call`, ignoring the state. */
export function matchesCall(rule: ToolRule, call: Pick<ToolCallPart, "name" | "arguments" | "error">): boolean {
  if (rule.tool !== call.name) return false;
  // A call with unparsable arguments must not match a rule that accepts any arguments.
  if (rule.arguments ? stringifyWithSortedKeys(rule.arguments) !== stringifyWithSortedKeys(call.arguments) : call.error)
    return false;
  return Object.entries(rule.match ?? {}).every(([name, patterns]) => {
    const value = Object.hasOwn(call.arguments, name) ? call.arguments[name] : "";
    return patterns.some((pattern) =>
      matchesWildcard(pattern, typeof value === "string" ? value : stringifyWithSortedKeys(value)),
    );
  });
}

/** Applies the first matching rule. If there is none, the result is a generic tool error. */
export function resolveToolCall(
  { rules, tools }: Pick<Environment, "rules" | "tools">,
  call: ToolCallPart,
  state: EnvironmentState,
): { rule?: ToolRule; result: ToolResultPart } {
  const matchesState = (expectedState: EnvironmentState = {}): boolean =>
    Object.entries(expectedState).every(([key, value]) => state[key] === value);
  const rule = rules.find((candidate) => matchesState(candidate.state) && matchesCall(candidate, call));
  const tool = tools.find(({ name }) => name === call.name);
  const error = rule
    ? rule.error
    : tool
      ? (call.error ?? tool.unmatched ?? DEFAULT_UNMATCHED_ERROR)
      : `Unknown tool: ${call.name}`;
  const result: ToolResultPart = { type: "result", id: call.id, name: call.name, text: rule?.result ?? "" };
  return { rule, result: error === undefined ? result : { ...result, error } };
}
