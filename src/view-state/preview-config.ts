import { rollups } from "d3-array";
import type { Value } from "../study/columns";
import { compareValues } from "../study/factors";
import type { Manifest } from "../study/manifest";
import { type ImportedTable, applyStudyConfig } from "../study/apply-config";
import type { StudyConfig } from "../study/config-schema";
import { validateStudyConfig } from "./validate-config";

const MAX_PREVIEW_VALUES = 24;

/** For the scenario and each derived factor, the values that it would take. */
export type StudyConfigPreview = Map<string, { distinct: number; counts: [Value, number][] }>;

/** Throws the errors that applying `setup` would throw. */
export function previewStudyConfig(
  manifest: Manifest,
  imported: ImportedTable,
  setup: StudyConfig,
): StudyConfigPreview {
  const { table, factors, metrics } = applyStudyConfig(imported, setup);
  validateStudyConfig({ ...manifest, factors, metrics, setup });
  const previewedFactors = factors.filter(({ name, derived }) => derived || name === "scenario");
  return new Map(
    previewedFactors.map(({ name, distinct }) => {
      const counts = rollups(
        table.get(name)!,
        (rows) => rows.length,
        (value) => value,
      );
      return [name, { distinct, counts: counts.sort(([a], [b]) => compareValues(a, b)).slice(0, MAX_PREVIEW_VALUES) }];
    }),
  );
}
