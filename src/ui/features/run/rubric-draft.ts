import * as z from "zod/mini";
import { GRAM_METRICS } from "../../../importers/known-metrics";
import { getDefaultThreshold } from "../../../study/apply-config";
import { toColumnName } from "../../../util/format";
import { type PersistentDraft, useDraft } from "../../services/storage/draft.svelte";

const rubricDraftSchema = z.object({ name: z.string(), text: z.string(), threshold: z.optional(z.number()) });

export type RubricDraft = z.infer<typeof rubricDraftSchema>;

export const EMPTY_RUBRIC: RubricDraft = { name: "", text: "" };

/** Trials and the second judge's metric flag scores at or above it. */
export function getRubricThreshold({ name, threshold }: RubricDraft = EMPTY_RUBRIC): number {
  return threshold ?? GRAM_METRICS.get(toColumnName(name))?.threshold ?? getDefaultThreshold("1-10")!;
}

/** The user's own rubric, which a trial and the second judge share. Call during component initialisation. */
export function useRubricDraft(): PersistentDraft<RubricDraft> {
  return useDraft("rubric", rubricDraftSchema);
}

/** The ids of the trajectories that a trial has shown. They stay used after its batch is removed. */
export function useUsedIdsDraft(): PersistentDraft<string[]> {
  return useDraft("rubric-used-ids", z.array(z.string()));
}
