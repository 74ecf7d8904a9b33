// Migrates version 1 of the review format, which identified a reviewer by name and kept only the latest entries.
import { groups, max, rollup } from "d3-array";
import * as z from "zod/mini";
import { computeShortId } from "../../util/hash";
import { validateSchema } from "../../util/validate";
import { LABEL_ANSWERS, type ReviewEntry, MAX_STRATUM_SIZE, type Review, mergeReview } from "./review";

const timestampSchema = z.iso.datetime({ offset: true });
const stratumSizeSchema = z.int().check(z.gte(0), z.lte(MAX_STRATUM_SIZE));

/** The fields that version 2 retains. */
export const V1_FIELDS = {
  scope: { metric: z.string(), threshold: z.number(), q: z.string(), allStatuses: z.boolean() },
  draws: z
    .array(z.object({ seed: z.string(), flagged: stratumSizeSchema, unflagged: stratumSizeSchema }))
    .check(z.minLength(1)),
  label: { trajectory: z.string(), reviewer: z.string(), at: timestampSchema, answer: z.enum(LABEL_ANSWERS) },
  note: { trajectory: z.string(), reviewer: z.string(), at: timestampSchema, message: z.int(), text: z.string() },
};

const reviewV1Schema = z.object({
  id: z.string(),
  scope: z.object(V1_FIELDS.scope),
  anchors: z.array(z.string()),
  draws: V1_FIELDS.draws,
  labels: z.array(z.object(V1_FIELDS.label)),
  notes: z.array(z.object(V1_FIELDS.note)),
});

/**
 * Deterministic, so that migrating the same entries twice adds nothing. `owner` is the local reviewer, when `data`
 * is a record of their own browser's database.
 */
export function migrateReviewV1(data: unknown, fileName: string, owner?: { id: string; name: string }): Review {
  const { id, scope, anchors: initialSampleIds, draws, labels, notes } = validateSchema(reviewV1Schema, data, fileName);
  const timestampCounts = rollup(
    [...labels, ...notes],
    (entries) => entries.length,
    ({ at }) => at,
  );
  // A millisecond timestamp identifies an entry across renames, unless a program gave it to several entries.
  const getEntryId = ({ trajectory, reviewer, at, ...content }: (typeof labels | typeof notes)[number]): string =>
    computeShortId(trajectory, at, Object.values(content), timestampCounts.get(at) === 1 ? null : reviewer);

  // Two people can have one name, so the id also depends on what this one wrote.
  const reviewers = groups([...labels, ...notes], ({ reviewer }) => reviewer).map(([name, entries]) => ({
    id: name === owner?.name ? owner.id : computeShortId(name, getEntryId(entries[0])),
    name,
    sequence: max(entries, ({ at }) => Math.max(0, Date.parse(at)))!,
  }));
  const reviewerIds = new Map(reviewers.map(({ name, id }) => [name, id]));
  const toEntry = (entry: (typeof labels | typeof notes)[number]): ReviewEntry => ({
    id: getEntryId(entry),
    trajectoryId: entry.trajectory,
    reviewerId: reviewerIds.get(entry.reviewer)!,
    createdAt: entry.at,
    sequence: Math.max(0, Date.parse(entry.at)),
  });
  return mergeReview(
    { id, scope, initialSampleIds, draws, reviewers, links: [], labels: [], notes: [] },
    {
      labels: labels.map((label) => ({ ...toEntry(label), answer: label.answer })),
      notes: notes.map((note) => ({ ...toEntry(note), message: note.message, text: note.text })),
    },
  );
}
