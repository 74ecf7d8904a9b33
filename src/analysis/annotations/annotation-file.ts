// The serialised form of tags and notes, for exported files, saved HTML files and IndexedDB records.
import * as z from "zod/mini";
import { assertSupportedVersion } from "../../util/format-version";
import { validateSchema } from "../../util/validate";
import type { ReviewEntry } from "../review/review";
import { fromLinkRecord, linkSchema, reviewerSchema, toLinkRecord } from "../review/review-file";
import { type AnnotationLog, WHOLE_TRAJECTORY, isValidTagName } from "./annotations";

export const ANNOTATION_FORMAT = "gramscope-tags";
const ANNOTATION_FORMAT_VERSION = 1;

const entrySchema = z.object({
  id: z.string(),
  trajectory: z.string(),
  /** Null for the whole trajectory. */
  message: z.nullable(z.int().check(z.gte(1))),
  reviewer_id: z.string(),
  at: z.string(),
  sequence: reviewerSchema.shape.sequence,
});
const tagNameSchema = z.string().check(z.refine(isValidTagName, "expected a lower-case tag of 1 to 60 characters"));

const annotationRecordSchema = z.object({
  format: z.literal(ANNOTATION_FORMAT),
  version: z.literal(ANNOTATION_FORMAT_VERSION),
  reviewers: z.array(reviewerSchema),
  links: z.array(linkSchema),
  tags: z.array(z.extend(entrySchema, { tag: tagNameSchema, removed: z.boolean() })),
  notes: z.array(z.extend(entrySchema, { text: z.string() })),
});

type EntryRecord = z.infer<typeof entrySchema>;
type Entry = ReviewEntry & { message: number };

export function toAnnotationRecord(log: AnnotationLog): z.infer<typeof annotationRecordSchema> {
  const toEntryRecord = (entry: Entry): EntryRecord => ({
    id: entry.id,
    trajectory: entry.trajectoryId,
    message: entry.message === WHOLE_TRAJECTORY ? null : entry.message,
    reviewer_id: entry.reviewerId,
    at: entry.createdAt,
    sequence: entry.sequence,
  });
  return {
    format: ANNOTATION_FORMAT,
    version: ANNOTATION_FORMAT_VERSION,
    reviewers: log.reviewers.map(({ id, name, sequence }) => ({ id, name, sequence })),
    links: log.links.map(toLinkRecord),
    tags: log.tags.map((tag) => ({ ...toEntryRecord(tag), tag: tag.name, removed: tag.isRemoved })),
    notes: log.notes.map((note) => ({ ...toEntryRecord(note), text: note.text })),
  };
}

/** `source` names the record in errors. */
export function fromAnnotationRecord(data: unknown, source: string): AnnotationLog {
  const { format, version } = (data ?? {}) as { format?: unknown; version?: unknown };
  if (format === "gramscope-review") throw new Error(`${source} holds the labels of a review; import it under Review`);
  if (format !== ANNOTATION_FORMAT) throw new Error(`${source} is not a Gramscope file of tags and notes`);
  assertSupportedVersion(source, version, ANNOTATION_FORMAT_VERSION);
  const record = validateSchema(annotationRecordSchema, data, source);
  const reviewerIds = new Set(record.reviewers.map(({ id }) => id));
  const toEntry = ({ id, trajectory, message, reviewer_id: reviewerId, at, sequence }: EntryRecord): Entry => {
    if (!reviewerIds.has(reviewerId))
      throw new Error(`${source}: the reviewer_id "${reviewerId}" of entry "${id}" is not in "reviewers"`);
    return { id, trajectoryId: trajectory, message: message ?? WHOLE_TRAJECTORY, reviewerId, createdAt: at, sequence };
  };
  return {
    reviewers: record.reviewers,
    links: record.links.map(fromLinkRecord),
    tags: record.tags.map((tag) => ({ ...toEntry(tag), name: tag.tag, isRemoved: tag.removed })),
    notes: record.notes.map((note) => ({ ...toEntry(note), text: note.text })),
  };
}

export function parseAnnotationFile(text: string, fileName: string): AnnotationLog {
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (cause) {
    throw new Error(`${fileName} is not valid JSON; choose a file made by "Export tags and notes"`, { cause });
  }
  return fromAnnotationRecord(data, fileName);
}
