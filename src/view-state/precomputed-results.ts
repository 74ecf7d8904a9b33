// Precomputed results let the initial views render before DuckDB loads. They are a cache, and are never trusted.
import { type Bytes, encodeJson } from "../util/files";
import { computeShortId } from "../util/hash";
import { PRECOMPUTED_RESULTS_FILE } from "../study/manifest";
import type { Study } from "../study/study";
import type { Database, Query, QueryRow } from "../query/database";
import { listInitialQueries } from "./view-queries";
import { parseRoute } from "./route";
import { readViewState } from "./view-state";

const INITIAL_VIEWS = ["overview", "gap", "trajectories"];
/** In characters. A larger result would delay the first render by more than it saves. */
const MAX_RESULT_LENGTH = 150_000;

/** Column names, then rows of values. */
type PackedRows = [names: string[], ...rows: unknown[][]];

export interface PrecomputedResults {
  getRows(sql: string): QueryRow[] | undefined;
}

export function listPrecomputedQueries({ manifest }: Study): Query<unknown>[] {
  if (manifest.trajectories === 0) return [];
  const routes = [...INITIAL_VIEWS, ...(manifest.setup.views ?? []).map(({ link }) => link)].map(parseRoute);
  const queries = routes.flatMap(({ view, params }) => listInitialQueries(view, readViewState(manifest, params)));
  return [...new Map(queries.map((query) => [query.sql, query])).values()];
}

export async function precomputeResults(study: Study, database: Database): Promise<Bytes> {
  const rowsById: Record<string, PackedRows> = {};
  for (const { sql } of listPrecomputedQueries(study)) {
    const rows = await database.query(sql);
    const packed: PackedRows = [Object.keys(rows[0] ?? {}), ...rows.map((row) => Object.values(row))];
    if (JSON.stringify(packed).length <= MAX_RESULT_LENGTH) rowsById[computeShortId(sql)] = packed;
  }
  return encodeJson({ study: study.hash, answers: rowsById });
}

/** Undefined if the file is missing, corrupt or has another study hash. Queries then go to the database. */
export async function loadPrecomputedResults(
  study: Study,
  file = study.source.read(PRECOMPUTED_RESULTS_FILE),
): Promise<PrecomputedResults | undefined> {
  try {
    const { study: hash, answers } = JSON.parse(new TextDecoder().decode(await file));
    if (hash !== study.hash) return undefined;
    const unpackRows = ([names, ...rows]: PackedRows): QueryRow[] =>
      rows.map((values) => Object.fromEntries(names.map((name, i) => [name, values[i]])));
    const rowsByQueryId = new Map(
      Object.entries<PackedRows>(answers).map(([key, packed]) => [key, unpackRows(packed)]),
    );
    return { getRows: (sql) => rowsByQueryId.get(computeShortId(sql)) };
  } catch {
    return undefined;
  }
}

/** Ignores the order of groups and scenarios, and the last digits of sums, since both vary with DuckDB's threads. */
export function hasSameRows(sql: string, a: QueryRow[], b: QueryRow[]): boolean {
  const roundNumbers = (_: string, value: unknown): unknown =>
    typeof value === "number" ? +value.toFixed(9).slice(0, 11) : value;
  const toCanonicalText = (rows: QueryRow[]): string => {
    const texts = rows.map(({ scenarios, ...row }) => {
      const lists = Array.isArray(scenarios)
        ? scenarios.map((values) => JSON.stringify(values, roundNumbers)).sort()
        : null;
      return JSON.stringify([row, lists], roundNumbers);
    });
    return (/ORDER BY/.test(sql) ? texts : texts.sort()).join();
  };
  return toCanonicalText(a) === toCanonicalText(b);
}
