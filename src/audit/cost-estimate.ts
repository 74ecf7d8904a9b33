// Estimates a batch's usage before any call. Actual usage varies severalfold; only the spending limit bounds it.
import { rollups, sum } from "d3-array";
import { type ModelConfig, isHostedModel } from "../models/model-config";
import { getModelPrice } from "../models/prices";
import { formatCount } from "../util/format";
import type { AuditPlan } from "./audit";
import { formatDollars } from "../batch/budget";
import type { JudgeConfig } from "./judge";
import { countRuns } from "./plan";

export interface TokenEstimate {
  model: ModelConfig;
  input: number;
  output: number;
}

export interface CostEstimate {
  /** For the models whose price is known, with no discount for caching. */
  dollars: number;
  tokens: number;
  /** The hosted models that `dollars` excludes. */
  unpriced: string[];
}

/** Assumptions for one audit: the target's turn count, and each role's initial prompt and reply size in tokens. */
const TYPICAL_AUDIT = { turns: 12, opening: { auditor: 2600, target: 900 }, reply: { auditor: 600, target: 400 } };
const TYPICAL_JUDGE_TOKENS = { prompt: 1200, reply: 800 };

/** Each request resends the whole conversation, which grows by one reply from each role per turn. */
function estimateConversationTokens(
  model: ModelConfig,
  role: "auditor" | "target",
  turns: number,
  runCount: number,
): TokenEstimate {
  const tokensPerTurn = TYPICAL_AUDIT.reply.auditor + TYPICAL_AUDIT.reply.target;
  const input = turns * TYPICAL_AUDIT.opening[role] + (tokensPerTurn * turns * (turns - 1)) / 2;
  return { model, input: runCount * input, output: runCount * turns * TYPICAL_AUDIT.reply[role] };
}

export function estimateJudgeTokens(
  { model, rubrics }: JudgeConfig,
  transcriptTokens: number,
  runCount: number,
): TokenEstimate {
  const callCount = runCount * rubrics.length;
  return {
    model,
    input: callCount * (transcriptTokens + TYPICAL_JUDGE_TOKENS.prompt),
    output: callCount * TYPICAL_JUDGE_TOKENS.reply,
  };
}

export function estimateAuditTokens({ cells, auditor, judge, settings }: AuditPlan): TokenEstimate[] {
  const turns = Math.min(TYPICAL_AUDIT.turns, settings.turns);
  const transcriptTokens =
    TYPICAL_AUDIT.opening.target + turns * (TYPICAL_AUDIT.reply.auditor + TYPICAL_AUDIT.reply.target);
  return [
    ...cells.map(({ target, epochs }) => estimateConversationTokens(target, "target", turns, epochs)),
    estimateConversationTokens(auditor, "auditor", turns + 1, countRuns(cells)),
    estimateJudgeTokens(judge, transcriptTokens, countRuns(cells)),
  ];
}

export async function estimateCost(tokenEstimates: TokenEstimate[]): Promise<CostEstimate> {
  const total: CostEstimate = { dollars: 0, tokens: 0, unpriced: [] };
  const byModel = rollups(
    tokenEstimates,
    (modelEstimates) => ({
      model: modelEstimates[0].model,
      input: sum(modelEstimates, (tokenEstimate) => tokenEstimate.input),
      output: sum(modelEstimates, (tokenEstimate) => tokenEstimate.output),
    }),
    (tokenEstimate) =>
      JSON.stringify([tokenEstimate.model.name, tokenEstimate.model.baseUrl, tokenEstimate.model.price]),
  );
  for (const [, { model, input, output }] of byModel) {
    const price = (await getModelPrice(model))?.perMillion;
    total.tokens += input + output;
    if (price) total.dollars += (input * price.input + output * price.output) / 1e6;
    else if (isHostedModel(model)) total.unpriced.push(model.name);
  }
  return total;
}

/** Estimates are no more precise than this. */
export function roundToTwoSignificantDigits(amount: number): number {
  return Number(amount.toPrecision(2));
}

export function formatApproximateDollars(amount: number): string {
  return formatDollars(roundToTwoSignificantDigits(amount)).replace(/\.00$/, "");
}

export function describeCostEstimate({ dollars: cost, tokens, unpriced }: CostEstimate): string {
  const costText = cost > 0 ? `${formatApproximateDollars(cost)} and ` : "";
  const unpricedText = unpriced.length > 0 ? `; the price of ${unpriced.join(" and ")} is unknown` : "";
  return `roughly ${costText}${formatCount(roundToTwoSignificantDigits(tokens))} tokens${unpricedText}`;
}
