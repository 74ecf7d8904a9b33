import type { Database } from "../../query/database";
import { loadPrecomputedResults, listPrecomputedQueries, hasSameRows } from "../../view-state/precomputed-results";
import { getErrorMessage } from "../../util/errors";
import { isChartTableConsistent } from "../../study/chart-table-check";
import { CHART_TABLE_FILE, TABLE_FILE } from "../../study/manifest";
import { type Study, loadChecksums, readVerifiedFile } from "../../study/study";

export interface FileCheckResult {
  checked: number;
  /** A sentence for each file that is missing or does not match its checksum. */
  damaged: string[];
}

export async function verifyStudyFiles(study: Study): Promise<FileCheckResult> {
  // A damaged checksum file is reported by the loop below.
  const paths = Object.keys(await loadChecksums(study).catch(() => study.manifest.files));
  const damaged: string[] = [];
  for (const path of paths) await readVerifiedFile(study, path).catch((error) => damaged.push(getErrorMessage(error)));
  if (damaged.length === 0 && !(await isChartTableConsistent(study)))
    damaged.push(
      `${CHART_TABLE_FILE} differs from ${TABLE_FILE}, so the page and the command line would show different numbers`,
    );
  return { checked: paths.length, damaged };
}

export interface PrecomputedCheckResult {
  checked: number;
  /** The SQL of each saved result that differs from its recomputed value. */
  differing: string[];
}

/** The page shows precomputed results until DuckDB has loaded, so they must match the data. */
export async function verifyPrecomputedResults(study: Study, database: Database): Promise<PrecomputedCheckResult> {
  const precomputed = await loadPrecomputedResults(study);
  const result: PrecomputedCheckResult = { checked: 0, differing: [] };
  for (const { sql } of listPrecomputedQueries(study)) {
    const rows = precomputed?.getRows(sql);
    if (!rows) continue;
    result.checked++;
    if (!hasSameRows(sql, rows, await database.query(sql))) result.differing.push(sql);
  }
  return result;
}
