import { computeSha256 } from "../util/hash";

/** Random values determined by the conversation and `key`, independent of call order. */
export interface KeyedRandom {
  /** In [0, 1). */
  getUniform(key: string): number;
  pick<T>(key: string, options: readonly T[]): T;
}

export function createKeyedRandom(conversation: string): KeyedRandom {
  const getUniform = (key: string): number =>
    parseInt(computeSha256(`${conversation}\n${key}`).slice(0, 8), 16) / 2 ** 32;
  return { getUniform, pick: (key, options) => options[Math.floor(getUniform(key) * options.length)] };
}
