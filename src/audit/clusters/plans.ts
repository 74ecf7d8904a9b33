// The plans of the two batches of a clustering, and their stored forms.
import {
  createArrayCodec,
  createEnumCodec,
  createObjectCodec,
  numberCodec,
  stringArrayCodec,
  stringCodec,
} from "../../batch/codec";
import type { RescoringPlan, SourceStudyPlan } from "../judge-plan";
import { SOURCE_STUDY_PLAN_FIELDS } from "../plan-codecs";
import type { Category } from "./categories";

/** `rows` is the sample. */
export interface ProposalPlan extends SourceStudyPlan {
  kind: "cluster-proposal";
  /** The number of transcripts that the sample was drawn from. */
  setSize: number;
}

/** `names` holds the name of the category metric. */
export interface ClusterPlan extends RescoringPlan {
  kind: "cluster";
  categories: Category[];
  /** How `rows` was selected, for captions. Empty for the whole study. */
  selection: string;
}

export const categoriesCodec = createArrayCodec(
  createObjectCodec<Category>({ name: ["name", stringCodec], description: ["description", stringCodec] }),
);

export const proposalPlanCodec = createObjectCodec<ProposalPlan>({
  ...SOURCE_STUDY_PLAN_FIELDS,
  kind: ["kind", createEnumCodec("cluster-proposal")],
  setSize: ["setSize", numberCodec],
});

export const clusterPlanCodec = createObjectCodec<ClusterPlan>({
  ...SOURCE_STUDY_PLAN_FIELDS,
  kind: ["kind", createEnumCodec("cluster")],
  names: ["names", stringArrayCodec],
  categories: ["categories", categoriesCodec],
  selection: ["selection", stringCodec],
});
