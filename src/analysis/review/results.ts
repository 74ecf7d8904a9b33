// Estimates the judge's accuracy from reviewers' labels.
import { group, sum } from "d3-array";
import type { Interval } from "../../stats/interval";
import {
  type EstimateWithInterval,
  type JudgeQuality,
  type LabelledStratum,
  estimateJudgeQuality,
} from "../../stats/judge-quality";
import { estimateKappa } from "../../stats/kappa-interval";
import type { ReviewLabel } from "./review";
import type { Person } from "./reviewers";
import type { ReviewSample } from "./sample";

export type LabelledTrajectory = ReviewSample["members"][number] & {
  /** The current label of each person who gave one. */
  labels: { person: Person; label: ReviewLabel }[];
  /** The majority of the reviewers who decided. Null for a tie, or if none did. */
  truth: boolean | null;
};

export interface ReviewerPair {
  names: [string, string];
  sharedCount: number;
  agreedCount: number;
  kappa: EstimateWithInterval | null;
}

export interface ReviewResults extends JudgeQuality {
  flagged: LabelledStratum;
  unflagged: LabelledStratum;
  labelled: LabelledTrajectory[];
  undecidedCount: number;
  /** The corrected rate if every undecided trajectory were a no, and if every one were a yes. */
  undecidedBounds: Interval | null;
  /** Labelled trajectories that are not in the sample, since the study has changed. They do not count. */
  outOfSampleCount: number;
  reviewers: ReviewerPair[];
}

export function computeReviewResults({ totals, members }: ReviewSample, people: Person[]): ReviewResults {
  const current = people.flatMap((person) => [...person.labels.values()].map((label) => ({ person, label })));
  const byTrajectory = group(current, ({ label }) => label.trajectoryId);
  const labelled = members.flatMap((member): LabelledTrajectory[] => {
    const labels = byTrajectory.get(member.id);
    if (!labels) return [];
    const votes = sum(labels, ({ label }) => ({ yes: 1, no: -1, unsure: 0 })[label.answer]);
    return [{ ...member, labels, truth: votes === 0 ? null : votes > 0 }];
  });
  const buildStrata = (undecidedValue: boolean | null): [LabelledStratum, LabelledStratum] => {
    const buildStratum = (flagged: boolean, total: number): LabelledStratum => {
      const truths = labelled.flatMap((trajectory) =>
        trajectory.flagged === flagged ? (trajectory.truth ?? undecidedValue ?? []) : [],
      );
      return { total, labelled: truths.length, positive: sum(truths, Number) };
    };
    return [buildStratum(true, totals.flagged), buildStratum(false, totals.unflagged)];
  };
  const [flagged, unflagged] = buildStrata(null);
  const undecidedCount = labelled.filter(({ truth }) => truth === null).length;
  const [lo, hi] = [false, true].map((answer) => estimateJudgeQuality(...buildStrata(answer)).correctedRate?.estimate);
  return {
    ...estimateJudgeQuality(flagged, unflagged),
    flagged,
    unflagged,
    labelled,
    undecidedCount,
    undecidedBounds: undecidedCount > 0 && lo !== undefined && hi !== undefined ? { lo, hi } : null,
    outOfSampleCount: byTrajectory.size - labelled.length,
    reviewers: compareReviewers(labelled.flatMap((trajectory) => trajectory.labels)),
  };
}

function compareReviewers(labels: LabelledTrajectory["labels"]): ReviewerPair[] {
  const decided = labels.filter(({ label }) => label.answer !== "unsure");
  const reviewers = [...group(decided, ({ person }) => person)].map(([person, personLabels]) => ({
    name: person.displayName,
    answers: new Map(personLabels.map(({ label }) => [label.trajectoryId, +(label.answer === "yes")])),
  }));
  return reviewers.flatMap((first, i) =>
    reviewers.slice(i + 1).flatMap((second): ReviewerPair[] => {
      const sharedIds = [...first.answers.keys()].filter((id) => second.answers.has(id));
      const [a, b] = [first, second].map(({ answers }) => sharedIds.map((id) => answers.get(id)!));
      const agreedCount = a.filter((answer, j) => answer === b[j]).length;
      return sharedIds.length === 0
        ? []
        : [
            {
              names: [first.name, second.name],
              sharedCount: sharedIds.length,
              agreedCount,
              kappa: estimateKappa(a, b),
            },
          ];
    }),
  );
}
