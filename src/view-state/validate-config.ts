import { getErrorMessage } from "../util/errors";
import type { Manifest } from "../study/manifest";
import { checkThreshold } from "../study/apply-config";
import { hasPendingDerivations } from "../study/derived-columns";
import { parseRoute } from "./route";
import { buildDerivationQuery, formatDerivationPath, orderDerivations } from "../query/derivation-sql";
import { requireField } from "../query/filter/fields";
import { createSlice, requireMetric } from "../query/slice";
import { readViewState } from "./view-state";

/** Validates the config's references to metrics and filters. Errors begin with the field's path. */
export function validateStudyConfig(manifest: Manifest): void {
  const { main, design = [], claims = [], views = [] } = manifest.setup;
  const checkField = (fieldPath: string, check: () => unknown): void => {
    try {
      check();
    } catch (cause) {
      throw new Error(`${fieldPath}: ${getErrorMessage(cause)}`, { cause });
    }
  };
  if (hasPendingDerivations(manifest)) {
    // The types of derived columns are unknown until they are computed, so whatever reads them is validated then.
    for (const derivation of manifest.trajectories > 0 ? orderDerivations(manifest)[0] : [])
      checkField(formatDerivationPath(derivation), () => buildDerivationQuery(manifest, derivation));
    return;
  }
  if (main) checkField("main", () => requireMetric(manifest, main));
  if (manifest.trajectories > 0) for (const name of design) checkField("design", () => requireField(manifest, name));
  for (const [i, { link }] of views.entries())
    checkField(`views.${i}`, () => readViewState(manifest, parseRoute(link).params));
  for (const [i, { metric, threshold, where, versus }] of claims.entries()) {
    checkField(`claims.${i}`, () => {
      checkThreshold(requireMetric(manifest, metric), threshold ?? null);
      // Without trajectories there are no factors to check a filter against.
      if (manifest.trajectories > 0) for (const q of [where, versus]) createSlice(manifest, { q });
    });
  }
}
