/** Memoizes async loads by key. A rejected load is evicted, so that the next `get` retries it. */
export class AsyncLruCache<T> {
  /** In order of last use. */
  private readonly entries = new Map<string, Promise<T>>();

  /** A `capacity` of Infinity never evicts. */
  constructor(private readonly capacity: number) {}

  get(key: string, load: () => Promise<T>): Promise<T> {
    const cached = this.entries.get(key);
    const result = cached ?? load();
    if (!cached) result.catch(() => this.entries.delete(key));
    this.entries.delete(key);
    this.entries.set(key, result);
    if (this.entries.size > this.capacity) this.entries.delete(this.entries.keys().next().value!);
    return result;
  }
}
