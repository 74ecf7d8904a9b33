import type { FileStore } from "../util/files";
import type { ProgressCallback } from "./copy";
import { StudyReader } from "./reader";
import { rewriteStudy } from "./rewrite";
import type { Study } from "./study";

export interface ExcerptSpec {
  /** The trajectories that keep their transcripts. */
  trajectoryIds: string[];
  parentHash: string;
}

/** Writes a study with every row, so that its rates are those of `study`, but with only some of the transcripts. */
export async function writeStudyExcerpt(
  study: Study,
  { trajectoryIds, parentHash }: ExcerptSpec,
  store: FileStore,
  onProgress?: ProgressCallback,
): Promise<Study> {
  const { manifest } = study;
  const table = await new StudyReader(study).readTable();
  const [ids, citedIds] = [table.get("id") as string[], new Set(trajectoryIds)];
  const shards = table.get("shard")!.map((shard, row) => (citedIds.has(ids[row]) ? shard : null));
  table.set("shard", shards);
  const excerpt = { parentHash, transcripts: shards.filter((shard) => shard !== null).length };
  const provenance = { ...manifest.provenance, tables: undefined, excerpt };
  return rewriteStudy(study, { ...manifest, provenance, rows: [...ids.keys()], table }, store, onProgress);
}
