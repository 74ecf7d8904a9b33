// Resolves reviewer ids to people, and selects each person's current labels and notes.
import { group, greatest, groups, sort } from "d3-array";
import {
  type ReviewEntry,
  type ReviewLabel,
  type ReviewNote,
  type Review,
  type Reviewer,
  type ReviewerLink,
  getNextSequence,
  selectLatest,
} from "./review";

export interface Person {
  /** The smallest of `reviewerIds`. */
  id: string;
  reviewerIds: string[];
  name: string;
  /** `name`, with a suffix if another person in the review has it too. */
  displayName: string;
  /** The current label of each trajectory, by trajectory id. */
  labels: Map<string, ReviewLabel>;
  /** The current note on each message. An emptied note is included. */
  notes: ReviewNote[];
  supersededLabels: ReviewLabel[];
  supersededNotes: ReviewNote[];
}

type ReviewLog = Pick<Review, "reviewers" | "links" | "labels" | "notes">;
type IdPair = [string, string];

function listPairs<T>(items: T[]): [T, T][] {
  return items.flatMap((first, index) => items.slice(index + 1).map((second): [T, T] => [first, second]));
}

/**
 * Version 1 stored names only, so one person's entry can arrive under several reviewer ids. A shared entry id
 * identifies them, unless the two also gave different answers at one instant, as generated files do.
 */
function findSharedEntryPairs({ labels, notes }: ReviewLog): IdPair[] {
  const pairs = new Map<string, IdPair>();
  const getKey = (a: ReviewEntry, b: ReviewEntry): string => JSON.stringify([a.reviewerId, b.reviewerId].sort());
  for (const copies of group<ReviewEntry, [string]>([...labels, ...notes], ({ id }) => id).values())
    for (const [a, b] of listPairs(copies)) pairs.set(getKey(a, b), [a.reviewerId, b.reviewerId]);
  for (const simultaneous of group(labels, (label) => `${label.trajectoryId} ${label.createdAt}`).values())
    for (const [a, b] of listPairs(simultaneous)) if (a.answer !== b.answer) pairs.delete(getKey(a, b));
  return [...pairs.values()];
}

function groupReviewers(reviewers: Reviewer[], pairs: IdPair[]): Reviewer[][] {
  const components = new Map(reviewers.map((reviewer) => [reviewer.id, [reviewer]]));
  for (const [a, b] of pairs) {
    const union = [...new Set([...(components.get(a) ?? []), ...(components.get(b) ?? [])])];
    for (const { id } of union) components.set(id, union);
  }
  return [...new Set(components.values())];
}

function partitionSuperseded<T extends ReviewEntry>(entries: T[], getKey: (entry: T) => unknown[]): [T[], T[]] {
  const distinct = selectLatest(entries, (entry) => [entry.id, ...getKey(entry)]);
  const current = new Set(selectLatest(distinct, getKey));
  return [[...current], distinct.filter((entry) => !current.has(entry))];
}

function normalizeName(name: string): string {
  return name.normalize("NFKC").trim().toLowerCase();
}

/** `localReviewer` is listed even without a label, under their current name. */
export function listPeople(review: ReviewLog, localReviewer?: Reviewer): Person[] {
  const reviewers = localReviewer
    ? [localReviewer, ...review.reviewers.filter(({ id }) => id !== localReviewer.id)]
    : review.reviewers;
  const linkedPairs = review.links.flatMap((link) => (link.isSamePerson ? [link.reviewerIds] : []));
  const people = groupReviewers(reviewers, [...findSharedEntryPairs(review), ...linkedPairs]).map((members) => {
    const reviewerIds = members.map(({ id }) => id).sort();
    const isAuthor = ({ reviewerId }: ReviewEntry): boolean => reviewerIds.includes(reviewerId);
    const [labels, supersededLabels] = partitionSuperseded(review.labels.filter(isAuthor), (label) => [
      label.trajectoryId,
    ]);
    const [notes, supersededNotes] = partitionSuperseded(review.notes.filter(isAuthor), (note) => [
      note.trajectoryId,
      note.message,
    ]);
    const { name } = greatest(members, (member) => (member === localReviewer ? Infinity : member.sequence))!;
    const labelsByTrajectory = new Map(labels.map((label) => [label.trajectoryId, label]));
    return {
      id: reviewerIds[0],
      reviewerIds,
      name,
      labels: labelsByTrajectory,
      notes,
      supersededLabels,
      supersededNotes,
    };
  });
  const byName = group(people, ({ name }) => normalizeName(name));
  return people.map((person) => {
    const isAmbiguous = byName.get(normalizeName(person.name))!.length > 1;
    return { ...person, displayName: isAmbiguous ? `${person.name} #${person.id.slice(-4)}` : person.name };
  });
}

export function findPerson(people: Person[], reviewerId: string): Person | undefined {
  return people.find(({ reviewerIds }) => reviewerIds.includes(reviewerId));
}

/** Pairs of people with one name, about whom no user has said whether they are one person. */
export function findUnresolvedNameConflicts(people: Person[], links: ReviewerLink[]): [Person, Person][] {
  const isResolved = ([a, b]: [Person, Person]): boolean =>
    links.some(({ reviewerIds }) =>
      [a, b].every((person) => reviewerIds.some((id) => person.reviewerIds.includes(id))),
    );
  return groups(people, ({ name }) => normalizeName(name))
    .flatMap(([, sameNamePeople]) => listPairs(sameNamePeople))
    .filter((pair) => !isResolved(pair));
}

export function createLink(review: Pick<Review, "links">, reviewerIds: IdPair, isSamePerson: boolean): ReviewerLink {
  return { reviewerIds: sort(reviewerIds) as IdPair, isSamePerson, sequence: getNextSequence(review.links) };
}

/** The links that revoke every user's statement that joined the reviewer ids of `person`. */
export function createSeparatingLinks(review: Pick<Review, "links">, person: Person): ReviewerLink[] {
  return review.links
    .filter(({ reviewerIds, isSamePerson }) => isSamePerson && person.reviewerIds.includes(reviewerIds[0]))
    .map(({ reviewerIds }) => createLink(review, reviewerIds, false));
}

/** `review` with the current name of `reviewer`, if they took part in it. */
export function refreshReviewer<Log extends Pick<Review, "reviewers">>(review: Log, reviewer: Reviewer): Log {
  return { ...review, reviewers: review.reviewers.map((stored) => (stored.id === reviewer.id ? reviewer : stored)) };
}
