// Computes a study's derived metrics and factors, and stores them in its table like any other column.
import { applyStudyConfig, removeStudyConfig } from "../study/apply-config";
import type { Value } from "../study/columns";
import { hasPendingDerivations } from "../study/derived-columns";
import { StudyReader } from "../study/reader";
import { type Study, loadChecksums } from "../study/study";
import { StudyWriter } from "../study/writer";
import type { FileStore } from "../util/files";
import type { QueryRow } from "./database";
import { buildDerivationQuery, createDerivationError, orderDerivations } from "./derivation-sql";

/** Runs a user's SELECT with the SQL console's restrictions. */
export type SelectFunction = (sql: string) => Promise<QueryRow[]>;

/** Rewrites the table of `study`, which is in `store`. Returns `study` itself if nothing is pending. */
export async function computeDerivations(
  study: Study,
  store: FileStore,
  connect: (study: Study) => Promise<SelectFunction>,
): Promise<Study> {
  if (!hasPendingDerivations(study.manifest)) return study;
  const { setup, title, provenance } = study.manifest;
  const imported = removeStudyConfig(study.manifest, await new StudyReader(study).readTable());
  const valuesByName = new Map<string, Value[]>();
  for (const derivations of orderDerivations(study.manifest)) {
    // A study of reported figures has no columns to evaluate an expression on.
    const select = study.manifest.trajectories > 0 ? await connect(study) : undefined;
    for (const derivation of derivations) {
      try {
        const query = select && buildDerivationQuery(study.manifest, derivation);
        valuesByName.set(derivation.name, query ? query.read(await select(query.sql)) : []);
      } catch (cause) {
        throw createDerivationError(derivation, cause);
      }
    }
    const writer = new StudyWriter(store, { ...(await loadChecksums(study)) });
    const table = applyStudyConfig(imported, setup, valuesByName);
    study = await writer.finishConfigured(table, { setup, title, provenance });
  }
  return study;
}
