// Finds the phrases that differ most between the sides of a sample, in a table of fixed size.
import { sum } from "d3-array";
import { computeMantelHaenszelZ } from "../../stats/stratified-test";
import { hashNgrams, visitNgrams } from "./ngrams";
import { type PatternRun, countByStratum, getTotalLength, stratifyRuns } from "./runs";

const MAX_SLOT_BITS = 20;
const MAX_CANDIDATES = 1000;
const MIN_RUN_COUNT = 4;
/** Nothing below this survives the correction, unless the sample is a small part of the study. */
const MIN_Z = 3;
/** A slot's fields: the last run that had it, the number of runs, and the sums of their residuals and variances. */
const LAST_RUN = 0;
const RUN_COUNT = 1;
const RESIDUAL = 2;
const VARIANCE = 3;
const SLOT_SIZE = 4;

/** A phrase's first occurrence in a run. */
export interface Occurrence {
  text: string;
  textIndex: number;
  start: number;
  end: number;
}

export interface Candidate {
  z: number;
  /** By the run's index in the sample. */
  occurrences: Map<number, Occurrence>;
}

interface ScoredPhrase {
  hash: number;
  z: number;
  textIndexByRun: Map<number, number>;
}

export interface ScreeningResult {
  /** The strongest first. */
  candidates: Candidate[];
  /** The number of distinct phrases in each run. */
  phraseCounts: number[];
}

/** `texts[i]` holds the strings of one scope in `runs[i]`. */
export function screenPhrases(runs: PatternRun[], texts: string[][]): ScreeningResult {
  const lengths = texts.map(getTotalLength);
  const strata = stratifyRuns(runs, lengths);
  const slotBits = Math.min(MAX_SLOT_BITS, Math.ceil(Math.log2(sum(lengths) + 2)));
  const shift = 32 - slotBits;
  const slots = new Float32Array(SLOT_SIZE << slotBits);
  const sideAShares = runs.map(({ isSideA }) => Number(isSideA));
  for (const indexes of strata) {
    const share = sum(indexes, (index) => Number(runs[index].isSideA)) / indexes.length;
    for (const index of indexes) sideAShares[index] = share;
  }

  const hashesByRun = texts.map(hashNgrams);
  const phraseCounts = runs.map(({ isSideA }, runIndex) => {
    const share = sideAShares[runIndex];
    const [residual, variance] = [Number(isSideA) - share, share * (1 - share)];
    return sum(hashesByRun[runIndex], (hashes) => addPhrases(slots, shift, hashes, runIndex, residual, variance));
  });

  // Phrases can share a slot, so the selected slots' phrases are then counted one by one.
  const scoredPhrases = [...findFirstTexts(hashesByRun, selectSlots(slots, runs.length), shift)]
    .filter(([, textIndexByRun]) => textIndexByRun.size >= MIN_RUN_COUNT)
    .map(([hash, textIndexByRun]) => {
      return { hash, textIndexByRun, z: computeMantelHaenszelZ(countByStratum(runs, strata, textIndexByRun)) };
    })
    .filter(({ z }) => Math.abs(z) >= MIN_Z)
    .sort((a, b) => Math.abs(b.z) - Math.abs(a.z));
  return { candidates: locatePhrases(scoredPhrases, texts), phraseCounts };
}

/** Adds the run `runIndex` to each of the slots of `hashes` that lacks it, and returns their number. */
function addPhrases(
  slots: Float32Array,
  shift: number,
  hashes: Int32Array,
  runIndex: number,
  residual: number,
  variance: number,
): number {
  let addedCount = 0;
  // With no branch on a slot's content, the CPU waits for many cache misses at once.
  for (let index = 0; index < hashes.length; index++) {
    const offset = (hashes[index] >>> shift) * SLOT_SIZE;
    const isNew = +(slots[offset + LAST_RUN] !== runIndex + 1);
    slots[offset + LAST_RUN] = runIndex + 1;
    slots[offset + RUN_COUNT] += isNew;
    slots[offset + RESIDUAL] += isNew * residual;
    slots[offset + VARIANCE] += isNew * variance;
    addedCount += isNew;
  }
  return addedCount;
}

/** For each phrase in a selected slot, and each run that has it, the index of the first text with it. */
function findFirstTexts(
  hashesByRun: Int32Array[][],
  isSelected: Uint8Array,
  shift: number,
): Map<number, Map<number, number>> {
  const textIndexesByHash = new Map<number, Map<number, number>>();
  for (const [runIndex, hashesByText] of hashesByRun.entries()) {
    for (const [textIndex, hashes] of hashesByText.entries()) {
      for (let index = 0; index < hashes.length; index++) {
        const hash = hashes[index];
        if (!isSelected[hash >>> shift]) continue;
        const textIndexByRun = textIndexesByHash.get(hash) ?? textIndexesByHash.set(hash, new Map()).get(hash)!;
        if (!textIndexByRun.has(runIndex)) textIndexByRun.set(runIndex, textIndex);
      }
    }
  }
  return textIndexesByHash;
}

/** Finds each phrase's range, reading only the texts that have a first occurrence, each once. */
function locatePhrases(phrases: ScoredPhrase[], texts: string[][]): Candidate[] {
  const pendingByText = texts.map(() => new Map<number, Map<number, Occurrence>>());
  const candidates = phrases.map(({ hash, z, textIndexByRun }) => {
    const occurrences = new Map<number, Occurrence>();
    for (const [runIndex, textIndex] of textIndexByRun) {
      const occurrence = { text: texts[runIndex][textIndex], textIndex, start: 0, end: 0 };
      occurrences.set(runIndex, occurrence);
      const pending = pendingByText[runIndex];
      (pending.get(textIndex) ?? pending.set(textIndex, new Map()).get(textIndex)!).set(hash, occurrence);
    }
    return { z, occurrences };
  });
  for (const [runIndex, pending] of pendingByText.entries()) {
    for (const [textIndex, occurrenceByHash] of pending) {
      visitNgrams(texts[runIndex][textIndex], (hash, start, end) => {
        const occurrence = occurrenceByHash.get(hash);
        if (occurrence?.end === 0) Object.assign(occurrence, { start, end });
      });
    }
  }
  return candidates;
}

function selectSlots(slots: Float32Array, totalRunCount: number): Uint8Array {
  const scoredSlots: [slotIndex: number, z: number][] = [];
  for (let offset = 0; offset < slots.length; offset += SLOT_SIZE) {
    const runCount = slots[offset + RUN_COUNT];
    if (runCount < MIN_RUN_COUNT || runCount === totalRunCount) continue;
    const z = Math.abs(slots[offset + RESIDUAL]) / Math.sqrt(slots[offset + VARIANCE] * (1 - runCount / totalRunCount));
    // This variance is too large for a phrase that marks a stratum, hence the margin.
    if (z >= MIN_Z - 1) scoredSlots.push([offset / SLOT_SIZE, z]);
  }
  const isSelected = new Uint8Array(slots.length / SLOT_SIZE);
  for (const [slotIndex] of scoredSlots.sort((a, b) => b[1] - a[1]).slice(0, MAX_CANDIDATES)) isSelected[slotIndex] = 1;
  return isSelected;
}
