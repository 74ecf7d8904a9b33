// The tool names, commands and phrases that set two sets of trajectories apart.
import type { Database } from "../../query/database";
import { addTerms } from "../../query/filter/edit";
import { queryQualifications } from "../../query/qualifications";
import {
  type Measure,
  type Slice,
  buildIncludedSql,
  createSlice,
  formatFlagTerm,
  getIncludedTerms,
  hasMultipleValues,
} from "../../query/slice";
import { joinWithAnd, quoteIdentifier } from "../../query/sql";
import type { Value } from "../../study/columns";
import type { ResultQualification } from "../../study/qualification-kinds";
import { deduplicateQualifications } from "../../study/qualifications";
import type { PatternScan } from "./find-patterns";
import type { PatternRun } from "./runs";

export interface PatternRequest {
  slice: Slice;
  /** Without `a` and `b`, the sides are the runs that it flags and those that it does not. */
  measure?: Measure;
  a?: string;
  b?: string;
}

export interface PatternSide {
  label: string;
  /** Selects the side's runs, including those with no transcript. */
  q: string;
  /** The runs that have a transcript. */
  n: number;
}

export interface PatternResult extends PatternScan {
  sides: [PatternSide, PatternSide];
  /** The factors within whose levels the sides were compared. */
  heldFactors: string[];
  /** The runs whose scenario and held factors the other side shares. */
  comparableCount: number;
  qualifications: ResultQualification[];
}

type RunRow = { row: number; side_a: boolean; side_b: boolean; has_transcript: boolean } & Record<string, Value>;

function resolveSideFilters({ measure, a, b }: PatternRequest): string[] {
  if (a || b) return [a || `-(${b})`, b || `-(${a})`];
  if (!measure || measure.threshold === null)
    throw new Error("the study has no main metric with a threshold, so give a filter for side A");
  return [formatFlagTerm(measure), formatFlagTerm(measure, false)];
}

/** `scan` calls `findPatterns`, in a worker if need be. */
export async function searchPatterns(
  database: Database,
  request: PatternRequest,
  scan: (runs: PatternRun[]) => Promise<PatternScan>,
): Promise<PatternResult> {
  const { slice } = request;
  const { manifest } = slice;
  const filters = resolveSideFilters(request);
  const sideSlices = filters.map((q) => createSlice(manifest, { q }));
  const [isSideA, isSideB] = sideSlices.map(({ where }) => `(${where}) IS TRUE`);
  const factors = ["scenario", ...slice.stratifyBy, "model"].filter((name) => hasMultipleValues(manifest, name));
  const factorSql = factors.map((name, index) => `, ${quoteIdentifier(name)} AS f${index}`).join("");
  // Ids are hashes, so their order is random and the same on every machine.
  const allRows = (await database.query(`SELECT rowid::INTEGER AS row, ${isSideA} AS side_a, ${isSideB} AS side_b,
  shard IS NOT NULL AS has_transcript${factorSql} FROM trajectories
WHERE ${joinWithAnd(slice.where, buildIncludedSql(slice), `(${isSideA} OR ${isSideB})`)} ORDER BY id`)) as RunRow[];
  // A run in both sets counts as side A only.
  if (allRows.some((row) => row.side_a && row.side_b)) filters[1] = `(${filters[1]}) -(${filters[0]})`;
  const rows = allRows.filter((row) => row.has_transcript);
  const { runs, heldFactors } = groupRuns(rows, factors);

  const [sideA, sideB] = filters.map((filter, index) => ({
    label: filter,
    q: addTerms(slice.q, [`(${filter})`, ...getIncludedTerms(slice)]),
    n: runs.filter((run) => run.isSideA === (index === 0)).length,
  }));
  const unsearchedCount = allRows.length - rows.length;
  const qualifications = deduplicateQualifications([
    ...(await Promise.all([slice, ...sideSlices].map((each) => queryQualifications(database, each)))).flat(),
    ...(unsearchedCount > 0
      ? [{ kind: "unsearched", trajectories: unsearchedCount, unreadable: 0, filter: "a pattern" } as const]
      : []),
  ]);
  const comparableCount = listComparableRuns(runs).length;
  const result = comparableCount > 0 ? await scan(runs) : { patterns: [], sampleSize: 0 };
  return { ...result, sides: [sideA, sideB], heldFactors, comparableCount, qualifications };
}

function listComparableRuns(runs: PatternRun[]): PatternRun[] {
  const groups = Map.groupBy(runs, ({ group }) => group).values();
  return [...groups].filter((group) => new Set(group.map(({ isSideA }) => isSideA)).size === 2).flat();
}

/**
 * The scenario is always held fixed. Another factor is not if that would leave under half of the smaller side with
 * anything to compare, as when the sides are two of its levels.
 */
function groupRuns(rows: RunRow[], factors: string[]): { runs: PatternRun[]; heldFactors: string[] } {
  const getSmallerSideSize = (runs: PatternRun[]): number => {
    const sideACount = runs.filter(({ isSideA }) => isSideA).length;
    return Math.min(sideACount, runs.length - sideACount);
  };
  let runs = rows.map(({ row, side_a: isSideA }) => ({ row, isSideA, group: "" }));
  const heldFactors: string[] = [];
  for (const [factorIndex, name] of factors.entries()) {
    const splitRuns = runs.map((run, i) => ({ ...run, group: `${run.group}\n${rows[i][`f${factorIndex}`]}` }));
    const [before, after] = [runs, splitRuns].map((each) => getSmallerSideSize(listComparableRuns(each)));
    if (name !== "scenario" && after < before / 2) continue;
    runs = splitRuns;
    heldFactors.push(name);
  }
  return { runs, heldFactors };
}
