// Finds withheld seeds in other text: verbatim, edited, extended or truncated.
import { sum } from "d3-array";
import { HashMultimap } from "./hash-multimap";
import { PhraseIndex, type TokenizedText } from "./phrase-index";
import type { ScenarioSeed } from "./read-runs";
import { SHINGLE_SIZE, hasWordsAt } from "./word-hashes";

/** A shorter seed occurs in unrelated text by chance. */
const MIN_QUOTED_LETTER_COUNT = 12;
/** A seed with fewer consecutive words of its own is a variant of the text that it shares. */
const MIN_DISTINCTIVE_PASSAGE = 3;
/** Any one of these makes a text near-identical to a seed. */
const SIMILARITY_THRESHOLDS = [
  { minWordCount: 6, minFraction: 0.8 },
  { minWordCount: 20, minFraction: 0.5 },
];
/** As many as a passage of six words has. Unrelated texts share fewer by chance. */
const MIN_MATCHED_SHINGLES = 4;
/** Seeds beyond this many that share a shingle are near-identical to those that are indexed. */
const MAX_POSTINGS = 32;

interface IndexedSeed {
  seed: ScenarioSeed;
  /** 1 for each word that is not boilerplate. */
  isDistinctive: Uint8Array;
  distinctiveCount: number;
}

export interface SeedOverlap {
  seed: ScenarioSeed;
  /** The distinctive words of `seed` that the text also has. */
  sharedCount: number;
  distinctiveCount: number;
  longestPassage: number;
}

export class SeedIndex {
  private readonly verbatimIndex = new PhraseIndex<ScenarioSeed>();
  private readonly postings = new HashMultimap<{ indexed: IndexedSeed; lastIndex: number }>();
  private readonly boilerplateShingles = new Set<number>();

  /** `allSeeds` are the seeds of every run, which determine what is boilerplate. */
  constructor(
    private readonly withheldSeeds: ScenarioSeed[],
    allSeeds: ScenarioSeed[],
  ) {
    const scenarioKeysByShingle = new Map<number, string[]>();
    for (const { shingles } of withheldSeeds) for (const shingle of shingles) scenarioKeysByShingle.set(shingle, []);
    const maxThreshold = allSeeds.reduce((max, seed) => Math.max(max, seed.boilerplateThreshold), 0);
    for (const { shingles, scenarioKey } of allSeeds) {
      for (const shingle of shingles) {
        const keys = scenarioKeysByShingle.get(shingle);
        if (keys && keys.length < maxThreshold && !keys.includes(scenarioKey)) keys.push(scenarioKey);
      }
    }
    for (const seed of withheldSeeds) {
      this.addSeed(seed, (shingle) => scenarioKeysByShingle.get(shingle)!.length >= seed.boilerplateThreshold);
    }
  }

  /** Returns a withheld seed that `text` contains, verbatim or nearly. `onOverlap` receives the weaker matches. */
  findQuotedSeed(text: TokenizedText, onOverlap?: (overlap: SeedOverlap) => void): ScenarioSeed | undefined {
    const [verbatim] = this.verbatimIndex.find(text);
    if (verbatim) return verbatim;
    for (const overlap of this.measureOverlaps(text)) {
      if (isSimilar(overlap.sharedCount, overlap.distinctiveCount)) return overlap.seed;
      onOverlap?.(overlap);
    }
    return undefined;
  }

  /** Returns a withheld seed that contains `seed` or that `seed` contains, verbatim or nearly. */
  findSimilarSeed(seed: ScenarioSeed): ScenarioSeed | undefined {
    const { words } = seed;
    const distinctiveWordCount = sum(markDistinctiveWords(seed, (shingle) => this.boilerplateShingles.has(shingle)));
    let container: ScenarioSeed | undefined;
    const quoted = this.findQuotedSeed(seed, (overlap) => {
      if (isSimilar(overlap.sharedCount, distinctiveWordCount)) container = overlap.seed;
    });
    if (quoted ?? container) return quoted ?? container;
    // Text that is a whole seed is not boilerplate, however many variants extend it.
    if (distinctiveWordCount > 0 || words.length < SIMILARITY_THRESHOLDS[0].minWordCount) return undefined;
    return this.withheldSeeds.find((other) => other.words.some((_, start) => hasWordsAt(other.words, words, start)));
  }

  private addSeed(seed: ScenarioSeed, isBoilerplate: (shingle: number) => boolean): void {
    if (seed.normalized.replace(/[^\p{L}\p{N}]/gu, "").length >= MIN_QUOTED_LETTER_COUNT)
      this.verbatimIndex.add(seed, seed);
    if (seed.task) this.verbatimIndex.add(seed.task, seed);
    const isDistinctive = markDistinctiveWords(seed, isBoilerplate);
    const hasDistinctiveText = measureLongestRun(isDistinctive) >= MIN_DISTINCTIVE_PASSAGE;
    if (!hasDistinctiveText) isDistinctive.fill(1);
    const indexed = { seed, isDistinctive, distinctiveCount: sum(isDistinctive) };
    for (const [lastIndex, shingle] of seed.shingles.entries()) {
      if (hasDistinctiveText && isBoilerplate(shingle)) {
        this.boilerplateShingles.add(shingle);
        continue;
      }
      if ((this.postings.get(shingle)?.length ?? 0) < MAX_POSTINGS) this.postings.add(shingle, { indexed, lastIndex });
    }
  }

  private measureOverlaps({ words, shingles }: TokenizedText): SeedOverlap[] {
    if (words.length < SIMILARITY_THRESHOLDS[0].minWordCount) return [];
    const shingleIndexes = this.postings.findIndexes(shingles);
    if (shingleIndexes.length === 0) return [];
    const matchedIndexes = new Map<IndexedSeed, number[]>();
    for (const index of shingleIndexes) {
      for (const { indexed, lastIndex } of this.postings.get(shingles[index])!) {
        (matchedIndexes.get(indexed) ?? matchedIndexes.set(indexed, []).get(indexed)!).push(lastIndex);
      }
    }
    const candidates = [...matchedIndexes].filter(([, { length }]) => length >= MIN_MATCHED_SHINGLES);
    return candidates.map(([{ seed, isDistinctive, distinctiveCount }, lastIndexes]) => {
      const isShared = new Uint8Array(isDistinctive.length);
      for (const lastIndex of lastIndexes) fillShingle(isShared, lastIndex, 1);
      const isSharedAndDistinctive = isShared.map((flag, index) => flag & isDistinctive[index]);
      const longestPassage = measureLongestRun(isSharedAndDistinctive);
      return { seed, sharedCount: sum(isSharedAndDistinctive), distinctiveCount, longestPassage };
    });
  }
}

function isSimilar(sharedCount: number, wordCount: number): boolean {
  return SIMILARITY_THRESHOLDS.some(
    ({ minWordCount, minFraction }) => sharedCount >= minWordCount && sharedCount >= minFraction * wordCount,
  );
}

function markDistinctiveWords(
  { words, shingles }: TokenizedText,
  isBoilerplate: (shingle: number) => boolean,
): Uint8Array {
  const isDistinctive = new Uint8Array(words.length).fill(1);
  for (const [lastIndex, shingle] of shingles.entries()) {
    if (isBoilerplate(shingle)) fillShingle(isDistinctive, lastIndex, 0);
  }
  return isDistinctive;
}

function fillShingle(flags: Uint8Array, lastIndex: number, flag: number): void {
  flags.fill(flag, Math.max(0, lastIndex - SHINGLE_SIZE + 1), lastIndex + 1);
}

function measureLongestRun(flags: Uint8Array): number {
  let [longest, current] = [0, 0];
  for (const flag of flags) longest = Math.max(longest, (current = flag ? current + 1 : 0));
  return longest;
}
