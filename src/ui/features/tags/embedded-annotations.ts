// Tags and notes embedded in a saved HTML file.
import { fromAnnotationRecord, toAnnotationRecord } from "../../../analysis/annotations/annotation-file";
import { restrictLog } from "../../../analysis/annotations/annotations";
import { omitEarlierNotes } from "../../../analysis/review/review";
import { refreshReviewer } from "../../../analysis/review/reviewers";
import type { Services } from "../../app/service-context";
import { AnnotationStorage } from "../../services/annotations/annotation-storage";
import type { Session } from "../../services/session/session";

/** The record of the entries on `ids`. Undefined if there is none. */
export async function collectAnnotations(
  { annotations }: Session,
  ids: readonly string[],
): Promise<object | undefined> {
  const store = await annotations.loadStore();
  await store.reloadReviewer();
  const log = restrictLog(refreshReviewer(store.log, store.reviewer), ids);
  return log.tags.length + log.notes.length > 0 ? toAnnotationRecord(omitEarlierNotes(log)) : undefined;
}

/** Idempotent. A tag that the user has since removed is not restored. */
export async function importEmbeddedAnnotations({ getStore }: Services, record: unknown): Promise<void> {
  if (record) await getStore(AnnotationStorage).writePart(fromAnnotationRecord(record, "The file's tags and notes"));
}
