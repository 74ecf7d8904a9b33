// Preserves a user's edits to a batch's study when the batch rewrites that study.
import { getErrorMessage } from "../util/errors";
import type { FileStore } from "../util/files";
import type { Manifest } from "../study/manifest";
import { mergeStudyConfig } from "../study/merge-config";
import { StudyReader } from "../study/reader";
import { removeStudyConfig } from "../study/apply-config";
import type { StudyConfig } from "../study/config-schema";
import { type Study, loadChecksums } from "../study/study";
import { StudyWriter } from "../study/writer";

/** A batch's study as generated, before any edit. */
export interface GeneratedStudy {
  setup: StudyConfig;
  trajectoryCount: number;
}

/** The `name` of the error for edits that cannot be carried over. A name survives a worker boundary; a class does not. */
export const EDIT_CONFLICT = "EditConflictError";

/** The first release's generated caveats that depend on a batch's progress. */
const PROGRESS_CAVEAT =
  /^Not all the planned runs are in, |^Tool calls that no rule matched: |\. Those rates describe that set, and not the study\.$/;

export function describeGeneratedStudy({ setup, trajectories }: Manifest): GeneratedStudy {
  return { setup, trajectoryCount: trajectories };
}

/** For a study of the first release, which did not record what it generated. */
function inferGeneratedStudy(edited: Manifest, { setup, trajectories }: Manifest): GeneratedStudy {
  const caveats = edited.setup.caveats?.filter((caveat) => PROGRESS_CAVEAT.test(caveat));
  return { setup: { ...setup, caveats: caveats?.length ? caveats : undefined }, trajectoryCount: trajectories };
}

function countInputFiles({ provenance: { logs, tables = [] } }: Manifest): number {
  return logs.length + tables.length;
}

function createConflictError(message: string, cause?: unknown): Error {
  return Object.assign(new Error(message, { cause }), { name: EDIT_CONFLICT });
}

/**
 * Applies the differences between `base` and `edited` to `study`, which was just written to `store`.
 * Throws an `EDIT_CONFLICT` error if replacing `edited` would lose data that the user added to it.
 */
export async function applyStudyEdits(
  study: Study,
  store: FileStore,
  edited: Manifest,
  base: GeneratedStudy = inferGeneratedStudy(edited, study.manifest),
): Promise<Study> {
  const { manifest } = study;
  if (edited.trajectories > base.trajectoryCount || countInputFiles(edited) > countInputFiles(manifest))
    throw createConflictError("logs or tables were added to it");
  const setup = mergeStudyConfig(base.setup, edited.setup, manifest.setup);
  if (JSON.stringify(setup) === JSON.stringify(manifest.setup)) return study;

  const imported = removeStudyConfig(manifest, await new StudyReader(study).readTable());
  const writer = new StudyWriter(store, { ...(await loadChecksums(study)) });
  try {
    return await writer.finish({ imported, setup, title: manifest.title, provenance: manifest.provenance });
  } catch (cause) {
    throw createConflictError(`its set-up could not be applied to the new runs (${getErrorMessage(cause)})`, cause);
  }
}
