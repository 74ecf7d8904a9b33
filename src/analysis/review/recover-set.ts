// A version 1 review does not record the saved set that it was made in. The set's filter recovers it.
import { type Database, runQuery } from "../../query/database";
import { addTerms } from "../../query/filter/edit";
import type { Manifest } from "../../study/manifest";
import { formatTrajectoryCount } from "../../util/format";
import { createRandomId } from "../../util/random-id";
import type { Review } from "./review";
import { buildSampleQuery } from "./sample";

/**
 * A copy of `review` whose population is narrowed by `filter`. It throws unless the seeds draw, within that
 * population, every labelled trajectory that is now outside the sample: another population would draw others.
 */
export async function recoverSetReview(
  database: Database,
  manifest: Manifest,
  review: Review,
  filter: string,
): Promise<Review> {
  const scope = { ...review.scope, q: addTerms(filter, review.scope.q ? [`(${review.scope.q})`] : []) };
  const [currentIds, narrowedIds] = await Promise.all(
    [review.scope, scope].map(async (candidate) => {
      const { members } = await runQuery(database, buildSampleQuery(manifest, candidate, review.draws));
      return new Set(members.map(({ id }) => id));
    }),
  );
  const labelledIds = new Set(review.labels.map(({ trajectoryId }) => trajectoryId));
  const missingIds = [...labelledIds].filter((id) => !currentIds.has(id) && !narrowedIds.has(id));
  if (missingIds.length > 0) {
    throw new Error(
      `the labels were not given in the set "${filter}": its sample lacks ${formatTrajectoryCount(missingIds.length)} with a label`,
    );
  }
  return {
    ...review,
    id: createRandomId(),
    scope,
    initialSampleIds: [...narrowedIds],
    labels: review.labels.filter(({ trajectoryId }) => narrowedIds.has(trajectoryId)),
    notes: review.notes.filter(({ trajectoryId }) => narrowedIds.has(trajectoryId)),
  };
}
