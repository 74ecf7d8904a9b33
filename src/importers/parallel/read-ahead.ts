// Converts the files, samples or lines of an import in workers, ahead of the loop that consumes them in order.
import { STREAMING_THRESHOLD_BYTES } from "../../util/limits";
import type { ImportedTrajectory, LogReporter } from "../trajectory";
import type { ImportPool, PoolTasks } from "./pool";

const BATCH_BYTES = 2 ** 20;
const MAX_BATCH_LENGTH = 2000;
const BATCHES_PER_WORKER = 3;
/** Bounds the memory of all workers together, when single items are large. */
const MAX_PENDING_BYTES = 2 * STREAMING_THRESHOLD_BYTES;
/** After this many batches in a row with no result, the input is taken to be of a kind that workers cannot convert. */
const MAX_FAILED_BATCHES = 4;

/** What a worker made of one item. */
export interface ConvertedItem {
  /** The arguments of the last call of `LogReporter.setFormat`. */
  format?: Parameters<LogReporter["setFormat"]>;
  notes?: string[];
  trajectories: ImportedTrajectory[];
}

export interface BatchConverter<Item> {
  /** The bytes of text in `item`. */
  getSize(item: Item): number;
  canConvert(item: Item): boolean;
  /** One entry for each item. */
  convert(api: PoolTasks, items: Item[]): Promise<(ConvertedItem | undefined)[]>;
}

/** Without `converted`, the consumer converts `item` itself. That includes every item with an error. */
export interface ReadAheadEntry<Item> {
  item: Item;
  converted?: ConvertedItem;
}

/** Reports what the worker's reader reported, and returns its trajectories. */
export function applyConvertedItem(converted: ConvertedItem, report: LogReporter): ImportedTrajectory[] {
  if (converted.format) report.setFormat(...converted.format);
  for (const text of converted.notes ?? []) report.addDiagnostic("note", text);
  return converted.trajectories;
}

/** Yields each of `items` in order. An error in `items` is thrown after the items before it have been yielded. */
export async function* readAhead<Item>(
  items: AsyncIterable<Item> | Iterable<Item>,
  pool: ImportPool | undefined,
  converter: BatchConverter<Item>,
): AsyncGenerator<ReadAheadEntry<Item>> {
  const queue: { entries: Promise<ReadAheadEntry<Item>[]>; size: number }[] = [];
  let batch = { entries: [] as ReadAheadEntry<Item>[], selected: [] as ReadAheadEntry<Item>[], size: 0 };
  let [pendingBytes, failedBatchCount] = [0, 0];

  const convertBatch = async ({ entries, selected }: typeof batch): Promise<ReadAheadEntry<Item>[]> => {
    if (selected.length === 0) return entries;
    const selectedItems = selected.map(({ item }) => item);
    const results = await pool!.tryRun((api) => converter.convert(api, selectedItems));
    failedBatchCount = results?.some(Boolean) ? 0 : failedBatchCount + 1;
    for (const [index, entry] of selected.entries()) entry.converted = results?.[index];
    return entries;
  };
  const submitBatch = (): void => {
    queue.push({ entries: convertBatch(batch), size: batch.size });
    pendingBytes += batch.size;
    batch = { entries: [], selected: [], size: 0 };
  };
  const dequeueBatch = (): Promise<ReadAheadEntry<Item>[]> => {
    pendingBytes -= queue[0].size;
    return queue.shift()!.entries;
  };

  let failure: { error: unknown } | undefined;
  try {
    for await (const item of items) {
      const size = converter.getSize(item);
      const isSelected =
        pool &&
        failedBatchCount < MAX_FAILED_BATCHES &&
        size <= STREAMING_THRESHOLD_BYTES &&
        converter.canConvert(item);
      const entry = { item };
      if (!isSelected && batch.entries.length === 0 && queue.length === 0) {
        yield entry;
        continue;
      }
      batch.entries.push(entry);
      if (isSelected) batch.selected.push(entry);
      batch.size += size;
      if (batch.size < BATCH_BYTES && batch.entries.length < MAX_BATCH_LENGTH) continue;
      submitBatch();
      while (queue.length > pool!.workerCount * BATCHES_PER_WORKER || pendingBytes > MAX_PENDING_BYTES)
        yield* await dequeueBatch();
    }
  } catch (error) {
    failure = { error };
  }
  submitBatch();
  while (queue.length > 0) yield* await dequeueBatch();
  if (failure) throw failure.error;
}
