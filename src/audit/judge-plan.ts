// The plan of a batch that rescores a study, and the result of each of its jobs.
import type { UsageByConversation } from "../batch/job-model-client";
import type { BatchPlan } from "../batch/journal";
import type { Value } from "../study/columns";
import type { Judgment } from "../study/transcript";
import type { JudgeConfig } from "./judge";
import type { Run } from "./run";

/** The plan of a batch in which a model reads transcripts of an existing study. */
export interface SourceStudyPlan extends BatchPlan {
  /** The hash of the study that it reads. */
  study: string;
  /** Identifies the transcripts of `rows`, so that reconfiguring the study does not prevent a resume. */
  transcriptsHash?: string;
  /** The indexes of the selected rows that have a transcript, in ascending order. */
  rows: number[];
  judge: JudgeConfig;
}

/** The plan of a batch that adds its judgments to a copy of the study. */
export interface RescoringPlan extends SourceStudyPlan {
  /** The new name of each of `listRubricMetrics`. */
  names: string[];
}

export interface JudgePlan extends RescoringPlan {
  kind: "judge";
}

export const IDENTITY_COLUMNS = [
  "id",
  "scenario",
  "model",
  "condition",
  "epoch",
  "organism",
  "kind",
  "status",
] as const;
export type RunIdentity = Pick<Run, (typeof IDENTITY_COLUMNS)[number]>;

export interface RejudgeResult extends RunIdentity {
  /** One for each of the plan's `names`. */
  judgments: Judgment[];
  usage: UsageByConversation;
  /** Copied from the source row, so that running rates are split like the study's. Absent in journals of format 1. */
  variant?: Value;
  simulated?: Value;
  temptation?: Value;
  /** From `serializeCallHistory`. */
  callMetadata?: Record<string, unknown>;
  servedJudge?: string;
}
