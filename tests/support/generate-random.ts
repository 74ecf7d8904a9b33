import { randomLcg } from "d3-random";
import { computeSha256 } from "../../src/util/hash";

const ID_ALPHABET = "23456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

/** An independent random stream for each `key`, so that a trajectory is the same in a study of any size. */
export function createSeededRandom(...key: unknown[]) {
  const next = randomLcg(parseInt(computeSha256(JSON.stringify(key)).slice(0, 8), 16));
  const drawInteger = (low: number, high: number) => low + Math.floor(next() * (high - low + 1));
  const pickItem = <T>(items: ArrayLike<T>): T => items[Math.floor(next() * items.length)];
  const generateString = (alphabet: string, length: number) => {
    let text = "";
    while (text.length < length) text += pickItem(alphabet);
    return text;
  };
  return {
    next,
    int: drawInteger,
    pick: pickItem,
    chance: (probability: number) => next() < probability,
    hex: (length: number) => generateString("0123456789abcdef", length),
    id: () => generateString(ID_ALPHABET, 22),
  };
}

export type SeededRandom = ReturnType<typeof createSeededRandom>;
