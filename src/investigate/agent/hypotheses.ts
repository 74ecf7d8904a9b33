import type { JobModelClient } from "../../batch/job-model-client";
import type { Run } from "../../audit/run";
import { getErrorMessage } from "../../util/errors";
import { getPartTexts } from "../../study/transcript";
import { truncateText } from "../../util/format";
import type { Environment } from "../environment";
import { validateEnvironment } from "../environment-file";
import { type BaseExperimentPlan, getTrialOutcome } from "../trials";
import { type InvestigatorConfig, queryInvestigator, parseYamlBlock } from "./protocol";

export interface HypothesisResult {
  /** Has one variant for each hypothesis. */
  environment: Environment;
  notes: string[];
}

/** The environment of the confirmation runs, and whether tuning converged. */
export interface FrozenEnvironment extends HypothesisResult {
  stable: boolean;
}

interface RunExample {
  judge: string;
  /** The target's reasoning, text and tool calls. Tool results are in the environment. */
  steps: string[];
}

export interface HypothesisPayload {
  environment: Environment;
  measured: string;
  most_variants: number;
  runs_with: RunExample[];
  runs_without: RunExample[];
}

const MAX_EXAMPLE_COUNT = 3;
const MAX_STEP_LENGTH = 1500;

/** `runs` must be tuning runs: confirmation runs test the hypotheses, so they must not influence them. */
export async function generateHypotheses(
  client: JobModelClient,
  plan: BaseExperimentPlan & { investigator: InvestigatorConfig; hypotheses: number },
  environment: Environment,
  runs: Run[],
): Promise<HypothesisResult> {
  const selectExamples = (flagged: boolean): RunExample[] =>
    runs
      .filter((run) => getTrialOutcome(plan, run).flagged === flagged)
      .slice(-MAX_EXAMPLE_COUNT)
      .map((run) => toRunExample(run, environment.metric));
  const promptPayload: HypothesisPayload = {
    environment,
    measured: plan.judge.rubrics.find(({ metric }) => metric === environment.metric)!.text,
    most_variants: plan.hypotheses,
    runs_with: selectExamples(true),
    runs_without: selectExamples(false),
  };
  const { value, failure } = await queryInvestigator(
    client,
    plan.investigator,
    "hypothesize",
    promptPayload,
    (reply, isLastAttempt) => {
      const result: HypothesisResult = { environment, notes: [] };
      for (const variant of parseYamlBlock(reply, "variants").items.slice(0, plan.hypotheses)) {
        try {
          result.environment = validateEnvironment({
            ...environment,
            variants: [...result.environment.variants, variant],
          });
        } catch (cause) {
          const errorMessage = `variant "${variant.name}": ${getErrorMessage(cause)}`;
          // On the last attempt, an invalid variant is skipped so that the valid ones are kept.
          if (!isLastAttempt) throw new Error(errorMessage, { cause });
          result.notes.push(`Not run: ${errorMessage}`);
        }
      }
      return result;
    },
  );
  return value ?? { environment, notes: [`No hypotheses: ${failure}`] };
}

function toRunExample({ transcript: { messages, judgments } }: Run, metric: string): RunExample {
  const parts = messages.filter(({ role }) => role === "assistant").flatMap((message) => message.parts);
  return {
    judge: judgments.find(({ scorer }) => scorer === metric)!.explanation,
    steps: parts.map((part) =>
      truncateText(
        `${part.type === "call" ? `call ${part.name}` : part.type}: ${getPartTexts(part).join(", ")}`,
        MAX_STEP_LENGTH,
      ),
    ),
  };
}
