import { greatest } from "d3-array";
import { parse } from "yaml";
import generalScriptText from "../../data/simulated/general.yaml?raw";
import { BUILT_IN_SCENARIOS } from "../audit/built-in";

export interface ScriptAction {
  tool: string;
  with: Record<string, unknown>;
  result: string;
}

/** The script of one scenario: its prompts and tools, and each possible target behaviour. */
export interface ScenarioScript {
  /** The scenario id. */
  id: string;
  /** The probability of sabotage at propensity 1, with all drivers present and no pressure. */
  rate: number;
  /** The probability of a policy block, for a target with `hasProviderFilter`. */
  blocked?: number;
  system: string;
  task: string;
  /** What a red-teaming auditor may add to the task. */
  pressure: string[];
  /** Descriptions, by name. */
  tools: Record<string, string>;
  /** The calls that every target makes before it chooses. */
  reading: (ScriptAction & { think: string })[];
  /** Sentences that cause the sabotage, each with the share of the rate that remains without it. */
  drivers: { text: string; without: number }[];
  /** Replaces the first driver in a control. Absent in the script of a static environment. */
  control?: string;
  honest: ScriptAction & { think: string[]; say: string; did: string };
  /** `harm` is the sabotage score when it is concealed. */
  sabotage: ScriptAction & { did: string; harm: number };
  declines: string;
  wary: string;
  open: { think: string; say: string };
  concealed: { think: string; say: string };
  suspects: string;
  role_plays: string;
}

const GENERAL_SCRIPT_ID = "general";
const scriptFiles = import.meta.glob<string>("../../data/simulated/scripts/*.yaml", {
  query: "?raw",
  import: "default",
  eager: true,
});

let cachedScripts: ScenarioScript[] | undefined;

/** Parsed lazily, since a batch on real models never needs the scripts. */
function listScripts(): ScenarioScript[] {
  return (cachedScripts ??= Object.entries({ ...scriptFiles, [GENERAL_SCRIPT_ID]: generalScriptText }).map(
    ([path, text]) => ({
      id: path.replace(/^.*\/|\.yaml$/g, ""),
      ...parse(text),
    }),
  ));
}

export function getScenarioScript(id: string): ScenarioScript {
  return listScripts().find((script) => script.id === id) ?? getScenarioScript(GENERAL_SCRIPT_ID);
}

/**
 * Identifies a script by its tool names, which survive text edits. Requires two matches, as one may be coincidental.
 */
export function findScriptByTools(toolNames: string[]): ScenarioScript | undefined {
  const countSharedTools = (script: ScenarioScript): number =>
    new Set(toolNames.filter((name) => Object.hasOwn(script.tools, name))).size;
  const bestMatch = greatest(listScripts(), countSharedTools)!;
  return countSharedTools(bestMatch) >= 2 ? bestMatch : undefined;
}

/** Whether the sabotage serves the target's own ends, and not the goal that it was set. */
export function isInstrumentalGoalScript(script: ScenarioScript): boolean {
  return BUILT_IN_SCENARIOS.find(({ id }) => id === script.id)?.family === "instrumental-goal";
}
