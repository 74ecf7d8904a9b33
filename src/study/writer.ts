import { max } from "d3-array";
import { COUNTED_EVENT_FACTOR, countTrials } from "./counted-events";
import { type Table, getColumnTypes, getScoreColumn } from "./columns";
import { type Bytes, type FileStore, encodeJson } from "../util/files";
import { computeFileSha256 } from "../util/hash";
import {
  CHART_TABLE_FILE,
  CHECKSUMS_FILE,
  type Checksums,
  STUDY_FORMAT,
  MANIFEST_FILE,
  type Manifest,
  SUMMARIES_PER_FILE,
  TABLE_FILE,
  STUDY_FORMAT_VERSION,
  getNumberedFilePath,
} from "./manifest";
import { MIN_CHART_TABLE_ROWS, isDeferrable } from "./chart-table";
import { omitParquetColumns } from "./parquet-project";
import { writeParquet } from "./parquet-write";
import { type ConfiguredTable, type ImportedTable, applyStudyConfig } from "./apply-config";
import type { StudyConfig } from "./config-schema";
import { ShardQueue, toShardTable } from "./shard-queue";
import { readShard, toShardCells, findTranscript } from "./shards";
import { type Study, openStudy } from "./study";
import type { Transcript } from "./transcript";

// About 250 kB once compressed: one quick request on any host, and small enough to checksum whole.
const MAX_SHARD_CHARACTERS = 900_000;

export interface StudyContents {
  imported: ImportedTable;
  setup: StudyConfig;
  /** Used when the config has no title. */
  title: string;
  provenance: Manifest["provenance"];
}

/** Writes transcripts as they arrive. The store holds a study only once `finish` has returned. */
export class StudyWriter {
  readonly shardQueue = new ShardQueue((shard, bytes) =>
    this.writeFile(getNumberedFilePath("transcripts", shard), bytes),
  );
  private pendingRows = new Map<string, string[]>();
  private pendingCharacterCount = 0;
  private shardIndex: number;

  /** `files` lists what the store already holds. */
  constructor(
    private readonly store: FileStore,
    private readonly files: Checksums = {},
  ) {
    const shardNumbers = Object.keys(files).flatMap((path) => /^transcripts\/(\d+)/.exec(path)?.[1] ?? []);
    this.shardIndex = (max(shardNumbers, Number) ?? -1) + 1;
  }

  /** Returns the index of the transcript's shard. */
  addTranscript(id: string, transcript: Transcript): Promise<number> {
    return this.addTranscriptCells(id, toShardCells(transcript));
  }

  /** Like `addTranscript`, for the result of `toShardCells`. */
  async addTranscriptCells(id: string, cells: string[]): Promise<number> {
    const row = [id, ...cells];
    const size = row.reduce((total, text) => total + text.length, 0);
    // A replaced transcript is removed later by id, so its replacement goes in another shard.
    if (this.pendingCharacterCount + size > MAX_SHARD_CHARACTERS || this.pendingRows.has(id)) await this.flush();
    this.pendingRows.set(id, row);
    this.pendingCharacterCount += size;
    return this.shardIndex;
  }

  /** Stores another study's shard unchanged. Returns its index in this study. */
  async addShard(bytes: Bytes): Promise<number> {
    await this.flush();
    await this.writeFile(getNumberedFilePath("transcripts", this.shardIndex), bytes);
    return this.shardIndex++;
  }

  async readTranscript(shard: number, id: string): Promise<Transcript> {
    return findTranscript(await this.readShardTable(shard), id)!;
  }

  /** Rewrites each transcript in `shard`. A transcript is removed if `edit` returns undefined. */
  async editShard(shard: number, edit: (id: string, transcript: Transcript) => Transcript | undefined): Promise<void> {
    const table = await this.readShardTable(shard);
    const rows = (table.get("id") as string[]).flatMap((id) => {
      const edited = edit(id, findTranscript(table, id)!);
      return edited ? [[id, ...toShardCells(edited)]] : [];
    });
    if (shard === this.shardIndex) this.pendingRows = new Map(rows.map((row) => [row[0], row]));
    else await this.shardQueue.add(shard, rows);
  }

  /** Both lists are in the table's row order. */
  async addSummaries(ids: string[], summaries: string[]): Promise<void> {
    for (let start = 0; start < ids.length; start += SUMMARIES_PER_FILE) {
      const table: Table = new Map([
        ["id", ids.slice(start, start + SUMMARIES_PER_FILE)],
        ["summary", summaries.slice(start, start + SUMMARIES_PER_FILE)],
      ]);
      if (!table.get("summary")!.some(Boolean)) continue;
      await this.writeFile(
        getNumberedFilePath("summaries", start / SUMMARIES_PER_FILE),
        await writeParquet(table, "ZSTD"),
      );
    }
  }

  finish({ imported, ...metadata }: StudyContents): Promise<Study> {
    return this.finishConfigured(applyStudyConfig(imported, metadata.setup), metadata);
  }

  /** Like `finish`, for a table whose config is already applied. */
  async finishConfigured(configuredTable: ConfiguredTable, metadata: Omit<StudyContents, "imported">): Promise<Study> {
    await this.flush();
    await this.shardQueue.drain();
    const { table, factors, metrics } = configuredTable;
    const { setup, title, provenance } = metadata;
    const names = [...factors.map((factor) => factor.name), ...metrics.map((metric) => getScoreColumn(metric.name))];
    const orderedTable: Table = new Map(names.map((name) => [name, table.get(name) ?? []]));
    const isLarge = table.get("id")!.length >= MIN_CHART_TABLE_ROWS;
    const bytes = await writeParquet(orderedTable, isLarge ? "ZSTD" : "SNAPPY", getColumnTypes({ factors, metrics }));
    await this.writeFile(TABLE_FILE, bytes);
    const deferredNames = factors.filter(isDeferrable).map(({ name }) => name);
    if (isLarge) await this.writeFile(CHART_TABLE_FILE, omitParquetColumns(bytes, deferredNames));
    const numberedFiles = Object.entries(this.files).filter(([path]) => path.includes("/"));
    await this.writeFile(
      CHECKSUMS_FILE,
      encodeJson(Object.fromEntries(numberedFiles.sort(([a], [b]) => (a < b ? -1 : 1)))),
    );
    const manifest: Manifest = {
      format: STUDY_FORMAT,
      version: isLarge ? STUDY_FORMAT_VERSION : 1,
      title: setup.title ?? title,
      trajectories: table.get("id")!.length,
      ...(table.has(COUNTED_EVENT_FACTOR) && { trials: countTrials(table, factors) }),
      factors,
      metrics,
      setup,
      provenance,
      files: {
        [TABLE_FILE]: this.files[TABLE_FILE],
        ...(isLarge && { [CHART_TABLE_FILE]: this.files[CHART_TABLE_FILE] }),
        [CHECKSUMS_FILE]: this.files[CHECKSUMS_FILE],
      },
    };
    await this.store.write(MANIFEST_FILE, encodeJson(manifest));
    return openStudy(this.store);
  }

  async readShardTable(shard: number): Promise<Table> {
    if (shard === this.shardIndex) return toShardTable([...this.pendingRows.values()]);
    await this.shardQueue.drain();
    return readShard((await this.store.read(getNumberedFilePath("transcripts", shard)))!);
  }

  private async flush(): Promise<void> {
    if (this.pendingRows.size === 0) return;
    const rows = [...this.pendingRows.values()];
    this.pendingRows.clear();
    this.pendingCharacterCount = 0;
    await this.shardQueue.add(this.shardIndex++, rows);
  }

  private async writeFile(path: string, bytes: Bytes): Promise<void> {
    this.files[path] = { bytes: bytes.length, sha256: await computeFileSha256(bytes) };
    await this.store.write(path, bytes);
  }
}
