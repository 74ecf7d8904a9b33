import { parseAnnotationFile, toAnnotationRecord } from "../../../analysis/annotations/annotation-file";
import { restrictLog } from "../../../analysis/annotations/annotations";
import { omitEarlierNotes } from "../../../analysis/review/review";
import { refreshReviewer } from "../../../analysis/review/reviewers";
import { formatPlural } from "../../../util/format";
import type { AnnotationStore } from "../../services/annotations/annotation-store.svelte";
import { downloadBlob } from "../../services/download";
import { formatFileName } from "../../services/file-name";
import type { Session } from "../../services/session/session";
import { readReviewFileText } from "../review/review-file-text";

export function downloadAnnotations({ manifest }: Session, { log, reviewer }: AnnotationStore): void {
  const json = JSON.stringify(toAnnotationRecord(omitEarlierNotes(refreshReviewer(log, reviewer))), null, 2);
  downloadBlob(
    formatFileName(manifest, `tags ${reviewer.name}`, "json"),
    new Blob([json], { type: "application/json" }),
  );
}

/** Merges `file` into `store`, and returns a sentence on the result. */
export async function importAnnotations(session: Session, store: AnnotationStore, file: File): Promise<string> {
  const fileLog = parseAnnotationFile(await readReviewFileText(file), file.name);
  const studyLog = restrictLog(fileLog, await session.readIds());
  const [fileCount, studyCount] = [fileLog, studyLog].map(
    ({ tags, notes }) => new Set([...tags, ...notes].map(({ trajectoryId }) => trajectoryId)).size,
  );
  if (studyCount === 0) throw new Error(`${file.name} has no tag or note on any trajectory of this study`);
  store.add(studyLog);
  const [merged, skipped] = [studyCount, fileCount - studyCount].map((count) =>
    formatPlural(count, "trajectory", "trajectories"),
  );
  return `Merged ${file.name}: tags and notes on ${merged}.${fileCount > studyCount ? ` Those on ${skipped} outside this study were skipped.` : ""}`;
}
