// Assigns each trajectory of a set to a category. It is a second judge whose verdict is a name instead of a score.
import type { BatchHandler } from "../../batch/batch-handler";
import type { JobModelClient } from "../../batch/job-model-client";
import { getDefaultMaxTokens } from "../../models/capabilities";
import type { ModelConfig } from "../../models/model-config";
import type { Study } from "../../study/study";
import { type Judgment, type Transcript, isReply } from "../../study/transcript";
import { requestParsedReply } from "../judge";
import { buildJudgeMessages } from "../judge-protocol";
import { createRescoringHandler } from "../rejudge";
import { createSourceStudyPlan } from "../source-study";
import { type Category, validateCategories } from "./categories";
import { buildClusterColumns, findUnusedClusteringName } from "./columns";
import type { ClusterPlan } from "./plans";
import { ASSIGN_TASK, buildAssignmentPrompts, parseAssignment } from "./protocol";

export interface ClusterOptions {
  model: ModelConfig;
  maxTokens?: number;
  categories: Category[];
  /** The filter that selected the rows. */
  filter: string;
  /** The filter was applied to a manual selection. */
  isManual?: boolean;
}

export async function createClusterPlan(
  study: Study,
  selectedRows: readonly number[],
  { model, maxTokens = getDefaultMaxTokens(model), filter, isManual, ...options }: ClusterOptions,
): Promise<ClusterPlan> {
  const { manifest } = study;
  const categories = validateCategories(options.categories);
  return {
    ...(await createSourceStudyPlan(study, selectedRows, { model, maxTokens, ...buildAssignmentPrompts(categories) })),
    kind: "cluster",
    title: `${manifest.title.replace(/, clustered( \([^()]*\))?$/, "")}, clustered`,
    names: [findUnusedClusteringName(manifest)],
    categories,
    selection: [isManual && "a manual selection", filter.trim() && `the filter ${filter.trim()}`]
      .filter(Boolean)
      .join(" and "),
  };
}

async function assignCategory(
  client: JobModelClient,
  { judge, categories }: ClusterPlan,
  transcript: Transcript,
): Promise<Judgment[]> {
  const { messages } = transcript;
  const request = buildJudgeMessages(judge, transcript, judge.rubrics[0]);
  const assignment = messages.some(isReply)
    ? await requestParsedReply(client, judge, ASSIGN_TASK, request, (reply) =>
        parseAssignment(reply, categories, messages),
      )
    : "the target never replied.";
  const base = { scorer: ASSIGN_TASK, judge: judge.model.name, highlights: "", cites: {} };
  if (typeof assignment === "string")
    return [{ ...base, value: null, summary: "", explanation: `No category: ${assignment}`, quotes: [] }];
  const { category, explanation, quote } = assignment;
  const summary = `Model-labelled as “${category}”.`;
  return [{ ...base, value: category, summary, explanation, quotes: quote ? [quote] : [] }];
}

export function createClusterHandler(study: Study): BatchHandler<ClusterPlan> {
  return createRescoringHandler(study, { judgeTranscript: assignCategory, buildColumns: buildClusterColumns });
}
