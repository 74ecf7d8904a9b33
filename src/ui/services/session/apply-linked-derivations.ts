import { listFieldNames } from "../../../query/filter/fields";
import { type Derivation, hasPendingDerivations } from "../../../study/derived-columns";
import { type Study, openStudy } from "../../../study/study";
import { type Bytes, createOverlayStore } from "../../../util/files";
import { addDerivations, getDerivationParamName, readLinkedDerivations } from "../../../view-state/linked-derivations";
import type { RouteParams } from "../../../view-state/route";

/** Restoring saved columns changes the URL, which opens the study again with the same set-up. */
let lastResult: { key: string; files: Map<string, Bytes> } | undefined;

/** `study` with the derived columns that `params` define. Only its table is rewritten, and only in memory. */
export async function applyLinkedDerivations(study: Study, params: RouteParams, signal: AbortSignal): Promise<Study> {
  const derivations = readLinkedDerivations(params);
  const setup = addDerivations(study.manifest, derivations);
  if (derivations.length === 0 || !hasPendingDerivations({ ...study.manifest, setup })) return study;
  const key = JSON.stringify([study.hash, study.manifest, setup]);
  if (lastResult?.key !== key) {
    const { deriveStudyFiles } = await import("../database/derive-study");
    lastResult = { key, files: await deriveStudyFiles(study.source, setup, signal) };
  }
  return openStudy(createOverlayStore(study.source, lastResult.files));
}

/**
 * The parameters that add the `saved` columns to `params`. It omits one whose name is in use, and one that cannot be
 * computed, as after its inputs were removed from a republished study.
 */
export async function findRestorableParams(
  study: Study,
  params: RouteParams,
  saved: Derivation[],
  signal: AbortSignal,
): Promise<RouteParams> {
  const usedNames = [...listFieldNames(study.manifest), ...readLinkedDerivations(params).map(({ name }) => name)];
  const entries = saved
    .filter(({ name }) => !usedNames.includes(name))
    .map((derivation) => [getDerivationParamName(derivation), derivation.when!]);
  const canCompute = (candidates: string[][]): Promise<boolean> =>
    applyLinkedDerivations(study, { ...params, ...Object.fromEntries(candidates) }, signal).then(Boolean, () => false);
  if (entries.length === 0 || (await canCompute(entries))) return Object.fromEntries(entries);
  const validEntries: string[][] = [];
  for (const entry of entries) if (await canCompute([...validEntries, entry])) validEntries.push(entry);
  return Object.fromEntries(validEntries);
}
