// Screens a sample for candidate phrases, then counts and tests each on every run, exactly as its filter term would.
import { mean, sum } from "d3-array";
import { type Snippet, createFirstHitFinder } from "../../search/hits";
import { formatSearchTerm, toRegExp } from "../../search/search";
import { computeExactStratifiedP, computeMantelHaenszelZ } from "../../stats/stratified-test";
import { ALPHA } from "../../stats/interval";
import type { ProgressCallback } from "../../study/copy";
import type { Study } from "../../study/study";
import { mergePhrases } from "./merge-phrases";
import {
  PATTERN_SCOPES,
  type PatternRun,
  type PatternScope,
  type ScopeTexts,
  countByStratum,
  getTotalLength,
  readRunTexts,
  stratifyRuns,
} from "./runs";
import { sampleRuns } from "./sample-runs";
import { screenPhrases } from "./screen-phrases";

const MAX_PATTERN_COUNT = 24;
const MAX_EXAMPLE_COUNT = 2;

export interface Pattern {
  term: string;
  scope: PatternScope;
  a: { k: number; n: number };
  b: { k: number; n: number };
  /** The side on which it is more common within strata. The raw counts can point the other way. */
  side: "A" | "B";
  /** Corrected for the number of candidates. */
  p: number;
  examples: { id: string; isSideA: boolean; snippet: Snippet }[];
}

export interface PatternScan {
  /** The strongest first. */
  patterns: Pattern[];
  sampleSize: number;
}

interface Finalist {
  scope: PatternScope;
  phrase: string;
  z: number;
}

/** Every one of `runs` must have a transcript. */
export async function findPatterns(
  study: Study,
  runs: PatternRun[],
  onProgress?: ProgressCallback,
): Promise<PatternScan> {
  const sample = sampleRuns(study.manifest, runs);
  const { finalists, meanPhraseCounts } = await screenSample(study, sample, (fraction) => onProgress?.(fraction / 2));
  if (finalists.length === 0) return { patterns: [], sampleSize: sample.length };

  const counters = finalists.map(({ scope, phrase }) => {
    const search = { scope, pattern: phrase, regex: false };
    const examples: Pattern["examples"] = [];
    return {
      scope,
      term: formatSearchTerm(search),
      regExp: toRegExp(search),
      find: createFirstHitFinder(search),
      hits: new Set<number>(),
      examples,
    };
  });
  const scannedRuns: PatternRun[] = [];
  const lengths = new Map(PATTERN_SCOPES.map((scope) => [scope, [] as number[]]));
  for await (const { run, id, messages, texts } of readRunTexts(study, runs)) {
    for (const { scope, regExp, find, hits, examples } of counters) {
      if (!texts[scope].some((text) => text.search(regExp) >= 0)) continue;
      hits.add(scannedRuns.length);
      const sideExamples = examples.filter(({ isSideA }) => isSideA === run.isSideA);
      if (sideExamples.length === MAX_EXAMPLE_COUNT) continue;
      const snippet = find(messages)!;
      const isRepeated = sideExamples.some(
        ({ snippet: { before, after } }) => before === snippet.before && after === snippet.after,
      );
      if (!isRepeated) examples.push({ id, isSideA: run.isSideA, snippet });
    }
    for (const scope of PATTERN_SCOPES) lengths.get(scope)!.push(getTotalLength(texts[scope]));
    scannedRuns.push(run);
    onProgress?.((1 + scannedRuns.length / runs.length) / 2);
  }

  const totalPhraseCount = sum(runs, ({ isSideA }) => meanPhraseCounts[Number(isSideA)]);
  const strataByScope = new Map([...lengths].map(([scope, values]) => [scope, stratifyRuns(scannedRuns, values)]));
  const unbandedStrata = [...Map.groupBy(scannedRuns.keys(), (index) => scannedRuns[index].group).values()];
  const results = counters.map(({ scope, term, hits, examples }) => {
    const strata = countByStratum(scannedRuns, strataByScope.get(scope)!, hits);
    const z = computeMantelHaenszelZ(strata);
    // The behaviour can itself change the length, and then matching on length creates differences in unrelated text.
    const groups = countByStratum(scannedRuns, unbandedStrata, hits);
    const isConsistent = z * computeMantelHaenszelZ(groups) > 0;
    const uncorrectedP = isConsistent ? Math.max(...[strata, groups].map(computeExactStratifiedP)) : 1;
    // A weighted Bonferroni correction. A phrase's weight is its share of all (phrase, run) pairs, which does not
    // depend on the sides, and the weights sum to 1.
    const p = Math.min(1, (uncorrectedP * totalPhraseCount) / Math.max(1, hits.size));
    const [a, b] = [true, false].map((isSideA) => ({
      k: [...hits].filter((index) => scannedRuns[index].isSideA === isSideA).length,
      n: scannedRuns.filter((run) => run.isSideA === isSideA).length,
    }));
    const sideExamples = examples.filter(({ isSideA }) => isSideA === z > 0);
    const pattern: Pattern = { term, scope, a, b, side: z > 0 ? "A" : "B", p, examples: sideExamples };
    return { pattern, z };
  });
  // What side A has comes before the equally strong complement that it lacks.
  const getStrength = (z: number): number => Math.abs(z) + (z > 0 ? 1e-6 : 0);
  const significant = results.filter(({ pattern }) => pattern.p < ALPHA);
  significant.sort((a, b) => getStrength(b.z) - getStrength(a.z));
  return { patterns: significant.map(({ pattern }) => pattern), sampleSize: sample.length };
}

/** `meanPhraseCounts` has the mean number of distinct phrases in a run of side B, and of side A. */
async function screenSample(
  study: Study,
  sample: PatternRun[],
  onProgress: ProgressCallback,
): Promise<{ finalists: Finalist[]; meanPhraseCounts: number[] }> {
  const [runs, texts]: [PatternRun[], ScopeTexts[]] = [[], []];
  for await (const item of readRunTexts(study, sample)) {
    runs.push(item.run);
    onProgress(texts.push(item.texts) / sample.length);
  }
  const meanPhraseCounts = [0, 0];
  const finalists = PATTERN_SCOPES.flatMap((scope) => {
    const { candidates, phraseCounts } = screenPhrases(
      runs,
      texts.map((runTexts) => runTexts[scope]),
    );
    for (const side of [0, 1])
      meanPhraseCounts[side] += mean(phraseCounts.filter((_, index) => Number(runs[index].isSideA) === side)) ?? 0;
    return mergePhrases(candidates, MAX_PATTERN_COUNT / 2).map((merged) => ({ ...merged, scope }));
  });
  finalists.sort((a, b) => Math.abs(b.z) - Math.abs(a.z));
  // The question is usually what side A does, so what it lacks must not fill the list.
  const surplus = new Set(finalists.filter(({ z }) => z < 0).slice(MAX_PATTERN_COUNT / 3));
  return {
    finalists: finalists.filter((finalist) => !surplus.has(finalist)).slice(0, MAX_PATTERN_COUNT),
    meanPhraseCounts,
  };
}
