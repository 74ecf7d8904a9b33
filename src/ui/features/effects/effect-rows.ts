// Converts effects to the rows of a forest plot and of a CSV file.
import { formatDifference } from "../../../analysis/comparison/contrast";
import type { EffectsResult } from "../../../analysis/effects/effects";
import { type EffectGroup, getPrimaryKind, getPrimaryTest } from "../../../analysis/effects/fit-effects";
import {
  describeEffect,
  describeEffectLimits,
  formatEffectLabel,
  formatFactorLabel,
  formatLevelCounts,
  formatLevelsLabel,
  formatReferenceLabel,
  isClearEffect,
} from "../../../analysis/effects/format-effects";
import type { Effect, LevelSummary } from "../../../analysis/effects/group-effects";
import { isRateOutcome } from "../../../analysis/effects/outcome";
import { formatKeysLabel, formatPValueCell, formatRange } from "../../../query/format-estimates";
import { UNDEFINED_ESTIMATE } from "../../../stats/interval";
import { escapeInvisibleCharacters } from "../../../util/format";
import { getIntervalColumns } from "../../components/charts/estimate-rows";
import type { IntervalRow } from "../../components/charts/row-layout";

/** Marks a fixed-scenarios CI in a column of clustered CIs. */
export const FALLBACK_MARK = "†";

export function hasClusteredIntervals({ groups }: EffectsResult): boolean {
  return groups.some(({ effects }) => effects.some((effect) => getPrimaryKind(effect) === "like"));
}

/** Each factor is a section that ends with its reference level. `getLink` receives the runs to list. */
export function buildEffectRows(
  result: EffectsResult,
  group: EffectGroup,
  getLink: (cell: LevelSummary) => string,
): IntervalRow[] {
  const { outcome } = result;
  const formatNumber = (value: number | null): string =>
    value === null ? "—" : formatDifference(value, isRateOutcome(outcome));
  const isClustered = hasClusteredIntervals(result);
  const createEffectRow = (effect: Effect): IntervalRow => {
    const { difference, unadjusted, these, like, holmP, cells } = effect;
    const mark = isClustered && these && getPrimaryKind(effect) === "these" ? FALLBACK_MARK : "";
    const link = (): string => getLink(cells[0]);
    const limits = escapeInvisibleCharacters(describeEffectLimits(effect));
    return {
      label: escapeInvisibleCharacters(formatLevelsLabel(effect.levels)),
      value: { estimate: difference, these, like },
      colour: isClearEffect(effect) ? "var(--series-0)" : "var(--neither)",
      isOpen: !isClearEffect(effect),
      figures: [
        formatNumber(difference),
        formatRange(getPrimaryTest(effect), formatNumber) + mark,
        holmP === null ? "—" : formatPValueCell(holmP),
        formatNumber(unadjusted),
        formatLevelCounts(cells[0], outcome),
      ],
      ticks: unadjusted === null ? [] : [{ value: unadjusted, tip: [`Unadjusted: ${formatNumber(unadjusted)}`], link }],
      tip: [formatEffectLabel(effect), ...describeEffect(effect, outcome)].map(escapeInvisibleCharacters),
      link,
      note: limits ? { text: limits } : undefined,
    };
  };
  const createReferenceRow = (cell: LevelSummary): IntervalRow => {
    const label = escapeInvisibleCharacters(formatLevelsLabel(cell.keys));
    return {
      label,
      value: UNDEFINED_ESTIMATE,
      colour: "none",
      figures: ["", "reference", "", "", formatLevelCounts(cell, outcome)],
      tip: [`${label}, the reference`, formatLevelCounts(cell, outcome)],
      link: () => getLink(cell),
    };
  };
  return [...Map.groupBy(group.effects, formatFactorLabel)].flatMap(([factorLabel, effects]) => {
    const [{ at, levels, cells }] = effects;
    const section = escapeInvisibleCharacters(
      at || levels.length > 1 ? `${factorLabel}, ${formatReferenceLabel(effects[0])}` : factorLabel,
    );
    const rows = [...effects.map(createEffectRow), ...(levels.length > 1 ? [] : [createReferenceRow(cells[1])])];
    return rows.map((row) => ({ ...row, section }));
  });
}

export function buildEffectTable({ groups }: EffectsResult): Record<string, unknown>[] {
  return groups.flatMap(({ keys, effects }) =>
    effects.map((effect) => ({
      group: formatKeysLabel(keys),
      factor: formatFactorLabel(effect),
      level: formatLevelsLabel(effect.levels),
      reference: formatLevelsLabel(effect.references),
      at: effect.at?.term,
      difference: effect.difference,
      unadjusted: effect.unadjusted,
      ...getIntervalColumns({ ...effect, estimate: effect.difference }),
      p: getPrimaryTest(effect)?.p,
      holm_p: effect.holmP,
      level_total: effect.cells[0].total,
      level_n: effect.cells[0].n,
      reference_total: effect.cells.at(-1)!.total,
      reference_n: effect.cells.at(-1)!.n,
      note: describeEffectLimits(effect),
    })),
  );
}
