import { rollup } from "d3-array";
import type { Table } from "./columns";
import type { ProgressCallback } from "./copy";
import type { FileStore } from "../util/files";
import type { Manifest, StudySelection } from "./manifest";
import type { Qualification } from "./qualification-kinds";
import { findSubset, getStudyQualifications, isSubsetCaveat } from "./qualifications";
import { StudyReader } from "./reader";
import { rewriteStudy } from "./rewrite";
import type { Study } from "./study";

const TITLE_SUFFIX = " (subset)";

/** Rows of a study, and how they were selected. */
export interface RowSelection {
  rows: readonly number[];
  /** Empty when no filter was applied. */
  filter: string;
  /** The rows were selected individually, so `filter` alone does not reproduce them. */
  manual: boolean;
  /** Qualifications for the transcripts that `filter` could not search. */
  unsearched: Qualification[];
}

/** The qualifications of a study or an export that holds only the rows of `selection`. */
export function getSelectionQualifications(study: Study, selection: RowSelection): Qualification[] {
  const rowCount = new Set(selection.rows).size;
  if (rowCount === study.manifest.trajectories) return getStudyQualifications(study.manifest);
  return [{ kind: "subset", ...composeSelection(study, selection, rowCount) }, ...listInherited(study, selection)];
}

function listInherited({ manifest }: Study, { unsearched }: RowSelection): Qualification[] {
  const isComposed = (qualification: Qualification): boolean =>
    qualification.kind === "subset" && qualification.trajectories === manifest.trajectories;
  return [...getStudyQualifications(manifest).filter((qualification) => !isComposed(qualification)), ...unsearched];
}

/** A subset of a subset is recorded as one selection from the complete study. */
function composeSelection({ manifest, hash }: Study, selection: RowSelection, rowCount: number): StudySelection {
  const outer = findSubset(manifest);
  const filters = [...new Set([outer?.filter, selection.filter].filter(Boolean))];
  return {
    trajectories: rowCount,
    filter: filters.map((filter) => (filters.length > 1 ? `(${filter})` : filter)).join(" "),
    // Without the outer filter, the inner one does not reproduce the rows.
    manual: selection.manual || (outer !== undefined && (outer.manual || outer.filter === "")),
    parent: outer?.parent ?? { title: manifest.title, hash, trajectories: manifest.trajectories },
  };
}

/** Writes a study of the selected rows, in the study's order. Claims and saved views describe the whole, and are omitted. */
export async function writeStudySubset(
  study: Study,
  selection: RowSelection,
  store: FileStore,
  onProgress?: ProgressCallback,
): Promise<Study> {
  const { manifest } = study;
  const rows = [...new Set(selection.rows)].sort((a, b) => a - b);
  const sourceTable = await new StudyReader(study).readTable();
  const table: Table = new Map([...sourceTable].map(([name, values]) => [name, rows.map((row) => values[row])]));
  if (rows.length === manifest.trajectories)
    return rewriteStudy(study, { ...manifest, rows, table }, store, onProgress);

  const inherited = listInherited(study, selection).filter(({ kind }) => kind !== "simulated");
  const provenance = {
    logs: countRowsByLog(manifest, table),
    notices: [],
    selection: composeSelection(study, selection, rows.length),
    ...(inherited.length > 0 && { inherited }),
  };
  const { claims, figures, views, caveats, ...setup } = manifest.setup;
  // The title also marks the subset where only titles are shown: in study lists and file names.
  const title = manifest.title.endsWith(TITLE_SUFFIX) ? manifest.title : manifest.title + TITLE_SUFFIX;
  const remainingCaveats = caveats?.filter((caveat) => !isSubsetCaveat(caveat)) ?? [];
  const subsetSetup = { ...setup, title, ...(remainingCaveats.length > 0 && { caveats: remainingCaveats }) };
  return rewriteStudy(study, { ...manifest, setup: subsetSetup, provenance, rows, table }, store, onProgress);
}

function countRowsByLog({ provenance }: Manifest, table: Table): Manifest["provenance"]["logs"] {
  const rowCounts = rollup(
    table.get("log")!,
    (rows) => rows.length,
    (log) => log,
  );
  return provenance.logs.flatMap((log) =>
    rowCounts.has(log.path) ? [{ ...log, trajectories: rowCounts.get(log.path)! }] : [],
  );
}
