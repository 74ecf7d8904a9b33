// Ids and free text are most of a large table's bytes, and no chart reads them. A large study therefore also stores
// its other columns in a second file, which is all that the page loads before a query names one of the rest.
import { CHART_TABLE_FILE, type Factor, type Manifest, TABLE_FILE } from "./manifest";

/** Below this, the whole table downloads in a fraction of the engine's time. */
export const MIN_CHART_TABLE_ROWS = 50_000;

export function isDeferrable({ type, facet, distinct }: Factor): boolean {
  return type === "text" && !facet && distinct > 300;
}

/** The files that charts need. */
export function listInitialFiles({ files }: Manifest): string[] {
  return Object.keys(files).filter((path) => path !== TABLE_FILE || !files[CHART_TABLE_FILE]);
}

/** The columns that the study's chart table lacks. Empty if it has no chart table. */
export function listDeferredColumns({ files, factors }: Manifest): string[] {
  return files[CHART_TABLE_FILE] ? factors.filter(isDeferrable).map(({ name }) => name) : [];
}
