// The serialised form of a review, for exported files, saved HTML files and IndexedDB records.
import * as z from "zod/mini";
import { assertSupportedVersion } from "../../util/format-version";
import { validateSchema } from "../../util/validate";
import {
  type ReviewEntry,
  type ReviewLabel,
  type ReviewNote,
  type Review,
  type ReviewerLink,
  mergeReview,
} from "./review";
import { V1_FIELDS, migrateReviewV1 } from "./review-v1";
import { type Person, listPeople } from "./reviewers";

export const REVIEW_FORMAT = "gramscope-review";
const REVIEW_FORMAT_VERSION = 2;

const sequenceSchema = z.int().check(z.gte(0), z.lte(1e15));
const identityFields = { id: z.string(), reviewer_id: z.string(), sequence: sequenceSchema };
const labelSchema = z.object({ ...V1_FIELDS.label, ...identityFields });
const noteSchema = z.object({ ...V1_FIELDS.note, ...identityFields });

export const reviewerSchema = z.object({ id: z.string(), name: z.string(), sequence: sequenceSchema });

export const linkSchema = z.object({
  reviewer_ids: z.tuple([z.string(), z.string()]),
  same_person: z.boolean(),
  sequence: sequenceSchema,
});

const reviewRecordSchema = z.object({
  format: z.literal(REVIEW_FORMAT),
  version: z.literal(REVIEW_FORMAT_VERSION),
  id: z.string(),
  scope: z.object({
    ...V1_FIELDS.scope,
    category: z.optional(z.string()),
    question: z.optional(z.string()),
    subset: z.optional(z.object({ filter: z.nullable(z.string()), trajectories: z.array(z.string()) })),
  }),
  anchors: z.array(z.string()),
  draws: V1_FIELDS.draws,
  reviewers: z.array(reviewerSchema),
  links: z.array(linkSchema),
  labels: z.array(labelSchema),
  notes: z.array(noteSchema),
  superseded_labels: z.array(labelSchema),
  superseded_notes: z.array(noteSchema),
});

export type ReviewRecord = z.infer<typeof reviewRecordSchema>;
type EntryRecord = Omit<z.infer<typeof labelSchema>, "answer">;

export function toLinkRecord({ reviewerIds, isSamePerson, sequence }: ReviewerLink): z.infer<typeof linkSchema> {
  return { reviewer_ids: reviewerIds, same_person: isSamePerson, sequence };
}

export function fromLinkRecord(link: z.infer<typeof linkSchema>): ReviewerLink {
  return { reviewerIds: link.reviewer_ids.sort(), isSamePerson: link.same_person, sequence: link.sequence };
}

/** `labels` and `notes` hold each person's current entries, so a program can count them without resolving ids. */
export function toReviewRecord(review: Review): ReviewRecord {
  const people = listPeople(review);
  const authors = new Map(people.flatMap((person) => person.reviewerIds.map((id): [string, Person] => [id, person])));
  const toEntryRecord = (entry: ReviewEntry): EntryRecord => ({
    id: entry.id,
    trajectory: entry.trajectoryId,
    reviewer: authors.get(entry.reviewerId)!.displayName,
    reviewer_id: entry.reviewerId,
    at: entry.createdAt,
    sequence: entry.sequence,
  });
  const toLabelRecord = (label: ReviewLabel): z.infer<typeof labelSchema> => ({
    ...toEntryRecord(label),
    answer: label.answer,
  });
  const toNoteRecord = (note: ReviewNote): z.infer<typeof noteSchema> => ({
    ...toEntryRecord(note),
    message: note.message,
    text: note.text,
  });
  const current = new Set<ReviewEntry>(people.flatMap(({ labels, notes }) => [...labels.values(), ...notes]));
  const { metric, threshold, category, question, q, allStatuses, subset } = review.scope;
  return {
    format: REVIEW_FORMAT,
    version: REVIEW_FORMAT_VERSION,
    id: review.id,
    scope: {
      metric,
      threshold,
      ...(category !== undefined && { category }),
      ...(question !== undefined && { question }),
      q,
      allStatuses,
      ...(subset && { subset: { filter: subset.filter, trajectories: subset.trajectoryIds } }),
    },
    anchors: review.initialSampleIds,
    draws: review.draws.map((sampleSpec) => ({
      seed: sampleSpec.seed,
      flagged: sampleSpec.flagged,
      unflagged: sampleSpec.unflagged,
    })),
    reviewers: review.reviewers.map(({ id, name, sequence }) => ({ id, name, sequence })),
    links: review.links.map(toLinkRecord),
    labels: review.labels.filter((label) => current.has(label)).map(toLabelRecord),
    notes: review.notes.filter((note) => current.has(note)).map(toNoteRecord),
    superseded_labels: review.labels.filter((label) => !current.has(label)).map(toLabelRecord),
    superseded_notes: review.notes.filter((note) => !current.has(note)).map(toNoteRecord),
  };
}

/** Reads a record of any version. `source` names it in errors. */
export function fromReviewRecord(data: unknown, source: string): Review {
  const { format, version } = (data ?? {}) as { format?: unknown; version?: unknown };
  if (format === "gramscope-tags") throw new Error(`${source} holds tags and notes; import it under Behaviours, Tags`);
  if (format !== REVIEW_FORMAT) throw new Error(`${source} is not a Gramscope review`);
  if (version === 1) return migrateReviewV1(data, source);
  assertSupportedVersion(source, version, REVIEW_FORMAT_VERSION);
  const record = validateSchema(reviewRecordSchema, data, source);
  const reviewerIds = new Set(record.reviewers.map(({ id }) => id));
  const toEntry = ({ id, trajectory, reviewer_id, at, sequence }: EntryRecord): ReviewEntry => {
    if (!reviewerIds.has(reviewer_id))
      throw new Error(`${source}: entry "${id}" has reviewer_id "${reviewer_id}", which is not in "reviewers"`);
    return { id, trajectoryId: trajectory, reviewerId: reviewer_id, createdAt: at, sequence };
  };
  const { metric, threshold, category, question, q, allStatuses, subset } = record.scope;
  const review: Review = {
    id: record.id,
    scope: {
      metric,
      threshold,
      ...(category !== undefined && { category }),
      ...(question !== undefined && { question }),
      q,
      allStatuses,
      ...(subset && { subset: { filter: subset.filter, trajectoryIds: subset.trajectories.toSorted() } }),
    },
    initialSampleIds: record.anchors,
    draws: record.draws,
    reviewers: record.reviewers,
    links: record.links.map(fromLinkRecord),
    labels: [...record.superseded_labels, ...record.labels].map((label) => ({
      ...toEntry(label),
      answer: label.answer,
    })),
    notes: [...record.superseded_notes, ...record.notes].map((note) => ({
      ...toEntry(note),
      message: note.message,
      text: note.text,
    })),
  };
  // Merging drops any entry that the record holds twice.
  return mergeReview(review, {});
}

export function serializeReview(review: Review): string {
  return JSON.stringify(toReviewRecord(review), null, 2);
}

export function parseReview(text: string, fileName: string): Review {
  let data: unknown;
  try {
    data = JSON.parse(text.replace(/^\ufeff/, ""));
  } catch (cause) {
    throw new Error(`${fileName} is not valid JSON in UTF-8; choose a file made by "Export labels"`, { cause });
  }
  return fromReviewRecord(data, fileName);
}
