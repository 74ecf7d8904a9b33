// Lists the fields of sample records.
import { truncateText } from "../../util/format";
import { isRecord } from "../../util/json";
import { normalizeColumnName } from "../column-aliases";
import { appendKey } from "../mapping/expression-syntax";
import type { DraftField } from "./mapping-draft";

const MAX_KEYS = 60;
const MAX_VALUE_LENGTH = 120;
const MAX_EXAMPLE_LENGTH = 140;

export interface SampledField {
  field: DraftField;
  /** One for each sample, and null where the sample lacks the field. */
  values: unknown[];
}

/** The fields of `samples`, to `maxDepth` keys. An object is listed before its own fields. */
export function listSampleFields(
  samples: unknown[],
  expression: string,
  maxDepth: number,
  keyPath: string[] = [],
): SampledField[] {
  const keys = [...new Set(samples.filter(isRecord).flatMap(Object.keys))].slice(0, MAX_KEYS);
  return keys.flatMap((key) => {
    const values = samples.map((sample) => (isRecord(sample) && Object.hasOwn(sample, key) ? sample[key] : null));
    if (values.every((value) => value === null)) return [];
    const [fieldExpression, fieldPath] = [appendKey(expression, key), [...keyPath, key]];
    // The name of {"sabotage": {"score": 7}} is sabotage.
    const name = /^(score|value)$/.test(key) && keyPath.length > 0 ? keyPath.at(-1)! : key;
    const sampled = sampleField(values, fieldExpression, fieldPath.join("."), name);
    return [sampled, ...(maxDepth > 1 ? listSampleFields(values, fieldExpression, maxDepth - 1, fieldPath) : [])];
  });
}

export function sampleField(values: unknown[], expression: string, label: string, name: string): SampledField {
  const presentValues = values.filter((value) => value !== null);
  const example = presentValues.find((value) => value !== "") ?? "";
  const field: DraftField = {
    expression,
    label,
    example: truncateText(typeof example === "string" ? example : JSON.stringify(example), MAX_EXAMPLE_LENGTH),
    type: inferFieldType(presentValues),
    isOptional: presentValues.length < values.length,
    use: "none",
    name: normalizeColumnName(name),
  };
  return { field, values };
}

export function isRecordList(value: unknown): value is Record<string, unknown>[] {
  return Array.isArray(value) && isRecord(value[0]);
}

function inferFieldType(values: unknown[]): DraftField["type"] {
  if (values.some(isRecordList)) return "list";
  if (values.some((value) => typeof value === "object")) return "object";
  const isText = (value: unknown): boolean =>
    typeof value === "string" && (value.length > MAX_VALUE_LENGTH || value.trim().includes("\n"));
  return values.some(isText) ? "text" : "value";
}
