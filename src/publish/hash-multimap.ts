const INITIAL_FILTER_BYTES = 512;
/** One in 128 absent hashes passes a filter that is this full. A sparser one would fit less well in the CPU's cache. */
const MIN_FILTER_BYTES_PER_HASH = 16;

/** Lists of items by hash. Nearly every lookup misses, and a bit set rejects those much sooner than a `Map` does. */
export class HashMultimap<T> {
  private filter = new Uint8Array(INITIAL_FILTER_BYTES);
  private readonly itemsByHash = new Map<number, T[]>();

  add(hash: number, item: T): void {
    (this.itemsByHash.get(hash) ?? this.itemsByHash.set(hash, []).get(hash)!).push(item);
    const isFull = this.itemsByHash.size * MIN_FILTER_BYTES_PER_HASH > this.filter.length;
    if (isFull) this.filter = new Uint8Array(this.filter.length * 2);
    for (const key of isFull ? this.itemsByHash.keys() : [hash])
      this.filter[(key >> 3) & (this.filter.length - 1)] |= 1 << (key & 7);
  }

  get(hash: number): T[] | undefined {
    return this.itemsByHash.get(hash);
  }

  /** The indexes of those of `hashes` that have items, in ascending order. */
  findIndexes(hashes: Int32Array): number[] {
    const { filter, itemsByHash } = this;
    const [mask, length] = [filter.length - 1, itemsByHash.size > 0 ? hashes.length : 0];
    const indexes: number[] = [];
    for (let index = 0; index < length; index++) {
      const hash = hashes[index];
      if (filter[(hash >> 3) & mask] & (1 << (hash & 7)) && itemsByHash.has(hash)) indexes.push(index);
    }
    return indexes;
  }
}
