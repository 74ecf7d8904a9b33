// Compresses shards, on other threads if there are any, and stores them in order.
import type { Bytes } from "../util/files";
import type { Table } from "./columns";
import { writeParquet } from "./parquet-write";
import { SHARD_COLUMNS } from "./shards";

export interface ShardEncoder {
  maxPendingCount: number;
  /** Runs `encodeShard` on another thread. Never rejects: undefined means that the caller must run it. */
  tryEncode(rows: string[][]): Promise<Bytes | undefined>;
}

export function toShardTable(rows: string[][]): Table {
  return new Map(SHARD_COLUMNS.map((name, i) => [name, rows.map((row) => row[i])]));
}

export function encodeShard(rows: string[][]): Promise<Bytes> {
  return writeParquet(toShardTable(rows), "ZSTD");
}

/** Stores only during a call of its methods, so nothing is written after an import has failed. */
export class ShardQueue {
  encoder?: ShardEncoder;
  private readonly pendingShards: { shard: number; rows: string[][]; bytes?: Promise<Bytes | undefined> }[] = [];

  constructor(private readonly storeShard: (shard: number, bytes: Bytes) => Promise<void>) {}

  add(shard: number, rows: string[][]): Promise<void> {
    this.pendingShards.push({ shard, rows, bytes: this.encoder?.tryEncode(rows) });
    return this.drain(this.encoder?.maxPendingCount);
  }

  /** Stores the oldest shards until at most `maxPendingCount` are left. */
  async drain(maxPendingCount = 0): Promise<void> {
    while (this.pendingShards.length > maxPendingCount) {
      const { shard, rows, bytes } = this.pendingShards.shift()!;
      await this.storeShard(shard, (await bytes) ?? (await encodeShard(rows)));
    }
  }
}
