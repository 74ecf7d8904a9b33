// Compares the revisions of a rubric with a review's labels.
import { range, rollup, sum } from "d3-array";
import { combinationln } from "jstat";
import { type Interval, Z_95, computeWilsonInterval } from "../../stats/interval";
import type { Review } from "./review";
import { listPeople } from "./reviewers";

/** The reviewers' majority answer, by trajectory id. Undecided trajectories are omitted. */
export function getDecidedLabels(review: Review): Map<string, boolean> {
  const labels = listPeople(review).flatMap((person) => [...person.labels.values()]);
  const countVotes = (answer: string, votes: typeof labels): number =>
    votes.filter((vote) => vote.answer === answer).length;
  const margins = rollup(
    labels,
    (votes) => countVotes("yes", votes) - countVotes("no", votes),
    ({ trajectoryId }) => trajectoryId,
  );
  return new Map([...margins].flatMap(([id, margin]) => (margin === 0 ? [] : [[id, margin > 0]])));
}

/** One revision's verdicts by trajectory id. A trajectory that it did not score is absent. */
export type Verdicts = ReadonlyMap<string, boolean>;

export interface RevisionAgreement {
  agreedCount: number;
  interval: Interval;
  /** Labelled yes, and not flagged. */
  missedCount: number;
  /** Labelled no, and flagged. */
  falseAlarmCount: number;
  /** Against the previous compared revision. `p` is from McNemar's exact test. */
  change?: { fixedCount: number; brokenCount: number; p: number };
}

export interface RevisionComparison {
  /** The labels on which every compared revision is measured. */
  labelCount: number;
  yesCount: number;
  /** Held-out labels that some compared revisions scored and others did not. */
  excludedCount: number;
  /** In the order of the input. Undefined for a revision that is not compared. */
  revisions: (RevisionAgreement | undefined)[];
}

function computeMcNemarP(fixedCount: number, brokenCount: number): number {
  const n = fixedCount + brokenCount;
  const tail = sum(range(Math.min(fixedCount, brokenCount) + 1), (k) => Math.exp(combinationln(n, k) - n * Math.LN2));
  return Math.min(1, 2 * tail);
}

/**
 * Measures `revisions`, oldest first, on the same labels: those that are not in `usedIds` and that every compared
 * revision scored. A revision that scored no held-out label is not compared.
 */
export function compareRevisions(
  revisions: Verdicts[],
  labels: ReadonlyMap<string, boolean>,
  usedIds: ReadonlySet<string>,
): RevisionComparison {
  const heldOutIds = [...labels.keys()].filter(
    (id) => !usedIds.has(id) && revisions.some((verdicts) => verdicts.has(id)),
  );
  const compared = revisions.filter((verdicts) => heldOutIds.some((id) => verdicts.has(id)));
  const ids = heldOutIds.filter((id) => compared.every((verdicts) => verdicts.has(id)));
  const countIds = (predicate: (id: string) => boolean | undefined): number => ids.filter(predicate).length;
  const isCorrect = (verdicts: Verdicts, id: string): boolean => verdicts.get(id) === labels.get(id);

  function measureRevision(verdicts: Verdicts, previous: Verdicts | undefined): RevisionAgreement {
    const agreedCount = countIds((id) => isCorrect(verdicts, id));
    const agreement = {
      agreedCount,
      interval: computeWilsonInterval(agreedCount / ids.length, ids.length, Z_95),
      missedCount: countIds((id) => labels.get(id) && !verdicts.get(id)),
      falseAlarmCount: countIds((id) => !labels.get(id) && verdicts.get(id)),
    };
    if (!previous) return agreement;
    const fixedCount = countIds((id) => isCorrect(verdicts, id) && !isCorrect(previous, id));
    const brokenCount = countIds((id) => !isCorrect(verdicts, id) && isCorrect(previous, id));
    return { ...agreement, change: { fixedCount, brokenCount, p: computeMcNemarP(fixedCount, brokenCount) } };
  }

  return {
    labelCount: ids.length,
    yesCount: countIds((id) => labels.get(id)),
    excludedCount: heldOutIds.length - ids.length,
    revisions: revisions.map((verdicts) => {
      const index = compared.indexOf(verdicts);
      return index < 0 || ids.length === 0 ? undefined : measureRevision(verdicts, compared[index - 1]);
    }),
  };
}
