import { formatDifference } from "../../analysis/comparison/contrast";
import { type EffectsResult, estimateEffects } from "../../analysis/effects/effects";
import type { EffectGroup } from "../../analysis/effects/fit-effects";
import {
  describeEffectLimits,
  formatFactorLabel,
  formatLevelCounts,
  formatLevelsLabel,
  formatReferenceLabel,
  listEffectNotes,
  listEffectWarnings,
  summarizeEffects,
} from "../../analysis/effects/format-effects";
import { type Outcome, createGapOutcome, formatOutcomeLabel, isRateOutcome } from "../../analysis/effects/outcome";
import { INTERVAL_NAMES, formatKeysLabel, formatP, formatRange } from "../../query/format-estimates";
import { getUnpooledFactors } from "../../query/pooling";
import { createSlice, requireMeasure } from "../../query/slice";
import { findMetric } from "../../study/columns";
import type { Manifest } from "../../study/manifest";
import { formatTrajectoryCount } from "../../util/format";
import { getMainMetric } from "../../view-state/view-state";
import { openDatabase } from "../node/database";
import { type OutputOptions, formatTable, printWarning, withErrorContext } from "../node/output";
import { loadStudyFromPath } from "../node/studies";
import { serializeEffects } from "./output/effects";
import { printQualified, warnOfUnpooledFactors } from "./output/qualified-output";

interface EffectsCommandOptions extends OutputOptions {
  metric?: string;
  factors?: string[];
  threshold?: number;
  mean?: boolean;
  reference?: string[];
  interaction?: string[];
  by?: string;
  where?: string;
  a?: string;
  b?: string;
  allStatuses?: boolean;
  pool?: string[];
}

export async function runEffectsCommand(path: string, options: EffectsCommandOptions): Promise<void> {
  const { factors, reference, interaction, by, where, a, b, allStatuses, pool } = options;
  if (!a !== !b) throw new Error("--a and --b must be given together");
  const study = await loadStudyFromPath(path);
  const slice = createSlice(study.manifest, { q: where, allStatuses, stratifyBy: getUnpooledFactors(pool) });
  const outcome = resolveOutcome(study.manifest, options);
  const database = await withErrorContext(path, () => openDatabase(study));
  const sides = a && b ? { a, b } : undefined;
  const result = await estimateEffects(database, {
    slice,
    outcome,
    factors,
    references: reference,
    interaction,
    by,
    sides,
  });

  slice.warnings.forEach(printWarning);
  warnOfUnpooledFactors(result.groups[0]?.keys.slice(0, by ? -1 : undefined).map(({ name }) => name) ?? []);
  const notes = [...listEffectWarnings(result), ...listEffectNotes(result)];
  if (options.json) notes.forEach(printWarning);
  printQualified(options, result.qualifications, serializeEffects(result), () => [
    `${formatOutcomeLabel(outcome)}. ${summarizeEffects(result)}`,
    ...result.groups.flatMap((group) => formatGroup(group, result)),
    "",
    ...notes,
  ]);
}

function resolveOutcome(manifest: Manifest, options: EffectsCommandOptions): Outcome {
  const metric = options.metric ?? getMainMetric(manifest)?.name;
  if (metric === undefined) throw new Error("the study has no main metric, so --metric is required");
  if (metric !== "gap" || findMetric(manifest, metric))
    return { measure: requireMeasure(manifest, { ...options, metric }) };
  if (options.mean) throw new Error("the gap is a difference of two rates, so it does not take --mean");
  const [reasoning, action] = ["reasoning", "action"].map((role) => {
    const name = manifest.metrics.find((candidate) => candidate.role === role)?.name;
    return name ? requireMeasure(manifest, { metric: name, threshold: options.threshold }) : undefined;
  });
  return createGapOutcome(reasoning, action);
}

function formatGroup({ keys, n, effects }: EffectGroup, { outcome }: EffectsResult): string[] {
  if (effects.length === 0) return [];
  const isRate = isRateOutcome(outcome);
  const formatNumber = (value: number | null): string => (value === null ? "—" : formatDifference(value, isRate));
  const rows = effects.map((effect) => [
    formatFactorLabel(effect),
    `${formatLevelsLabel(effect.levels)} ${formatReferenceLabel(effect)}`,
    formatNumber(effect.difference),
    formatRange(effect.these, formatNumber),
    formatRange(effect.like, formatNumber) + (effect.like && effect.scenarios < 5 ? " (rough)" : ""),
    effect.holmP === null ? "—" : formatP(effect.holmP),
    formatNumber(effect.unadjusted),
    effect.cells.map((cell) => formatLevelCounts(cell, outcome)).join(" vs "),
    describeEffectLimits(effect),
  ]);
  const headers = ["factor", "level", isRate ? "points" : "difference", INTERVAL_NAMES.these, INTERVAL_NAMES.like];
  return [
    "",
    `${keys.length > 0 ? `[${formatKeysLabel(keys)}] ` : ""}${formatTrajectoryCount(n)}`,
    ...formatTable([[...headers, "Holm", "unadjusted", isRate ? "k/n" : "means", ""], ...rows]),
  ];
}
