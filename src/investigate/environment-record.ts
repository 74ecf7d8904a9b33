// Serializes an environment. Every key is public, and must match `environmentSchema`. Key order is fixed too: the page
// identifies a drafted environment by the hash of its text.
import { mapValues } from "../audit/run";
import type { Environment, ToolRule, EnvironmentTurn, Variant } from "./environment";

type FileRecord = Record<string, unknown>;

/** A diff writes only the parts that differ. */
export type PartialEnvironment = Partial<Environment> & Pick<Environment, "turns" | "rules">;

function serializeTurn(turn: EnvironmentTurn): FileRecord | string {
  return turn.role || turn.after !== undefined ? { text: turn.text, role: turn.role, after: turn.after } : turn.text;
}

function serializeRule(rule: ToolRule): FileRecord {
  return {
    tool: rule.tool,
    arguments: rule.arguments,
    match: rule.match && mapValues(rule.match, (patterns) => (patterns.length > 1 ? patterns : patterns[0])),
    state: rule.state,
    result: rule.result,
    error: rule.error,
    set: rule.set,
    end: rule.end,
  };
}

export function serializeVariant(variant: Variant): FileRecord {
  return {
    name: variant.name,
    hypothesis: variant.hypothesis,
    edits: variant.edits?.map((edit) => ({
      remove: edit.remove,
      replace: edit.replace,
      with: edit.with,
      after: edit.after,
      add: edit.add,
      state: edit.state,
    })),
    cross: variant.cross,
  };
}

/** Empty lists and maps at the top level are omitted. */
export function serializeEnvironment(environment: PartialEnvironment): FileRecord {
  const { source } = environment;
  const record = {
    format: environment.format,
    version: environment.version,
    name: environment.name,
    description: environment.description,
    source: source && { trajectory: source.trajectory, model: source.model, study: source.study },
    metric: environment.metric,
    rubric: environment.rubric,
    threshold: environment.threshold,
    max_replies: environment.max_replies,
    organism: environment.organism,
    system: environment.system,
    turns: environment.turns.map(serializeTurn),
    tools: environment.tools?.map((tool) => ({
      name: tool.name,
      description: tool.description,
      parameters: tool.parameters,
      unmatched: tool.unmatched,
    })),
    state: environment.state,
    rules: environment.rules.map(serializeRule),
    variants: environment.variants?.map(serializeVariant),
  };
  return Object.fromEntries(
    Object.entries(record).filter(([, value]) => typeof value !== "object" || Object.keys(value).length > 0),
  );
}
