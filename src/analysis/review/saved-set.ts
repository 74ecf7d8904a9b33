// A sample drawn in a saved set represents that set only, so the review records the set's members as its population.
import { computeShortId } from "../../util/hash";
import type { Manifest } from "../../study/manifest";
import { findSubset } from "../../study/qualifications";
import { type ReviewEntry, type Review, type ReviewSubset, belongsToStudy, isSameScope, mergeReview } from "./review";

/** The trajectories of the open study. */
export interface StudyMembers {
  ids: ReadonlySet<string>;
  /** Present if the study is a saved set. */
  subset?: ReviewSubset;
}

export function getStudyMembers(manifest: Manifest, ids: readonly string[]): StudyMembers {
  const selection = findSubset(manifest);
  const subset = selection && {
    trajectoryIds: ids.toSorted(),
    filter: selection.manual ? null : selection.filter || null,
  };
  return { ids: new Set(ids), subset };
}

/**
 * In a saved set, a review of a larger population becomes a separate review of the set. It keeps the seeds, so every
 * label inside the set stays in the sample. Any other review is returned as it is.
 */
export function restrictToStudy(review: Review, { ids, subset }: StudyMembers): Review {
  const population = review.scope.subset?.trajectoryIds;
  if (!subset || population?.every((id) => ids.has(id))) return review;
  const trajectoryIds = population?.filter((id) => ids.has(id)) ?? subset.trajectoryIds;
  const filter = trajectoryIds.length === ids.size ? subset.filter : null;
  const isInside = ({ trajectoryId }: ReviewEntry): boolean => ids.has(trajectoryId);
  return {
    ...review,
    id: computeShortId(review.id, trajectoryIds),
    scope: { ...review.scope, subset: { trajectoryIds, filter } },
    initialSampleIds: review.initialSampleIds.filter((id) => ids.has(id)),
    labels: review.labels.filter(isInside),
    notes: review.notes.filter(isInside),
  };
}

/** The reviews that the study shows, one for each scope. A saved set's own review hides one restricted to it. */
export function selectStudyReviews(stored: Review[], study: StudyMembers): Review[] {
  const relevant = stored.filter((review) => belongsToStudy(review, study.ids));
  const restricted = relevant.map((review) => restrictToStudy(review, study));
  const selected = restricted.filter((review, index) => review === relevant[index]);
  for (const review of restricted.filter((candidate, index) => candidate !== relevant[index])) {
    const index = selected.findIndex(({ scope }) => isSameScope(scope, review.scope));
    if (index < 0) selected.push(review);
    else if (selected[index].id === review.id) selected[index] = mergeReview(selected[index], review);
  }
  return selected;
}
