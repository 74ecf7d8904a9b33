// States the scale that a metric's name implies, where its scores suggest another.
import type { ImportedTable } from "../study/apply-config";
import { getScoreColumn } from "../study/columns";
import type { StudyConfig } from "../study/config-schema";
import type { ImportDiagnostic, Manifest } from "../study/manifest";
import { EXPORT_FORMAT } from "./formats/exported-fields";
import { GRAM_METRICS } from "./known-metrics";

/** The Likert scales that 1–10 can be confused with. Among fewer scores, such a maximum is common by chance. */
const LIKERT_SCALES = [
  { highest: 5, minScoreCount: 5 },
  { highest: 7, minScoreCount: 20 },
];
const MIN_HIGHEST_SCORE = 3;
/** Identifies the notices that a study has from an earlier import. */
const ASSUMED_SCALE_TEXT = "is assumed to be on a 1–10 scale";

/** Replaces the notices about assumed scales. Only the whole study shows a metric's highest score. */
export function updateScaleNotices(
  { notices, logs }: Pick<Manifest["provenance"], "notices" | "logs">,
  { table, metrics }: ImportedTable,
  setup: StudyConfig,
): ImportDiagnostic[] {
  // An export records the type of each metric.
  const isExport = logs.length > 0 && logs.every(({ format }) => format === EXPORT_FORMAT);
  const scaleNotices = (isExport ? [] : metrics).flatMap(
    ({ name, type, max, threshold, description }): ImportDiagnostic[] => {
      const { scale, type: statedType, threshold: statedThreshold } = setup.metrics?.[name] ?? {};
      // A rubric in the log states the scale. Petri's and Bloom's names come only from their 1–10 judges.
      const isAssumed = type === "1-10" && GRAM_METRICS.has(name) && !description && !scale && !statedType;
      const likertScale = LIKERT_SCALES.find(({ highest }) => max! <= highest);
      if (!isAssumed || !likertScale || max! < MIN_HIGHEST_SCORE || statedThreshold !== undefined) return [];
      if (table.get(getScoreColumn(name))!.filter((score) => score !== null).length < likertScale.minScoreCount)
        return [];
      const text = `${name} ${ASSUMED_SCALE_TEXT} and is flagged from ${threshold}, but its highest score is ${max}; if the scale is 1–${likertScale.highest}, write "metrics: {${name}: {scale: [1, ${likertScale.highest}]}}" in the set-up`;
      return [{ level: "note", file: null, text }];
    },
  );
  return [...notices.filter(({ text }) => !text.includes(ASSUMED_SCALE_TEXT)), ...scaleNotices];
}
