import { getNumberedFilePath } from "../study/manifest";
import type { StudyReader } from "../study/reader";
import { AsyncLruCache } from "../util/async-lru-cache";

export interface TrajectoryRef {
  row: number;
  id: string;
}

export interface ShardLocation {
  path: string;
  trajectories: TrajectoryRef[];
}

interface TranscriptLocations {
  shards: ShardLocation[];
  /** The trajectories that have no transcript. */
  withoutTranscript: TrajectoryRef[];
}

const locationCaches = new WeakMap<StudyReader, AsyncLruCache<TranscriptLocations>>();

/**
 * Groups the trajectories at `rows` by shard. Without `rows`, groups them all and caches the result per reader, since
 * the page calls it on every keystroke of a search.
 */
export function locateTranscripts(reader: StudyReader, rows?: number[]): Promise<TranscriptLocations> {
  if (rows) return readTranscriptLocations(reader, rows);
  if (!locationCaches.has(reader)) locationCaches.set(reader, new AsyncLruCache(1));
  return locationCaches.get(reader)!.get("all", () => readTranscriptLocations(reader));
}

async function readTranscriptLocations(reader: StudyReader, rows?: number[]): Promise<TranscriptLocations> {
  const [ids, shardIndexes] = await Promise.all([reader.readColumn("id"), reader.readColumn("shard")]);
  const shards = new Map<number, ShardLocation>();
  const withoutTranscript: TrajectoryRef[] = [];
  for (const row of rows ?? ids.keys()) {
    const shardIndex = shardIndexes[row] as number | null;
    if (shardIndex !== null && !shards.has(shardIndex)) {
      shards.set(shardIndex, { path: getNumberedFilePath("transcripts", shardIndex), trajectories: [] });
    }
    (shardIndex === null ? withoutTranscript : shards.get(shardIndex)!.trajectories).push({
      row,
      id: ids[row] as string,
    });
  }
  return { shards: [...shards.values()], withoutTranscript };
}
