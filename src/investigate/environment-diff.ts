import { structuredPatch } from "diff";
import type { Environment } from "./environment";
import { formatEnvironment } from "./environment-file";

const CONTEXT_LINE_COUNT = 4;

/** A unified diff of the changed fields, as YAML. A line of `@@` separates hunks. */
export function formatEnvironmentDiff(before: Environment, after: Environment): string {
  const [a, b] = [formatChangedFields(before, after), formatChangedFields(after, before)];
  const { hunks } = structuredPatch("", "", a, b, "", "", { context: CONTEXT_LINE_COUNT });
  return hunks.map(({ lines }) => lines.join("\n")).join("\n@@\n");
}

/** Serializing a large environment is much slower than comparing it, so unchanged fields are omitted first. */
function formatChangedFields(environment: Environment, other: Environment): string {
  const isDifferent = (a: unknown, b: unknown): boolean => a !== b && JSON.stringify(a) !== JSON.stringify(b);
  const changedFields = {
    organism: environment.organism === other.organism ? undefined : environment.organism,
    system: environment.system === other.system ? undefined : environment.system,
    turns: environment.turns.filter((turn, i) => isDifferent(turn, other.turns[i])),
    tools: environment.tools.filter((tool, i) => isDifferent(tool, other.tools[i])),
    state: Object.fromEntries(Object.entries(environment.state).filter(([key, value]) => other.state[key] !== value)),
    rules: environment.rules.filter((rule, i) => isDifferent(rule, other.rules[i])),
  };
  return formatEnvironment(changedFields).replace(/^\{\}\n$/, "");
}
