// Finds and writes a batch's study in the library.
import { generateSeed } from "../../../batch/journal";
import { EDIT_CONFLICT, type GeneratedStudy } from "../../../runner/study-edits";
import type { StoredStudy } from "../../services/storage/study-record";
import type { StudyLibrary } from "../../services/storage/library.svelte";
import { storeStudy } from "../../services/storage/store-study";
import { type StoredBatch, createStudyId } from "../../services/storage/batch-record";
import type { BatchWorker } from "./batch-worker";

export interface StudyWriteResult {
  studyId: string;
  generatedStudy: GeneratedStudy;
  /** The edit conflict, if the previous study was retained and a separate one written. */
  conflict?: string;
}

/** The version in the library, which may lack the batch's latest runs. */
export function findBatchStudy(library: StudyLibrary, { studyId }: StoredBatch): StoredStudy | undefined {
  return library.storedStudies?.find(({ id }) => id === studyId);
}

/** Replaces the previous version under the same id, so that its claims, reviews and links still apply. */
export async function writeBatchStudy(
  library: StudyLibrary,
  batch: StoredBatch,
  worker: BatchWorker,
): Promise<StudyWriteResult> {
  async function writeVersion(studyId: string, previous?: StoredStudy): Promise<StudyWriteResult> {
    const base = previous && { storageId: previous.storageId, generated: batch.generatedStudy };
    let generatedStudy!: GeneratedStudy;
    await storeStudy(
      library,
      async (storageId) => {
        const { studySummary, generated } = await worker.call((api) => api.writeStudy(storageId, studyId, base));
        generatedStudy = generated;
        return studySummary;
      },
      { id: studyId, expectedHash: previous?.hash },
    );
    return { studyId, generatedStudy };
  }

  await library.refresh();
  // Otherwise a read error would be mistaken for a missing study, and its edits overwritten.
  if (library.storageError) throw library.storageError;
  const studyId = batch.studyId ?? createStudyId(batch.title, batch.id);
  try {
    return await writeVersion(studyId, findBatchStudy(library, { ...batch, studyId }));
  } catch (error) {
    if (!(error instanceof Error) || error.name !== EDIT_CONFLICT) throw error;
    return { ...(await writeVersion(createStudyId(batch.title, generateSeed()))), conflict: error.message };
  }
}
