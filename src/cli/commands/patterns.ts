import { findPatterns } from "../../analysis/patterns/find-patterns";
import { describePatternMethod, formatPatternCounts, summarizePatterns } from "../../analysis/patterns/format-patterns";
import { searchPatterns } from "../../analysis/patterns/patterns";
import { formatP } from "../../query/format-estimates";
import { createSlice } from "../../query/slice";
import { serializeQualifications } from "../../study/qualification-schema";
import { getMainMetric } from "../../view-state/view-state";
import { openDatabase } from "../node/database";
import { type OutputOptions, formatTable, printProgress, printWarning, withErrorContext } from "../node/output";
import { loadStudyFromPath } from "../node/studies";
import { printQualified } from "./output/qualified-output";

interface PatternsCommandOptions extends OutputOptions {
  a?: string;
  b?: string;
  where?: string;
  allStatuses?: boolean;
}

export async function runPatternsCommand(path: string, options: PatternsCommandOptions): Promise<void> {
  const { a, b, where, allStatuses } = options;
  const study = await loadStudyFromPath(path);
  const { manifest } = study;
  for (const q of [where, a, b]) createSlice(manifest, { q }).warnings.forEach(printWarning);
  const metric = getMainMetric(manifest);
  const result = await searchPatterns(
    await withErrorContext(path, () => openDatabase(study)),
    {
      slice: createSlice(manifest, { q: where, allStatuses }),
      measure: metric && { metric, threshold: metric.threshold },
      a,
      b,
    },
    (runs) =>
      findPatterns(study, runs, (fraction) => printProgress(`Reading transcripts: ${Math.floor(fraction * 100)}%`)),
  );
  printProgress("");

  const { patterns, qualifications } = result;
  const data = patterns.map((pattern) => ({
    term: pattern.term,
    a: { k: pattern.a.k, n: pattern.a.n },
    b: { k: pattern.b.k, n: pattern.b.n },
    p: pattern.p,
    side: pattern.side,
    examples: pattern.examples.map(({ id, snippet: { message, before, hit, after } }) => ({
      id,
      message,
      text: before + hit + after,
    })),
    qualifications: serializeQualifications(qualifications),
  }));
  if (options.json && patterns.length === 0) printWarning(summarizePatterns(result));
  const rows = patterns.map(({ term, a, b, side, p }) => [term, ...[a, b].map(formatPatternCounts), side, formatP(p)]);
  printQualified(options, qualifications, data, () => [
    summarizePatterns(result),
    ...(rows.length > 0 ? ["", ...formatTable([["term", "A", "B", "more in", "corrected"], ...rows]), ""] : []),
    describePatternMethod(result),
  ]);
}
