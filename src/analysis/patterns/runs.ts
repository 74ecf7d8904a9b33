// The runs that a pattern search compares, their texts, and the strata within which they are compared.
import { range, sum } from "d3-array";
import { getPartScope } from "../../search/hits";
import { scanTranscripts } from "../../search/scan";
import type { SearchScope } from "../../search/search";
import type { StratumCounts } from "../../stats/stratified-test";
import type { Study } from "../../study/study";
import { type Message, getPartTexts } from "../../study/transcript";

export const PATTERN_SCOPES = ["tool", "reasoning", "speech", "user", "system"] as const satisfies SearchScope[];
export type PatternScope = (typeof PATTERN_SCOPES)[number];

export interface PatternRun {
  row: number;
  isSideA: boolean;
  /** Equal for runs of one scenario and of the same levels of the factors that are held fixed. */
  group: string;
}

/** The strings that a search of each scope reads. */
export type ScopeTexts = Record<PatternScope, string[]>;

/** Added to every length, so that a phrase does not by itself move a short text into another stratum. */
const LENGTH_OFFSET = 400;

export async function* readRunTexts(
  study: Study,
  runs: PatternRun[],
): AsyncGenerator<{ run: PatternRun; id: string; messages: Message[]; texts: ScopeTexts }> {
  const runsByRow = new Map(runs.map((run) => [run.row, run]));
  const rows = [...runsByRow.keys()].sort((a, b) => a - b);
  for await (const { row, id, transcript, problem } of scanTranscripts(study, ["messages"], rows)) {
    if (!transcript) throw new Error(problem);
    const texts: ScopeTexts = { tool: [], reasoning: [], speech: [], user: [], system: [] };
    for (const message of transcript.messages) {
      for (const part of message.parts) {
        const scope = getPartScope(message, part);
        if (scope !== "text") texts[scope].push(...(part.type === "call" ? [part.name] : []), ...getPartTexts(part));
      }
    }
    yield { run: runsByRow.get(row)!, id, messages: transcript.messages, texts };
  }
}

export function getTotalLength(texts: string[]): number {
  return sum(texts, (text) => text.length);
}

/**
 * Splits each group into bands of similar `lengths`, and returns the indexes of the runs in each band that has both
 * sides. Bands narrow with the number of runs, since a larger study detects a smaller difference in length.
 */
export function stratifyRuns(runs: PatternRun[], lengths: number[]): number[][] {
  const maxRatio = 1 + 6 / Math.sqrt(runs.length);
  const bands: number[][] = [];
  // A run with no text of this kind cannot have any phrase.
  const indexesWithText = range(runs.length).filter((index) => lengths[index] > 0);
  for (const indexes of Map.groupBy(indexesWithText, (index) => runs[index].group).values()) {
    let maxLength = -1;
    for (const index of indexes.sort((a, b) => lengths[a] - lengths[b])) {
      if (lengths[index] > maxLength) {
        maxLength = (lengths[index] + LENGTH_OFFSET) * maxRatio - LENGTH_OFFSET;
        bands.push([]);
      }
      bands.at(-1)!.push(index);
    }
  }
  return bands.filter((band) => new Set(band.map((index) => runs[index].isSideA)).size === 2);
}

export function countByStratum(
  runs: PatternRun[],
  strata: number[][],
  hits: { has(index: number): boolean },
): StratumCounts[] {
  return strata.map((indexes) => {
    const counts = { total: indexes.length, sideACount: 0, eventCount: 0, sideAEventCount: 0 };
    for (const index of indexes) {
      const [isSideA, isHit] = [Number(runs[index].isSideA), Number(hits.has(index))];
      counts.sideACount += isSideA;
      counts.eventCount += isHit;
      counts.sideAEventCount += isSideA * isHit;
    }
    return counts;
  });
}
