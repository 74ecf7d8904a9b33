import { type CostEstimate, describeCostEstimate } from "../../../audit/cost-estimate";
import { type OutputOptions, printResult, printWarning } from "../../node/output";

export interface EstimateFlags extends OutputOptions {
  estimate?: boolean;
}

interface BatchEstimate {
  /** Precedes the cost, for example "12 audits". */
  label: string;
  runCount: number;
  cost: CostEstimate;
  /** Prints the estimate before a batch that costs nothing too. */
  printsWhenFree?: boolean;
}

/** With `--estimate`, prints the estimate as the command's result. Otherwise prints it on standard error. */
export function printEstimate(flags: EstimateFlags, { label, runCount, cost, printsWhenFree }: BatchEstimate): void {
  const { dollars, tokens, unpriced } = cost;
  const text = `${label}: ${describeCostEstimate(cost)}.`;
  if (flags.estimate) printResult(flags, { runs: runCount, dollars, tokens, unpriced }, () => [text]);
  else if (printsWhenFree || dollars > 0 || unpriced.length > 0) printWarning(text);
}
