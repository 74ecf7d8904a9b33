import type { EffectsResult } from "../../../analysis/effects/effects";
import { describeEffectLimits } from "../../../analysis/effects/format-effects";
import { formatValueLabel } from "../../../query/format-estimates";
import type { GroupKey } from "../../../query/groups";
import type { Value } from "../../../study/columns";
import { serializeQualifications } from "../../../study/qualification-schema";
import { serializeGroup, serializeTest } from "./intervals";

/** An interaction's two names or values are joined by a colon, as in a model formula. */
function serializeLevels(levels: GroupKey[]): Value {
  return levels.length === 1 ? levels[0].value : levels.map(({ value }) => formatValueLabel(value)).join(":");
}

export function serializeEffects({ groups, observedFactors, qualifications }: EffectsResult): object[] {
  return groups.flatMap(({ keys, effects }) =>
    effects.map((effect) => ({
      group: serializeGroup(keys),
      factor: effect.levels.map(({ name }) => name).join(":"),
      level: serializeLevels(effect.levels),
      reference: serializeLevels(effect.references),
      at: effect.at && serializeGroup([effect.at]),
      difference: effect.difference,
      unadjusted: effect.unadjusted,
      these: serializeTest(effect.these),
      like: serializeTest(effect.like),
      holmP: effect.holmP,
      scenarios: effect.scenarios,
      cells: effect.cells.map((cell) => ({ levels: serializeGroup(cell.keys), total: cell.total, n: cell.n })),
      between_scenarios: effect.isBetweenScenarios,
      inseparable_from: effect.inseparableFrom,
      observed: effect.levels.some(({ name }) => observedFactors.includes(name)),
      note: describeEffectLimits(effect) || null,
      qualifications: serializeQualifications(qualifications),
    })),
  );
}
