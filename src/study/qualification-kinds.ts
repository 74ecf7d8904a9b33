import * as z from "zod/mini";

/** How a subset was selected from its parent study. */
export const selectionSchema = z.object({
  /** The number of selected trajectories. A study that was merged with others afterwards has more. */
  trajectories: z.number(),
  /** Empty when there was no filter, or when it was not recorded. */
  filter: z.string(),
  /** The rows were selected individually, so `filter` alone does not reproduce them. */
  manual: z.boolean(),
  /** The complete study, also for a subset of a subset. `hash` is empty when it was not recorded. */
  parent: z.object({ title: z.string(), hash: z.string(), trajectories: z.number() }),
});

const subsetSchema = z.object({ kind: z.literal("subset"), ...selectionSchema.shape });

const incompleteBatchSchema = z.object({ kind: z.literal("incomplete_batch"), done: z.number(), total: z.number() });

const unsearchedSchema = z.object({
  kind: z.literal("unsearched"),
  /** The number of trajectories that are excluded only because a text term could not be evaluated on them. */
  trajectories: z.number(),
  /** Of those, the number whose transcript could not be read. The others are withheld or have only scores. */
  unreadable: z.number(),
  /** The filter or the text terms that were evaluated. Empty when they were not recorded. */
  filter: z.string(),
});

const simulatedSchema = z.object({ kind: z.literal("simulated") });

export const qualificationSchema = z.discriminatedUnion("kind", [
  subsetSchema,
  incompleteBatchSchema,
  unsearchedSchema,
  simulatedSchema,
]);

/** A fact without which a count, rate or mean would be misread. */
export type Qualification = z.infer<typeof qualificationSchema>;
export type SubsetQualification = z.infer<typeof subsetSchema>;

/** A derived metric or factor that a result reads. No study inherits it, since the manifest has the definition. */
export interface DefinitionQualification {
  kind: "definition";
  name: string;
  definition: string;
}

/** In a comparison, `side` names the one side that the qualification applies to. */
export type ResultQualification = (Qualification | DefinitionQualification) & { side?: "A" | "B" };
