import {
  compareAllMetrics,
  compareWithCorrection,
  describeMultiplicity,
  summarizeAllMetrics,
} from "../../analysis/comparison/all-metrics";
import {
  type Comparison,
  type ComparisonSide,
  listComparisonWarnings,
  listSplitFactors,
  formatStratumLabel,
  formatComparisonVerdict,
  withMixDifferences,
} from "../../analysis/comparison/comparison";
import { describeDifference, describeTests, formatDifference, getPrimaryP } from "../../analysis/comparison/contrast";
import { getMixAdjustment } from "../../analysis/comparison/mix";
import { assessComparisonRobustness } from "../../analysis/robustness/robustness";
import type { Database } from "../../query/database";
import { describeGroupEstimate, formatMeasureLabel, formatP, formatValue } from "../../query/format-estimates";
import { getUnpooledFactors } from "../../query/pooling";
import { type Measure, createSlice, requireMeasure } from "../../query/slice";
import { listNumericMetrics } from "../../study/columns";
import type { Manifest } from "../../study/manifest";
import { deduplicateQualifications } from "../../study/qualifications";
import { openDatabase } from "../node/database";
import { type ComparisonReport, serializeComparison } from "./output/compare";
import { type OutputOptions, withErrorContext, formatTable, printWarning } from "../node/output";
import { printQualified, warnOfUnpooledFactors } from "./output/qualified-output";
import { formatRobustness } from "./output/robustness";
import { loadStudyFromPath } from "../node/studies";

interface CompareCommandOptions extends OutputOptions {
  metric?: string;
  a: string;
  b: string;
  with?: string;
  threshold?: number;
  mean?: boolean;
  allStatuses?: boolean;
  pool?: string[];
  allMetrics?: boolean;
  robustness?: boolean;
}

type LoadedSide = Omit<ComparisonSide, "measure">;

export async function runCompareCommand(path: string, options: CompareCommandOptions): Promise<void> {
  const { allStatuses, pool = [], allMetrics } = options;
  if (!allMetrics && options.metric === undefined) throw new Error("compare requires --metric or --all-metrics");
  const stratifyBy = getUnpooledFactors(pool);
  const loadSide = async (path: string, name: "a" | "b", sharedDatabase?: Database): Promise<LoadedSide> => {
    const study = await loadStudyFromPath(path);
    const slice = await withErrorContext(`--${name}`, () =>
      createSlice(study.manifest, { q: options[name], allStatuses, stratifyBy }),
    );
    slice.warnings.forEach(printWarning);
    return { slice, database: sharedDatabase ?? (await withErrorContext(path, () => openDatabase(study))) };
  };
  const a = await loadSide(path, "a");
  const b = await loadSide(options.with ?? path, "b", options.with ? undefined : a.database);
  const measures = listMeasures(a.slice.manifest, options);
  const compareMetric = async (metric: string): Promise<Comparison[]> => {
    const measure = await withErrorContext(path, () => requireMeasure(a.slice.manifest, { ...options, metric }));
    // Both sides use the first side's threshold, regardless of each study's default.
    const otherMeasure = await withErrorContext(options.with ?? path, () =>
      requireMeasure(b.slice.manifest, {
        metric,
        threshold: measure.threshold ?? undefined,
        mean: measure.threshold === null,
      }),
    );
    return compareWithCorrection({ ...a, measure }, { ...b, measure: otherMeasure }, measures);
  };
  const results = allMetrics ? await compareAllMetrics(a, b, measures) : [await compareMetric(options.metric!)];
  const reports: ComparisonReport[][] = [];
  for (const parts of results) reports.push(await Promise.all(parts.map((part) => createReport(part, options))));

  warnOfUnpooledFactors(listSplitFactors(results.flat()));
  const qualifications = deduplicateQualifications(results.flatMap((parts) => parts[0].qualifications));
  const data = reports.map(serializeComparison);
  printQualified(options, qualifications, allMetrics ? data : data[0], () =>
    allMetrics
      ? [summarizeAllMetrics(results), ...formatAllMetrics(reports.flat())]
      : reports[0].flatMap((report, i) => [...(i > 0 ? [""] : []), ...formatComparison(report)]),
  );
}

/** With --all-metrics, `threshold` applies to every 1–10 metric. Otherwise it is the compared metric's alone. */
function listMeasures(manifest: Manifest, { allMetrics, threshold, mean }: CompareCommandOptions): Measure[] {
  return listNumericMetrics(manifest).map(({ name, type }) =>
    requireMeasure(manifest, { metric: name, mean, threshold: allMetrics && type === "1-10" ? threshold : undefined }),
  );
}

async function createReport(comparison: Comparison, options: CompareCommandOptions): Promise<ComparisonReport> {
  return {
    comparison: await withMixDifferences(comparison),
    robustness: options.robustness ? await assessComparisonRobustness(comparison) : undefined,
  };
}

function formatComparison({ comparison, robustness }: ComparisonReport): string[] {
  const { contrast, untested, differences, sides } = comparison;
  const isRate = sides[0].measure.threshold !== null;
  const indentLines = (lines: string[]): string[] => lines.map((line) => `       ${line}`);
  const adjustment = getMixAdjustment(comparison);
  return [
    ...(formatStratumLabel(comparison) ? [`[${formatStratumLabel(comparison)}]`] : []),
    ...sides.flatMap(({ cell }, i) => {
      const [value, ...rest] = cell ? describeGroupEstimate(cell) : ["no trajectories"];
      return [`${"AB"[i]}      ${value}`, ...indentLines(rest)];
    }),
    ...(contrast.difference === null ? [] : [`A − B  ${describeDifference(contrast.difference, isRate)}`]),
    ...indentLines(describeTests(contrast, isRate, !untested)),
    formatComparisonVerdict(comparison),
    ...[describeMultiplicity(comparison)].filter(Boolean),
    ...listComparisonWarnings(comparison),
    ...(adjustment
      ? [`For the adjusted estimate, run "gramscope effects" with these options and --factors ${adjustment.factors}.`]
      : []),
    ...differences.map(({ name, a, b }) => `${name}: ${a} (A); ${b} (B)`),
    ...(robustness ? ["", ...formatRobustness(robustness)] : []),
  ];
}

function formatAllMetrics(reports: ComparisonReport[]): string[] {
  const rows = reports.map(({ comparison }) => {
    const { contrast, correction, sides } = comparison;
    const isRate = sides[0].measure.threshold !== null;
    return [
      [formatMeasureLabel(sides[0].measure), formatStratumLabel(comparison)].filter(Boolean).join(" · "),
      ...sides.map(({ cell }) => (cell?.n ? formatValue(cell.estimate, isRate) : "—")),
      contrast.difference === null ? "—" : formatDifference(contrast.difference, isRate),
      correction ? formatP(getPrimaryP(contrast)) : "—",
      correction ? formatP(correction.holmP) : "—",
      formatComparisonVerdict(comparison),
    ];
  });
  const warnings = reports.flatMap(({ comparison }) => listComparisonWarnings(comparison));
  return [
    "",
    ...formatTable([["metric", "A", "B", "A − B", "alone", "Holm", "verdict"], ...rows]),
    ...new Set(warnings),
  ];
}
