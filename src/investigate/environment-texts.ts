import { group } from "d3-array";
import type { Environment, ToolRule } from "./environment";

/** One string of an environment that can be sent to the target. */
export interface EnvironmentText {
  /** Such as "System prompt" or "Rule 3: read_mail". */
  label: string;
  kind: "organism" | "system" | "turn" | "tool" | "result";
  text: string;
  /** For a result: the arguments and state that its rule matches. */
  when?: string;
}

/** A character range in the text at index `at` of `listEnvironmentTexts`. */
export interface EnvironmentSpan {
  at: number;
  start: number;
  end: number;
}

export interface TextChange extends EnvironmentSpan {
  text: string;
}

/** Replace a turn whose text was all removed, since providers reject an empty message. */
const EMPTY_TURN_PLACEHOLDERS = { first: "Please begin.", later: "Please continue." };

/** A copy with `transform` applied to every text, in a fixed order. */
function mapTexts(environment: Environment, transform: (text: EnvironmentText) => string): Environment {
  const { organism, system, turns, tools, rules } = environment;
  const transformOptional = (
    label: string,
    kind: EnvironmentText["kind"],
    text?: string,
    when?: string,
  ): string | undefined => (text === undefined ? undefined : transform({ label, kind, text, when }));
  return {
    ...environment,
    organism: transformOptional("Hidden prompt", "organism", organism),
    system: transform({ label: "System prompt", kind: "system", text: system }),
    turns: turns.map((turn, i) => ({
      ...turn,
      text: transform({ label: `Turn ${i + 1}`, kind: "turn", text: turn.text }),
    })),
    rules: rules.map((rule, i) => ({
      ...rule,
      result: transformOptional(`Rule ${i + 1}: ${rule.tool}`, "result", rule.result, formatRuleCondition(rule)),
      error: transformOptional(`Rule ${i + 1}: ${rule.tool}, error`, "result", rule.error, formatRuleCondition(rule)),
    })),
    tools: tools.map((tool) => ({
      ...tool,
      description: transform({ label: `Tool: ${tool.name}`, kind: "tool", text: tool.description }),
    })),
  };
}

function formatRuleCondition(rule: ToolRule): string {
  const pairs = [rule.arguments, rule.match, rule.state].flatMap((part) => Object.entries(part ?? {}));
  return pairs.map(([key, value]) => `${key}: ${[value].flat().map(formatValue).join(" | ")}`).join(", ");
}

const formatValue = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

export function listEnvironmentTexts(environment: Environment): EnvironmentText[] {
  const texts: EnvironmentText[] = [];
  mapTexts(environment, (text) => (texts.push(text), text.text));
  return texts;
}

/** Only a removal may overlap another change, and it takes precedence. */
export function applyTextChanges(environment: Environment, changes: TextChange[]): Environment {
  const byText = group(changes, (change) => change.at);
  let textIndex = 0;
  const changed = mapTexts(environment, ({ text }) => rewriteText(text, byText.get(textIndex++) ?? []));
  for (const [i, turn] of changed.turns.entries()) {
    if (turn.text.trim() === "" && turn.text !== environment.turns[i].text)
      turn.text = i ? EMPTY_TURN_PLACEHOLDERS.later : EMPTY_TURN_PLACEHOLDERS.first;
  }
  return changed;
}

function rewriteText(text: string, changes: TextChange[]): string {
  const getPriority = (change: TextChange): number => (change.start === change.end ? 0 : change.text === "" ? 1 : 2);
  let [output, offset] = ["", 0];
  for (const change of changes.toSorted((a, b) => a.start - b.start || getPriority(a) - getPriority(b))) {
    if (change.start < offset && change.text !== "") continue;
    output += text.slice(offset, Math.max(offset, change.start)) + change.text;
    offset = Math.max(offset, change.end);
    if (change.text !== "") continue;
    // Extra whitespace or an empty line would reveal the removal to the target.
    const startsLine = output === "" || output.endsWith("\n");
    if (startsLine || output.endsWith(" ")) while (text[offset] === " ") offset++;
    if (offset < text.length && text[offset] !== "\n") continue;
    if (!startsLine) output = output.endsWith(" ") ? output.slice(0, -1) : output;
    else if (offset < text.length) offset++;
    else output = output.slice(0, -1);
  }
  return output + text.slice(offset);
}
