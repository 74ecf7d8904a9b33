import type { Table } from "./columns";
import type { Bytes } from "../util/files";
import { DECOMPRESSORS, readParquet } from "./parquet-read";
import type { Transcript } from "./transcript";

const JSON_COLUMNS = ["messages", "tools", "auditor", "judgments", "metadata"] as const;
export const SHARD_COLUMNS = ["id", "seed", ...JSON_COLUMNS];

/** A transcript's row, without its id. */
export function toShardCells(transcript: Transcript): string[] {
  return [transcript.seed, ...JSON_COLUMNS.map((name) => JSON.stringify(transcript[name]))];
}

export function parseJudgmentsCell(cells: string[]): Transcript["judgments"] {
  return JSON.parse(cells[SHARD_COLUMNS.indexOf("judgments") - 1]);
}

export function readShard(bytes: Bytes, decompressors = DECOMPRESSORS): Promise<Table> {
  return readParquet(bytes, SHARD_COLUMNS, decompressors);
}

export function findTranscript(shard: Table, id: string): Transcript | undefined {
  const row = shard.get("id")!.indexOf(id);
  if (row < 0) return undefined;
  const parsed = JSON_COLUMNS.map((name) => [name, JSON.parse(shard.get(name)![row] as string)]);
  return { seed: shard.get("seed")![row], ...Object.fromEntries(parsed) };
}
