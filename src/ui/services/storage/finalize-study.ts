import { type StudySummary, formatStudyId, toStudySummary } from "../../../study/catalogue";
import { hasPendingDerivations } from "../../../study/derived-columns";
import { openStudy } from "../../../study/study";
import { createIndexedDbFileStore } from "./study-storage";

/** Computes the derived metrics and factors of the study that was just written under `storageId`. */
export async function finalizeStoredStudy(
  storageId: string,
  studySummary: StudySummary,
  signal?: AbortSignal,
): Promise<StudySummary> {
  const store = createIndexedDbFileStore(storageId);
  const { manifest } = await openStudy(store);
  if (!hasPendingDerivations(manifest)) return studySummary;
  const { deriveStudyFiles } = await import("../database/derive-study");
  for (const [path, bytes] of await deriveStudyFiles(store, manifest.setup, signal)) await store.write(path, bytes);
  const study = await openStudy(store);
  return toStudySummary(study, formatStudyId(study));
}
