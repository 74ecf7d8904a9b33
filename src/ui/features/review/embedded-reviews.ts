// Reviews embedded in an exported HTML file.
import { belongsToStudy, omitEarlierNotes } from "../../../analysis/review/review";
import { parseReview, serializeReview } from "../../../analysis/review/review-file";
import { refreshReviewer } from "../../../analysis/review/reviewers";
import { getStudyMembers, selectStudyReviews } from "../../../analysis/review/saved-set";
import type { Manifest } from "../../../study/manifest";
import type { Services } from "../../app/service-context";
import { ReviewStorage } from "../../services/storage/review-storage";

/**
 * `manifest` and `ids` describe the study being saved. For a saved set, the files hold no entry of any other
 * trajectory.
 */
export async function serializeStudyReviews(
  { getStore }: Services,
  manifest: Manifest,
  ids: readonly string[],
): Promise<string[]> {
  const storage = getStore(ReviewStorage);
  await storage.migrateDatabaseV1();
  const [{ reviews }, reviewer] = await Promise.all([storage.readReviews(), storage.readReviewer()]);
  return selectStudyReviews(reviews, getStudyMembers(manifest, ids)).map((review) =>
    serializeReview(omitEarlierNotes(refreshReviewer(review, reviewer))),
  );
}

/** Idempotent. A review that the user has since deleted is not restored. */
export async function importEmbeddedReviews(
  { getStore }: Services,
  texts: string[],
  ids: readonly string[],
): Promise<void> {
  const storage = getStore(ReviewStorage);
  const studyIds = new Set(ids);
  for (const text of texts) {
    const review = parseReview(text, "An embedded review");
    if (belongsToStudy(review, studyIds)) await storage.importOnce(text, review, studyIds);
  }
}
