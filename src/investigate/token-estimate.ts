import { sum } from "d3-array";
import { type TokenEstimate, estimateJudgeTokens } from "../audit/cost-estimate";
import { type ExperimentPlan, getMaxRunCount } from "./plans";
import { listEnvironmentTexts } from "./environment-texts";
import { BYTES_PER_TOKEN } from "../models/prices";

const TYPICAL_REPLY_TOKENS = { target: 400, investigator: 2000 };
const INVESTIGATOR_INPUT_TOKENS = 5000;

/** Assumes one tool call per rule in each run, and that an investigation uses its whole budget. */
export function estimateExperimentTokens(plan: ExperimentPlan): TokenEstimate[] {
  const { environment, target, judge } = plan;
  const runCount = getMaxRunCount(plan);
  const environmentTokens = Math.ceil(
    sum(listEnvironmentTexts(environment), ({ text }) => text.length) / BYTES_PER_TOKEN,
  );
  const replyCount = Math.min(environment.max_replies, environment.turns.length + environment.rules.length);
  const transcriptTokens = environmentTokens + replyCount * TYPICAL_REPLY_TOKENS.target;
  // Each request resends the conversation, which on average is half its final length.
  const tokenEstimates = [
    {
      model: target,
      input: (runCount * replyCount * (environmentTokens + transcriptTokens)) / 2,
      output: runCount * replyCount * TYPICAL_REPLY_TOKENS.target,
    },
    estimateJudgeTokens(judge, transcriptTokens, runCount),
  ];
  if (plan.kind !== "investigation") return tokenEstimates;
  const callCount = 2 * plan.rounds;
  return [
    ...tokenEstimates,
    {
      model: plan.investigator.model,
      input: callCount * (environmentTokens + INVESTIGATOR_INPUT_TOKENS),
      output: callCount * TYPICAL_REPLY_TOKENS.investigator,
    },
  ];
}
