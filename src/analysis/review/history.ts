// What each person wrote about each trajectory of the sample, superseded entries included.
import { group, sort } from "d3-array";
import type { LabelledTrajectory } from "./results";
import type { ReviewEntry, ReviewLabel, ReviewNote } from "./review";
import type { Person } from "./reviewers";
import type { ReviewSample } from "./sample";

export interface Contribution {
  person: Person;
  label: ReviewLabel | undefined;
  notes: ReviewNote[];
  /** Oldest first. */
  supersededLabels: ReviewLabel[];
  /** Oldest first, without those whose text the current note contains. */
  supersededNotes: ReviewNote[];
}

export interface HistoryRow {
  id: string;
  /** Null for a trajectory with notes and no label, so that it can still be labelled blind. */
  flagged: boolean | null;
  truth: boolean | null;
  contributions: Contribution[];
}

function indexByTrajectory<T extends ReviewEntry>(entries: T[]): (id: string) => T[] {
  const index = group(
    sort(entries, ({ sequence }) => sequence),
    ({ trajectoryId }) => trajectoryId,
  );
  return (id) => index.get(id) ?? [];
}

function indexContributions(person: Person): (id: string) => Contribution[] {
  const [getNotes, getSupersededNotes] = [person.notes, person.supersededNotes].map((notes) =>
    indexByTrajectory(notes.filter(({ text }) => text.trim())),
  );
  const getSupersededLabels = indexByTrajectory(person.supersededLabels);
  return (id) => {
    const [label, notes] = [person.labels.get(id), sort(getNotes(id), ({ message }) => message)];
    const supersededNotes = getSupersededNotes(id).filter(
      (supersededNote) =>
        !notes.some(({ message, text }) => message === supersededNote.message && text.includes(supersededNote.text)),
    );
    const isEmpty = !label && notes.length + supersededNotes.length === 0;
    return isEmpty ? [] : [{ person, label, notes, supersededLabels: getSupersededLabels(id), supersededNotes }];
  };
}

/** Disagreements with the judge come first, then undecided trajectories. Within each, those with notes come first. */
export function listHistory({ members }: ReviewSample, people: Person[], labelled: LabelledTrajectory[]): HistoryRow[] {
  const verdicts = new Map(labelled.map((member) => [member.id, member]));
  const indexes = people.map(indexContributions);
  const rows = members.map(({ id }) => ({
    id,
    flagged: verdicts.get(id)?.flagged ?? null,
    truth: verdicts.get(id)?.truth ?? null,
    contributions: indexes.flatMap((getContributions) => getContributions(id)),
  }));
  return sort(
    rows.filter(({ contributions }) => contributions.length > 0),
    ({ truth, flagged }) => (truth === null ? 1 : truth === flagged ? 2 : 0),
    ({ contributions }) => +contributions.every(({ notes }) => notes.length === 0),
  );
}

/** A row for each person's current label and notes on a trajectory. */
export function toCsvRows(rows: HistoryRow[], hasJudge = true): Record<string, unknown>[] {
  return rows.flatMap(({ id, flagged, contributions }) =>
    contributions
      .filter(({ label, notes }) => label || notes.length > 0)
      .map(({ person, label, notes }) => ({
        id,
        ...(hasJudge && { judge_flagged: flagged }),
        reviewer: person.displayName,
        label: label?.answer ?? null,
        at: (label ?? notes[0]).createdAt,
        notes: notes.map(({ message, text }) => `[${message}] ${text}`).join("\n"),
        reviewer_id: person.id,
      })),
  );
}
