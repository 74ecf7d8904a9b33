// Tags and notes as an append-only log. Like labels, entries belong to a reviewer and reference trajectories by id.
import { group, min, sort } from "d3-array";
import { ANY_TAG, type TagIndex, normalizeTagName } from "../../query/filter/tag-terms";
import { truncateText } from "../../util/format";
import {
  type ReviewEntry,
  type ReviewNote,
  type Reviewer,
  type ReviewerLink,
  createEntry,
  selectLatest,
} from "../review/review";
import { type Person, listPeople } from "../review/reviewers";

const MAX_TAG_LENGTH = 60;
/** The `message` of a tag or note on a whole trajectory. Messages are numbered from 1. */
export const WHOLE_TRAJECTORY = 0;

export interface AnnotationTarget {
  trajectoryId: string;
  message: number;
}

export interface TagEntry extends ReviewEntry {
  message: number;
  name: string;
  isRemoved: boolean;
}

export interface AnnotationLog {
  reviewers: Reviewer[];
  links: ReviewerLink[];
  tags: TagEntry[];
  notes: ReviewNote[];
}

export interface Annotator extends Person {
  /** The tags that the person has added and not removed. */
  tags: TagEntry[];
}

export const EMPTY_LOG: AnnotationLog = { reviewers: [], links: [], tags: [], notes: [] };

export function isValidTagName(name: string): boolean {
  return name !== "" && name !== ANY_TAG && name.length <= MAX_TAG_LENGTH && name === normalizeTagName(name);
}

/** The distinct tags in `text`, which commas separate. */
export function parseTagNames(text: string): string[] {
  const names = [...new Set(text.normalize("NFKC").split(",").map(normalizeTagName))].filter(Boolean);
  const invalidName = names.find((name) => !isValidTagName(name));
  if (invalidName === undefined) return names;
  throw new Error(
    `"${truncateText(invalidName, 30)}" cannot be a tag: a tag has at most ${MAX_TAG_LENGTH} characters, and is not "${ANY_TAG}"`,
  );
}

export function createTagEntry(
  log: AnnotationLog,
  reviewerId: string,
  { trajectoryId, message }: AnnotationTarget,
  name: string,
  isRemoved = false,
): TagEntry {
  return { ...createEntry(log.tags, trajectoryId, reviewerId), message, name, isRemoved };
}

/** A set union: idempotent, independent of order, and it removes no entry. */
export function mergeLogs(logs: Partial<AnnotationLog>[]): AnnotationLog {
  const getEntryKey = (entry: TagEntry | ReviewNote): unknown[] => [
    entry.id,
    entry.reviewerId,
    entry.trajectoryId,
    entry.message,
  ];
  return {
    reviewers: selectLatest(
      logs.flatMap((log) => log.reviewers ?? []),
      ({ id }) => [id],
    ),
    links: selectLatest(
      logs.flatMap((log) => log.links ?? []),
      ({ reviewerIds }) => reviewerIds,
    ),
    tags: selectLatest(
      logs.flatMap((log) => log.tags ?? []),
      getEntryKey,
    ),
    notes: selectLatest(
      logs.flatMap((log) => log.notes ?? []),
      getEntryKey,
    ),
  };
}

/** The entries on the trajectories in `ids`, with no reviewer who is unrelated to them. */
export function restrictLog(log: AnnotationLog, ids: readonly string[]): AnnotationLog {
  const annotatedIds = new Set([...log.tags, ...log.notes].map(({ trajectoryId }) => trajectoryId));
  const retainedIds = new Set(ids.filter((id) => annotatedIds.has(id)));
  const isRetained = ({ trajectoryId }: ReviewEntry): boolean => retainedIds.has(trajectoryId);
  const [tags, notes] = [log.tags.filter(isRetained), log.notes.filter(isRetained)];
  const authorIds = new Set([...tags, ...notes].map(({ reviewerId }) => reviewerId));
  const relatedIds = new Set(
    listPeople({ ...log, labels: [], notes: [] }).flatMap(({ reviewerIds }) =>
      reviewerIds.some((id) => authorIds.has(id)) ? reviewerIds : [],
    ),
  );
  return {
    reviewers: log.reviewers.filter(({ id }) => relatedIds.has(id)),
    links: log.links.filter(({ reviewerIds }) => reviewerIds.some((id) => relatedIds.has(id))),
    tags,
    notes,
  };
}

/** Each person's current tags and notes. One person's removal of a tag leaves another's in place. */
export function listAnnotators(log: AnnotationLog, localReviewer?: Reviewer): Annotator[] {
  return listPeople({ ...log, labels: [] }, localReviewer).map((person) => ({
    ...person,
    tags: selectLatest(
      log.tags.filter(({ reviewerId }) => person.reviewerIds.includes(reviewerId)),
      ({ trajectoryId, message, name }) => [trajectoryId, message, name],
    ).filter(({ isRemoved }) => !isRemoved),
  }));
}

/** A trajectory has a tag if anyone put it on the trajectory or on one of its messages. In order of first use. */
export function buildTagIndex(log: AnnotationLog, annotators: Annotator[]): TagIndex {
  const entriesByName = group(log.tags, ({ name }) => name);
  const currentTags = group(
    annotators.flatMap(({ tags }) => tags),
    ({ name }) => name,
  );
  return new Map(
    sort(
      currentTags,
      ([name]) => min(entriesByName.get(name)!, ({ sequence }) => sequence),
      ([name]) => name,
    ).map(([name, entries]) => [name, [...new Set(entries.map(({ trajectoryId }) => trajectoryId))].sort()]),
  );
}

/** One person's current tags and note on one trajectory or message. */
export interface Annotation extends AnnotationTarget {
  person: Annotator;
  tagNames: string[];
  note?: ReviewNote;
  /** Oldest first, without those whose text the current note contains. */
  supersededNotes: ReviewNote[];
}

/** By trajectory id, most recently annotated first. */
export function groupAnnotations(annotators: Annotator[]): Map<string, Annotation[]> {
  const annotations = annotators.flatMap((person) => {
    const currentNotes = new Set(person.notes);
    const entries = sort([...person.tags, ...person.notes, ...person.supersededNotes], ({ sequence }) => sequence);
    return [...group(entries, ({ trajectoryId, message }) => `${message} ${trajectoryId}`).values()].map((items) => {
      const { trajectoryId, message, sequence } = items.at(-1)!;
      const notes = items.filter((entry) => "text" in entry);
      const note = notes.find((entry) => currentNotes.has(entry));
      const annotation: Annotation = {
        trajectoryId,
        message,
        person,
        tagNames: items.flatMap((entry) => ("name" in entry ? entry.name : [])),
        note,
        supersededNotes: notes.filter(({ text }) => !note?.text.includes(text.trim())),
      };
      return { annotation, sequence };
    });
  });
  return Map.groupBy(
    sort(annotations, ({ sequence }) => -sequence).map(({ annotation }) => annotation),
    ({ trajectoryId }) => trajectoryId,
  );
}

export function hasContent({ tagNames, note }: Annotation): boolean {
  return tagNames.length > 0 || Boolean(note?.text.trim());
}

export function toAnnotationCsvRows(annotations: Annotation[]): Record<string, unknown>[] {
  return annotations.filter(hasContent).map(({ trajectoryId, message, person, tagNames, note }) => ({
    id: trajectoryId,
    message: message === WHOLE_TRAJECTORY ? null : message,
    reviewer: person.displayName,
    tags: tagNames.join(", "),
    note: note?.text ?? "",
    reviewer_id: person.id,
  }));
}
