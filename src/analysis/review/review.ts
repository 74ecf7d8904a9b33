// A blind review as an append-only log. Entries reference trajectories by id, so they stay valid across study versions.
import { greatest, max, rollups } from "d3-array";
import { stringifyWithSortedKeys } from "../../util/json";
import { createRandomId } from "../../util/random-id";

export const MAX_STRATUM_SIZE = 1000;
export const LABEL_ANSWERS = ["yes", "no", "unsure"] as const;
export type LabelAnswer = (typeof LABEL_ANSWERS)[number];

/** The population of a review that was made in a saved set. */
export interface ReviewSubset {
  /** Sorted. */
  trajectoryIds: string[];
  /** The filter that selected the set. Null if it is unknown, or if the rows were selected individually. */
  filter: string | null;
}

/** The metric and population under review. It is fixed at the start, since the threshold defines the strata. */
export interface ReviewScope {
  /** Empty if there is a `question`. */
  metric: string;
  /** 0 if there is a `category` or a `question`. */
  threshold: number;
  /** For a category metric, the value that counts as flagged. */
  category?: string;
  /** The reviewer's own question, in a review with no judge. No run counts as flagged. */
  question?: string;
  q: string;
  allStatuses: boolean;
  subset?: ReviewSubset;
}

export interface SampleSpec {
  seed: string;
  flagged: number;
  unflagged: number;
}

export interface Sequenced {
  /** A hybrid logical clock: see `getNextSequence`. */
  sequence: number;
}

export interface ReviewEntry extends Sequenced {
  id: string;
  trajectoryId: string;
  reviewerId: string;
  /** ISO 8601, by the reviewer's clock. For display only. */
  createdAt: string;
}

export interface ReviewLabel extends ReviewEntry {
  answer: LabelAnswer;
}

/** The keystrokes of one editing session revise one entry. A later session appends another. */
export interface ReviewNote extends ReviewEntry {
  message: number;
  text: string;
}

/** A browser profile. Only the id identifies it. */
export interface Reviewer extends Sequenced {
  id: string;
  name: string;
}

/** A user's statement that two reviewer ids are, or are not, one person. */
export interface ReviewerLink extends Sequenced {
  /** Sorted. */
  reviewerIds: [string, string];
  isSamePerson: boolean;
}

export interface Review {
  id: string;
  scope: ReviewScope;
  /** A review belongs to any study that has one of these. */
  initialSampleIds: string[];
  draws: SampleSpec[];
  reviewers: Reviewer[];
  links: ReviewerLink[];
  labels: ReviewLabel[];
  notes: ReviewNote[];
}

export type ReviewAdditions = Partial<Omit<Review, "id" | "scope">>;

export function createReview(scope: ReviewScope, sampleSpec: SampleSpec, initialSampleIds: string[]): Review {
  return {
    id: sampleSpec.seed,
    scope,
    initialSampleIds,
    draws: [sampleSpec],
    reviewers: [],
    links: [],
    labels: [],
    notes: [],
  };
}

/** The current time, or more than every one of `predecessors`, so that a slow clock cannot reorder two entries. */
export function getNextSequence(predecessors: Sequenced[], now = Date.now()): number {
  return Math.max(now, (max(predecessors, ({ sequence }) => sequence) ?? 0) + 1);
}

/** The fields of a new entry that supersedes those of `predecessors` on the same trajectory. */
export function createEntry(
  predecessors: ReviewEntry[],
  trajectoryId: string,
  reviewerId: string,
  now = Date.now(),
): ReviewEntry {
  const sequence = getNextSequence(
    predecessors.filter((entry) => entry.trajectoryId === trajectoryId),
    now,
  );
  return { id: createRandomId(), trajectoryId, reviewerId, createdAt: new Date(now).toISOString(), sequence };
}

export function isSameScope(a: ReviewScope, b: ReviewScope): boolean {
  return (
    a.metric === b.metric &&
    a.threshold === b.threshold &&
    a.category === b.category &&
    a.question === b.question &&
    a.q === b.q &&
    a.allStatuses === b.allStatuses &&
    a.subset?.trajectoryIds.join() === b.subset?.trajectoryIds.join()
  );
}

export function belongsToStudy({ initialSampleIds, labels }: Review, studyIds: ReadonlySet<string>): boolean {
  return initialSampleIds.some((id) => studyIds.has(id)) || labels.some((label) => studyIds.has(label.trajectoryId));
}

/** The item with the highest sequence for each key. Content breaks a tie, so the order of merges has no effect. */
export function selectLatest<T extends Sequenced>(items: T[], getKey: (item: T) => unknown[]): T[] {
  const compare = (a: T, b: T): number =>
    a === b ? 0 : a.sequence - b.sequence || (stringifyWithSortedKeys(a) > stringifyWithSortedKeys(b) ? 1 : -1);
  return rollups(
    items,
    (versions) => greatest(versions, compare)!,
    (item) => JSON.stringify(getKey(item)),
  ).map(([, item]) => item);
}

/** A set union: idempotent, independent of order, and it removes no label or note. */
export function mergeReview(review: Review, additions: ReviewAdditions): Review {
  const { initialSampleIds = [], draws = [], reviewers = [], links = [], labels = [], notes = [] } = additions;
  const getLargestSampleSpec = (sameSeed: SampleSpec[]): SampleSpec => ({
    seed: sameSeed[0].seed,
    flagged: max(sameSeed, (sampleSpec) => sampleSpec.flagged)!,
    unflagged: max(sameSeed, (sampleSpec) => sampleSpec.unflagged)!,
  });
  return {
    id: review.id,
    scope: review.scope,
    initialSampleIds: [...new Set([...review.initialSampleIds, ...initialSampleIds])],
    draws: rollups([...review.draws, ...draws], getLargestSampleSpec, ({ seed }) => seed).map(
      ([, sampleSpec]) => sampleSpec,
    ),
    reviewers: selectLatest([...review.reviewers, ...reviewers], ({ id }) => [id]),
    links: selectLatest([...review.links, ...links], ({ reviewerIds }) => reviewerIds),
    labels: selectLatest([...review.labels, ...labels], (label) => [
      label.id,
      label.reviewerId,
      label.trajectoryId,
      label.answer,
    ]),
    notes: selectLatest([...review.notes, ...notes], (note) => [
      note.id,
      note.reviewerId,
      note.trajectoryId,
      note.message,
    ]),
  };
}

export function mergeReviewsById(reviews: Review[]): Review[] {
  return rollups(
    reviews,
    (versions) => versions.reduce(mergeReview),
    ({ id }) => id,
  ).map(([, review]) => review);
}

/** The review in `stored` that has the scope of `incoming`, and either its id or trajectories of the same study. */
export function findMatchingReview(
  stored: Review[],
  incoming: Review,
  studyIds: ReadonlySet<string>,
): Review | undefined {
  const sameScope = stored.filter(({ scope }) => isSameScope(scope, incoming.scope));
  return sameScope.find(({ id }) => id === incoming.id) ?? sameScope.find((review) => belongsToStudy(review, studyIds));
}

/** `incoming` merged into its counterpart in `stored`. Without one, it is returned under an id that is not in use. */
export function joinReview(stored: Review[], incoming: Review, studyIds: ReadonlySet<string>): Review {
  const matchingReview = findMatchingReview(stored, incoming, studyIds);
  if (matchingReview) return mergeReview(matchingReview, incoming);
  return stored.some(({ id }) => id === incoming.id) ? { ...incoming, id: createRandomId() } : incoming;
}

/** For a file that others read. A cleared note stays as an empty one, so that a merge cannot restore its text. */
export function omitEarlierNotes<Log extends { notes: ReviewNote[] }>(log: Log): Log {
  return { ...log, notes: selectLatest(log.notes, (note) => [note.reviewerId, note.trajectoryId, note.message]) };
}
