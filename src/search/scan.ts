import { loadWasmDecompressors } from "../study/bulk-reader";
import { getErrorMessage } from "../util/errors";
import type { Bytes } from "../util/files";
import { readParquet } from "../study/parquet-read";
import { StudyReader } from "../study/reader";
import { type Study, readVerifiedFile } from "../study/study";
import type { Transcript } from "../study/transcript";
import { type ShardLocation, type TrajectoryRef, locateTranscripts } from "./transcript-locations";

/** Shards fetched ahead of the one being decoded. */
const PREFETCH_FILE_COUNT = 4;

const decoder = new TextDecoder();
export const decodeUtf8 = (bytes: Uint8Array): string => decoder.decode(bytes);

export type ScannedTranscript<Part extends keyof Transcript> = TrajectoryRef &
  (
    | { transcript: Pick<Transcript, Part>; problem?: undefined }
    /** Without a `problem`, the study holds none: it was withheld, or has scores only. */
    | { transcript?: undefined; problem?: string }
  );

/** A transcript's parts as UTF-8 bytes in `stored`, or the read error in `problem`. */
export type RawTranscript<Part extends keyof Transcript> = TrajectoryRef & {
  stored?: Record<Part, Uint8Array>;
  problem?: string;
};

/**
 * Yields every trajectory, or each of `rows`, once, with `parts` of its transcript, holding only a few files at a time.
 * One that cannot be read is yielded with the cause. In a worker, call `loadZstd` with `wasmUrl` first.
 */
export async function* scanTranscripts<Part extends keyof Transcript>(
  study: Study,
  parts: readonly Part[],
  rows?: number[],
): AsyncGenerator<ScannedTranscript<Part>> {
  const { shards, withoutTranscript } = await locateTranscripts(new StudyReader(study), rows);
  yield* withoutTranscript;
  for await (const shard of scanShards(study, shards, parts)) {
    for (const { stored, ...trajectory } of shard)
      yield stored ? parseTranscript(trajectory, stored, parts) : trajectory;
  }
}

export function parseTranscript<Part extends keyof Transcript>(
  { row, id }: TrajectoryRef,
  stored: Record<Part, Uint8Array>,
  parts: readonly Part[],
): ScannedTranscript<Part> {
  try {
    const entries = parts.map((part) => [
      part,
      part === "seed" ? decodeUtf8(stored[part]) : JSON.parse(decodeUtf8(stored[part])),
    ]);
    return { row, id, transcript: Object.fromEntries(entries) };
  } catch (error) {
    return { row, id, problem: `the transcript of ${id}: ${getErrorMessage(error)}` };
  }
}

/** Like `scanTranscripts`, but yields unparsed bytes a shard at a time, so that workers can split `shards`. */
export async function* scanShards<Part extends keyof Transcript>(
  study: Study,
  shards: ShardLocation[],
  parts: readonly Part[],
): AsyncGenerator<RawTranscript<Part>[]> {
  const loadShard = ({ path }: ShardLocation): Promise<Bytes | string> =>
    readVerifiedFile(study, path).catch(getErrorMessage);
  const pendingReads = shards.slice(0, PREFETCH_FILE_COUNT).map(loadShard);
  for (const [i, shard] of shards.entries()) {
    if (i + PREFETCH_FILE_COUNT < shards.length) pendingReads.push(loadShard(shards[i + PREFETCH_FILE_COUNT]));
    const bytes = await pendingReads.shift()!;
    const toFailedRows = (problem: string): RawTranscript<Part>[] =>
      shard.trajectories.map((trajectory) => ({ ...trajectory, problem }));
    if (typeof bytes === "string") {
      yield toFailedRows(bytes);
      continue;
    }
    yield await decodeShard(bytes, shard, parts).catch((error) =>
      toFailedRows(`${shard.path} cannot be read: ${getErrorMessage(error)}`),
    );
  }
}

async function decodeShard<Part extends keyof Transcript>(
  bytes: Bytes,
  { path, trajectories }: ShardLocation,
  parts: readonly Part[],
): Promise<RawTranscript<Part>[]> {
  const table = await readParquet(bytes, ["id", ...parts], await loadWasmDecompressors(), { asBytes: true });
  const getColumn = (name: string): Uint8Array[] => table.get(name) as unknown as Uint8Array[];
  // Reversed, so that of two rows with one id the first is searched, which is the one that a reader is shown.
  const rowIndexById = new Map(
    getColumn("id")
      .map((id, rowIndex) => [decodeUtf8(id), rowIndex] as const)
      .reverse(),
  );
  return trajectories.map(({ row, id }) => {
    const rowIndex = rowIndexById.get(id);
    if (rowIndex === undefined) return { row, id, problem: `${path} lacks the transcript of ${id}` };
    const stored = Object.fromEntries(parts.map((part) => [part, getColumn(part)[rowIndex]]));
    return { row, id, stored: stored as Record<Part, Uint8Array> };
  });
}
