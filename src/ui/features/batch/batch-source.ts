// The source study of a rejudge batch. A stored study is pinned, so that the batch can resume after it is replaced.
import type { StudySummary } from "../../../study/catalogue";
import { pinStudy, readPinnedStudy, unpinStudy } from "../../services/storage/study-pins";
import { isStoredStudy } from "../../services/storage/study-record";
import type { StudyLibrary } from "../../services/storage/library.svelte";
import type { StoredBatch } from "../../services/storage/batch-record";
import { IS_PERSISTENT } from "../../services/storage/indexed-db";

export async function pinSourceStudy(batchId: string, study: StudySummary | undefined): Promise<void> {
  if (study && isStoredStudy(study)) await pinStudy(batchId, study);
}

export async function unpinSourceStudy({ id, source }: StoredBatch): Promise<void> {
  if (source && IS_PERSISTENT) await unpinStudy(id);
}

/** Falls back to the library's current version. The rejudge handler verifies that its transcripts are unchanged. */
export async function findSourceStudy(
  library: StudyLibrary,
  { id, source }: StoredBatch,
): Promise<StudySummary | undefined> {
  if (!source) return undefined;
  const pinnedStudy = IS_PERSISTENT ? await readPinnedStudy(id) : undefined;
  if (!pinnedStudy && IS_PERSISTENT && !library.storedStudies) await library.refresh();
  return pinnedStudy ?? library.find({ study: source.id, h: source.hash });
}
