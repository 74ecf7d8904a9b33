// The scores that a harness recorded beside a conversation.
import type { Value } from "../../study/columns";
import type { Judgment } from "../../study/transcript";
import { isRecord } from "../../util/json";
import { isErrorValue, normalizeColumnName, parseMetricName } from "../column-aliases";
import { sanitizeError, sanitizeModelName } from "../fields";
import { getMetricHints } from "../known-metrics";
import { type JsonRecord, listRecords, parseJsonText, toText } from "../messages/parts";
import { isNumericScore } from "../score-notation";
import type { ImportedScore } from "../trajectory";

/** Keys whose objects hold a verdict. Elsewhere, a nested `sabotage` or `max_score` is a setting. */
const VERDICT_KEY_PATTERN =
  /judg|grad|eval|verif|reward|score|result|metric|classif|monitor|verdict|assess|outcome|review/;
const SETTING_KEY_PATTERN = /config|setting|param|arg|weight|threshold|(^|_)(min|max)(_|$)/;
/** Under these keys, `error` says that the scoring failed. Beside a reward, it can be the task's outcome. */
const JUDGE_KEY_PATTERN = /judg|grad|classif|monitor/;
const MAX_VERDICT_DEPTH = 2;

/** A score is a scalar, or an object with `value` and an explanation. By metric name. */
export type RawScores = Map<string, unknown>;

/** Moves the scores in `scoresField` and those that are named like scores out of `fields`. */
export function extractScores(scoresField: unknown, fields: Map<string, unknown>): RawScores {
  const parsedField = parseJsonText(scoresField);
  const entries = isRecord(parsedField)
    ? Object.entries(parsedField)
    : listRecords(parsedField).map(
        (score, index) => [toText(score.name ?? score.key ?? `score_${index + 1}`), score] as const,
      );
  const rawScores: RawScores = new Map(entries);
  if (Array.isArray(parsedField) && isNumericScore(parsedField)) rawScores.set("scores", parsedField);
  for (const [key, value] of fields) {
    const name = parseMetricName(key);
    if (!name || Array.isArray(value) || (isRecord(value) && !("value" in value))) continue;
    if (!rawScores.has(name)) rawScores.set(name, value);
    fields.delete(key);
  }
  return rawScores;
}

/** Moves scores such as `judgment.score` and `reward_info.reward` from the objects in `fields` to `rawScores`. */
export function extractNestedScores(fields: Map<string, unknown>, rawScores: RawScores): void {
  const visit = (parentName: string, record: JsonRecord, depth: number): JsonRecord => {
    if (!VERDICT_KEY_PATTERN.test(parentName) || SETTING_KEY_PATTERN.test(parentName)) return record;
    const isScoreMap = /(^|_)(scores?|rewards?)$/.test(parentName);
    const remainingEntries = Object.entries(record).flatMap(([rawKey, value]) => {
      const key = normalizeColumnName(rawKey);
      if (isRecord(value) && depth < MAX_VERDICT_DEPTH) {
        return [
          [rawKey, visit("score" in value && !VERDICT_KEY_PATTERN.test(key) ? `${key}_score` : key, value, depth + 1)],
        ];
      }
      const baseName = /^scores?$/.test(key) ? (parseMetricName(parentName) ?? parentName) : parseMetricName(key);
      const name = baseName ?? (isScoreMap && !("score" in record) ? key : undefined);
      if (!isNumericScore(value) || !name || SETTING_KEY_PATTERN.test(key)) return [[rawKey, value]];
      const error = JUDGE_KEY_PATTERN.test(parentName) ? record.error : undefined;
      const score = { value, error, explanation: getExplanation(record), judge: record.judge ?? record.model };
      if (!rawScores.has(name)) rawScores.set(name, score);
      else if (toValue(getValue(rawScores.get(name))) !== toValue(value)) rawScores.set(`${parentName}_${key}`, score);
      return [];
    });
    return Object.fromEntries(remainingEntries);
  };
  for (const [key, value] of fields) {
    if (isRecord(value)) fields.set(key, visit(key, value, 1));
    // `extractScores` leaves lists in `fields`, since they are part of the content id.
    const name = Array.isArray(value) && isNumericScore(value) ? parseMetricName(key) : undefined;
    if (!name || rawScores.has(name)) continue;
    rawScores.set(name, value);
    fields.delete(key);
  }
}

/** Moves each score's own judge, under `judge_<name>`, out of `fields`. `defaultJudge` is that of the others. */
export function convertScores(
  rawScores: RawScores,
  fields: Map<string, unknown>,
  defaultJudge: string | null,
): { scores: ImportedScore[]; judgments: Judgment[] } {
  const [scores, judgments]: [ImportedScore[], Judgment[]] = [[], []];
  for (const [scorer, raw] of rawScores) {
    const score = isRecord(raw) ? raw : {};
    const judgeKey = `judge_${scorer}`;
    const judge =
      sanitizeModelName(toText(score.judge)) ??
      (fields.has(judgeKey) ? sanitizeModelName(toText(fields.get(judgeKey))) : defaultJudge);
    fields.delete(judgeKey);
    const value = getValue(raw);
    const dimensions: [string | null, unknown][] = isRecord(value) ? Object.entries(value) : [[null, value]];
    for (const [key, dimensionValue] of dimensions) {
      const hints = getMetricHints(normalizeColumnName(key ?? scorer));
      scores.push({ scorer, key, value: toValue(dimensionValue), judge, hints });
    }
    const hasFailed = value === null && isErrorValue(score.error);
    const explanation = hasFailed ? sanitizeError(toText(score.error)) : toText(getExplanation(score));
    const storedValue = isRecord(value) ? value : toValue(value);
    judgments.push({
      scorer,
      judge,
      value: storedValue,
      summary: "",
      explanation,
      highlights: "",
      quotes: [],
      cites: {},
    });
  }
  return { scores, judgments };
}

/** An object without `value` or `score` is a scorer's dimensions. */
function getValue(raw: unknown): unknown {
  if (!isRecord(raw)) return raw;
  // A judge that fails often leaves a default of 0 beside its error.
  if ("value" in raw || "score" in raw) return isErrorValue(raw.error) ? null : (raw.value ?? raw.score ?? null);
  const dimensions = Object.entries(raw)
    .map(([key, value]) => [key, isRecord(value) ? (value.value ?? value.score) : value])
    .filter(([, value]) => isNumericScore(value));
  return dimensions.length > 0 ? Object.fromEntries(dimensions) : null;
}

function getExplanation(score: JsonRecord): unknown {
  return score.explanation ?? score.justification ?? score.reason ?? score.reasoning ?? score.rationale;
}

function toValue(value: unknown): Value {
  return (typeof value === "object" && value ? toText(value) : (value ?? null)) as Value;
}
