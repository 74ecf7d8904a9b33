import { type Table, type Value, getColumnTypes, findFactor } from "./columns";
import { getErrorMessage } from "../util/errors";
import type { Bytes } from "../util/files";
import { listDeferredColumns } from "./chart-table";
import {
  CHART_TABLE_FILE,
  MANIFEST_FILE,
  SUMMARIES_PER_FILE,
  TABLE_FILE,
  WITHHELD_COLUMN,
  getNumberedFilePath,
} from "./manifest";
import { DECOMPRESSORS, readParquet } from "./parquet-read";
import { AsyncLruCache } from "../util/async-lru-cache";
import { readShard, findTranscript } from "./shards";
import { type Study, loadChecksums, readVerifiedFile } from "./study";
import type { Transcript } from "./transcript";

/** Why a trajectory has no transcript: its authors withheld it, or its source had only scores. */
export type MissingTranscriptReason = "withheld" | "scores_only" | "not_cited";

export const MISSING_TRANSCRIPT_MESSAGES: Record<MissingTranscriptReason, string> = {
  withheld: "the authors withheld the text of this scenario; its scores still count",
  not_cited: "this file holds only the transcripts that its report cites; the scores of the others still count",
  scores_only: "this trajectory came with scores and no transcript",
};

const SUMMARY_CACHE_SIZE = 100;
/** `readRow` decodes this many at a time, which is one row group of a large table. */
const ROWS_PER_BLOCK = 100_000;

/** Reads rows and transcripts straight from a study's files, with no database. */
export class StudyReader {
  private readonly tableFileCache = new AsyncLruCache<Bytes>(2);
  private readonly columnCache = new AsyncLruCache<Value[]>(Infinity);
  private readonly blockCache = new AsyncLruCache<Table>(2);
  private readonly summaryCache = new AsyncLruCache<Table>(SUMMARY_CACHE_SIZE);
  private readonly shardCache = new AsyncLruCache<Table>(4);
  private isFullTableRequested = false;

  constructor(
    private readonly study: Study,
    private readonly decompressors = DECOMPRESSORS,
  ) {}

  /** The file with all of the columns `names` that takes least to download. */
  readTableBytes(names: string[] = ["id"]): Promise<Bytes> {
    const deferredNames = listDeferredColumns(this.study.manifest);
    const isInChartTable = deferredNames.length > 0 && !names.some((name) => deferredNames.includes(name));
    this.isFullTableRequested ||= !isInChartTable;
    const path = this.isFullTableRequested ? TABLE_FILE : CHART_TABLE_FILE;
    return this.tableFileCache.get(path, () => readVerifiedFile(this.study, path));
  }

  readColumn(name: string): Promise<Value[]> {
    return this.columnCache.get(name, async () => {
      const bytes = await this.readTableBytes([name]);
      const values = (await withDecodeErrorContext(TABLE_FILE, () => readParquet(bytes, [name]))).get(name)!;
      if (values.length !== this.study.manifest.trajectories) {
        throw new Error(
          `${TABLE_FILE} has ${values.length} rows, but ${MANIFEST_FILE} declares ${this.study.manifest.trajectories}`,
        );
      }
      return values;
    });
  }

  async readTable(names = [...getColumnTypes(this.study.manifest).keys()]): Promise<Table> {
    return new Map(await Promise.all(names.map(async (name) => [name, await this.readColumn(name)] as const)));
  }

  /** Every column of one row, without decoding the whole of a large table. */
  async readRow(row: number): Promise<Map<string, Value>> {
    const rowStart = row - (row % ROWS_PER_BLOCK);
    const block = await this.blockCache.get(String(rowStart), async () => {
      if (this.study.manifest.trajectories <= ROWS_PER_BLOCK) return this.readTable();
      const [bytes, names] = [await this.readTableBytes(), [...getColumnTypes(this.study.manifest).keys()]];
      const range = { rowStart, rowEnd: rowStart + ROWS_PER_BLOCK };
      return withDecodeErrorContext(TABLE_FILE, () => readParquet(bytes, names, undefined, range));
    });
    return new Map(block.entries().map(([name, values]) => [name, values[row - rowStart]]));
  }

  /** The start of the judge's summary, for lists. */
  async readSummary(row: number): Promise<string> {
    const path = getNumberedFilePath("summaries", Math.floor(row / SUMMARIES_PER_FILE));
    // A block of rows with no summaries has no file.
    if (!(path in (await loadChecksums(this.study)))) return "";
    const file = await this.summaryCache.get(path, async () =>
      readParquet(await readVerifiedFile(this.study, path), ["summary"]),
    );
    // Rows from a table come after the last summary.
    return (file.get("summary")![row % SUMMARIES_PER_FILE] as string | undefined) ?? "";
  }

  /** Sequential, so that other reads are not delayed. */
  async prefetchSummaries(signal: AbortSignal): Promise<void> {
    const rowCount = Math.min(this.study.manifest.trajectories, SUMMARY_CACHE_SIZE * SUMMARIES_PER_FILE);
    for (let row = 0; row < rowCount && !signal.aborted; row += SUMMARIES_PER_FILE) await this.readSummary(row);
  }

  /** Undefined when the study holds the row's transcript. */
  async getMissingTranscriptReason(row: number): Promise<MissingTranscriptReason | undefined> {
    if ((await this.readColumn("shard"))[row] !== null) return undefined;
    const withheld = findFactor(this.study.manifest, WITHHELD_COLUMN) && (await this.readColumn(WITHHELD_COLUMN))[row];
    return withheld ? "withheld" : this.study.manifest.provenance.excerpt ? "not_cited" : "scores_only";
  }

  async readTranscript(row: number): Promise<Transcript> {
    // Loads the checksums concurrently with the table, to save a round trip.
    const [ids, shards] = await Promise.all([
      this.readColumn("id"),
      this.readColumn("shard"),
      loadChecksums(this.study),
    ]);
    const missingReason = await this.getMissingTranscriptReason(row);
    if (missingReason) throw new Error(MISSING_TRANSCRIPT_MESSAGES[missingReason]);
    const path = getNumberedFilePath("transcripts", shards[row] as number);
    const shard = await this.shardCache.get(path, async () => {
      const bytes = await readVerifiedFile(this.study, path);
      return withDecodeErrorContext(path, () => readShard(bytes, this.decompressors));
    });
    const transcript = await withDecodeErrorContext(path, async () => findTranscript(shard, ids[row] as string));
    if (!transcript) throw new Error(`${path} lacks the transcript of ${ids[row]}`);
    return transcript;
  }
}

/** Adds `path` to decode errors. A malformed file can still match its checksum. */
function withDecodeErrorContext<T>(path: string, decode: () => Promise<T>): Promise<T> {
  return decode().catch((cause) => {
    throw new Error(`${path} cannot be read: ${getErrorMessage(cause)}`, { cause });
  });
}
