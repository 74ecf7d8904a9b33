import { type SelectFunction, computeDerivations } from "../../../query/compute-derivations";
import type { StudyConfig } from "../../../study/config-schema";
import { openStudy } from "../../../study/study";
import { type Bytes, type FileSource, createOverlayStore } from "../../../util/files";
import { validateStudyConfig } from "../../../view-state/validate-config";

/** Returns the files that differ from those of `source`. `connect` receives those written so far. */
export async function computeStudyDerivations(
  source: FileSource,
  setup: StudyConfig,
  connect: (files: Map<string, Bytes>) => Promise<SelectFunction>,
): Promise<Map<string, Bytes>> {
  const store = createOverlayStore(source);
  const study = await openStudy(store);
  const manifest = { ...study.manifest, setup };
  const derivedStudy = await computeDerivations({ ...study, manifest }, store, () => connect(store.files));
  validateStudyConfig(derivedStudy.manifest);
  return store.files;
}
