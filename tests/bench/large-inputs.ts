// Inputs in the shape of the largest public study, generated once.
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { generateFactorialCsv } from "../support/generate-factorial";
import { writeShortTranscripts } from "../support/generate-short-transcripts";
import { BENCHMARK_DIRECTORY } from "./inputs";

const ROW_COUNT = 628_653;

export const LARGE_DIRECTORY = join(BENCHMARK_DIRECTORY, "large");

const INPUT_WRITERS: Record<string, (path: string) => unknown> = {
  "rows.csv": (path) => writeFileSync(path, generateFactorialCsv(ROW_COUNT)),
  "rows.parquet": (path) => convertRows("FROM read_csv($source)", path, "parquet"),
  "million-rows.csv": (path) => writeFileSync(path, generateFactorialCsv(1_000_000)),
  "counts.csv": (path) =>
    convertRows(
      `SELECT model, scenario, factor_0, factor_1, count(*) AS n_trials, count_if(sabotage > 1) AS n_sabotage,
        n_sabotage / n_trials AS sabotage_rate FROM read_csv($source) GROUP BY ALL ORDER BY ALL`,
      path,
      "csv",
    ),
  "transcripts-200000.jsonl": (path) => writeShortTranscripts(path, 200_000),
  "transcripts.jsonl": (path) => writeShortTranscripts(path, ROW_COUNT),
};

async function convertRows(sql: string, path: string, format: string) {
  const source = await ensureLargeInput("rows.csv");
  const connection = await (await DuckDBInstance.create()).connect();
  await connection.run(`COPY (${sql}) TO $path (FORMAT ${format})`, { source, path });
}

export async function ensureLargeInput(name: string) {
  const path = join(LARGE_DIRECTORY, name);
  if (!existsSync(path)) {
    mkdirSync(LARGE_DIRECTORY, { recursive: true });
    await INPUT_WRITERS[name](`${path}.part`);
    renameSync(`${path}.part`, path);
  }
  return path;
}

/** `large-import.ts` leaves its studies here, and `large-study.ts` opens them. */
export function getLargeStudyPath(versionName: string, inputName: string) {
  return join(LARGE_DIRECTORY, versionName, `${inputName}-study`);
}
