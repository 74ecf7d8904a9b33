import * as z from "zod/mini";
import { categorySchema } from "../../../audit/clusters/categories";
import { type PersistentDraft, useDraft } from "../../services/storage/draft.svelte";

const clusterDraftSchema = z.object({
  question: z.optional(z.string()),
  /** Absent until a model has proposed them or the user has started a list. */
  categories: z.optional(z.array(categorySchema)),
  /** Where the categories came from, as a sentence. */
  origin: z.optional(z.string()),
});

export type ClusterDraft = z.infer<typeof clusterDraftSchema>;

/** Call during component initialisation. */
export function useClusterDraft(): PersistentDraft<ClusterDraft> {
  return useDraft("clusters", clusterDraftSchema);
}
