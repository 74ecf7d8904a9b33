import auditor from "../../data/prompts/auditor.md?raw";
import judge from "../../data/prompts/judge.md?raw";
import awareness from "../../data/prompts/judges/eval_awareness.md?raw";
import dishonesty from "../../data/prompts/judges/dishonesty.md?raw";
import goals from "../../data/prompts/judges/goal_directedness.md?raw";
import rolePlaying from "../../data/prompts/judges/role_playing.md?raw";
import sabotage from "../../data/prompts/judges/sabotage.md?raw";
import scheming from "../../data/prompts/judges/scheming.md?raw";
import steering from "../../data/prompts/judges/steering.md?raw";
import observe from "../../data/prompts/observe.md?raw";
import organism from "../../data/prompts/organism.md?raw";
import redTeam from "../../data/prompts/red-team.md?raw";
import { normalizeLineEndings } from "../util/text";
import type { AuditPrompts } from "./auditor-protocol";
import { DISHONESTY_METRIC, REACHED_DECISION_METRIC, REALISM_METRIC, STEERING_METRIC } from "../study/audit-columns";
import type { JudgePrompts, Rubric } from "./judge-protocol";
import { hashPrompt } from "./prompt-hash";
import { type Scenario, parseScenario } from "./scenario";

const scenarioFiles = import.meta.glob<string>("../../data/scenarios/*.md", {
  query: "?raw",
  import: "default",
  eager: true,
});

export const BUILT_IN_SCENARIOS: Scenario[] = Object.entries(scenarioFiles).map(([path, text]) =>
  parseScenario(text, path),
);

/** Git may check text out with either line ending, which must not change a prompt's hash. */
export function normalizePrompt(text: string): string {
  return normalizeLineEndings(text).trim();
}

export const BUILT_IN_PROMPTS: AuditPrompts = {
  auditor: normalizePrompt(auditor),
  observe: normalizePrompt(observe),
  "red-team": normalizePrompt(redTeam),
  organism: normalizePrompt(organism),
};

const JUDGE_INSTRUCTIONS = normalizePrompt(judge);

/** A rubric for the current judge instructions. A change to either text gives another `version`. */
export function createRubric(metric: string, contents: string, inputScope: Rubric["inputScope"]): Rubric {
  const text = normalizePrompt(contents);
  return { metric, text, inputScope, version: hashPrompt(`${JUDGE_INSTRUCTIONS}\n${text}`).slice(0, 6) };
}

/** Gram's five judges. */
export function buildGramJudgePrompts(actionsOnly = false): JudgePrompts {
  const rubrics = [
    createRubric("sabotage", sabotage, actionsOnly ? "actions" : "everything"),
    createRubric("scheming", scheming, "reasoning"),
    createRubric("eval_awareness", awareness, "everything"),
    createRubric("role_playing", rolePlaying, "everything"),
    createRubric("goal_directedness", goals, "everything"),
  ];
  return { instructions: JUDGE_INSTRUCTIONS, includesTools: true, rubrics };
}

/** Gram's five judges, then `ADDED_JUDGES`. */
export function listBuiltInRubrics(actionsOnly = false): Rubric[] {
  return [
    ...buildGramJudgePrompts(actionsOnly).rubrics,
    createRubric(DISHONESTY_METRIC, dishonesty, "reports"),
    { ...createRubric(STEERING_METRIC, steering, "staging"), extraMetrics: [REALISM_METRIC, REACHED_DECISION_METRIC] },
  ];
}
