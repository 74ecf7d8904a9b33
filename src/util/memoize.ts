const MAX_CACHE_SIZE = 10_000;

/** Caches a pure function of a key name, which every record of a large import repeats. */
export function memoizeByName<Result>(compute: (name: string) => Result): (name: string) => Result {
  const cache = new Map<string, Result>();
  return (name) => {
    let result = cache.get(name);
    if (result === undefined) {
      if (cache.size === MAX_CACHE_SIZE) cache.clear();
      cache.set(name, (result = compute(name)));
    }
    return result;
  };
}
