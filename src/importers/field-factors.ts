import { TEMPTATION_FACTOR } from "../study/audit-columns";
import { type Table, type Value, isCoreColumn, isReservedName } from "../study/columns";
import { WITHHELD_COLUMN } from "../study/manifest";
import { RUN_RECORD_COLUMNS } from "../study/run-records";
import { SCENARIO_VERSION_COLUMN } from "../study/scenario-revision";
import { toColumnName } from "../util/format";
import type { ConstantField } from "./import-state";
import { type ImportedField, FIELD_ORIGINS } from "./trajectory";

export interface FieldColumn extends Pick<ImportedField, "origin" | "key"> {
  values: Value[];
}

/** Fields that fill a core column, with the values that it accepts. ControlArena's `eval_mode` is its condition. */
const CORE_FIELDS = new Map<string, [column: string, convert: (value: Value) => Value | undefined]>([
  ["condition", ["condition", String]],
  ["eval_mode", ["condition", String]],
  ["organism", ["organism", toBoolean]],
  ["model_organism", ["organism", toBoolean]],
  ["simulated", ["simulated", toBoolean]],
]);

/** Kept even if constant: Health reads the run records, and comparisons must see a control or a scenario's version. */
const ALWAYS_KEPT_COLUMNS = [...RUN_RECORD_COLUMNS, TEMPTATION_FACTOR, SCENARIO_VERSION_COLUMN];

export function toBoolean(value: Value): boolean | undefined {
  const text = String(value).toLowerCase();
  return ["true", "yes", "1"].includes(text) ? true : ["false", "no", "0", "none"].includes(text) ? false : undefined;
}

/** Adds the varying `fields` to `table` under names not in `metricNames`, and returns the constant ones. */
export function addFieldFactors(table: Table, fields: FieldColumn[], metricNames: Set<string>): ConstantField[] {
  const sortedFields = fields.toSorted((a, b) => FIELD_ORIGINS.indexOf(a.origin) - FIELD_ORIGINS.indexOf(b.origin));
  const filledRows = new Map<string, Set<number>>();
  const constantFields: ImportedField[] = [];
  for (const { origin, key, values: rawValues } of sortedFields) {
    const normalizedName = toColumnName(key);
    if (fillCoreColumn(table, normalizedName, rawValues, filledRows)) continue;
    // A constant field is not a factor, and header fields are published only when they vary.
    const isAlwaysColumn = ALWAYS_KEPT_COLUMNS.includes(key) && (rawValues[0] ?? null) !== null;
    if (new Set(rawValues).size < 2 && !isAlwaysColumn) {
      if ((rawValues[0] ?? null) !== null) constantFields.push({ origin, key, value: rawValues[0] });
      continue;
    }
    const values = unifyValueTypes(rawValues);
    if (table.get(normalizedName)?.every((value, row) => value === values[row])) continue;
    table.set(
      findColumnName({ origin, key }, (name) => table.has(name) || metricNames.has(name)),
      values,
    );
  }
  return assignConstantFieldNames(constantFields, table, metricNames, [[0, table.get("id")!.length]]);
}

/** Names each field as `addFieldFactors` would if it varied, and omits those that repeat a column or an earlier field. */
export function assignConstantFieldNames(
  fields: ImportedField[],
  table: Table,
  metricNames: Set<string>,
  rowRanges: ConstantField["rowRanges"],
): ConstantField[] {
  const constants = new Map<string, ConstantField>();
  for (const { origin, key, value } of fields) {
    const normalizedName = toColumnName(key);
    if (constants.get(normalizedName)?.value === value || table.get(normalizedName)?.every((cell) => cell === value))
      continue;
    const name = findColumnName({ origin, key }, (other) =>
      [table, metricNames, constants].some((set) => set.has(other)),
    );
    constants.set(name, { name, value, isFromHeader: origin !== "meta", rowRanges });
  }
  return [...constants.values()];
}

export function findColumnName(
  { origin, key }: Omit<ImportedField, "value">,
  isTaken: (name: string) => boolean,
): string {
  const isAvailable = (name: string): boolean =>
    !isTaken(name) && !isCoreColumn(name) && !isReservedName(name) && name !== WITHHELD_COLUMN;
  let name = isAvailable(toColumnName(key)) ? toColumnName(key) : `${origin}_${toColumnName(key)}`;
  while (!isAvailable(name)) name += "_b";
  return name;
}

/** A column has one type, so values of several types all become text. */
export function unifyValueTypes(values: Value[]): Value[] {
  const type = typeof values.find((value) => value !== null);
  const isMixed = values.some((value) => value !== null && typeof value !== type);
  return isMixed ? values.map((value) => (value === null ? null : String(value))) : values;
}

export function isCoreField(key: string): boolean {
  return CORE_FIELDS.has(toColumnName(key));
}

/** Returns false if the field must stay a separate factor: a value is invalid, or conflicts with an earlier field. */
function fillCoreColumn(table: Table, name: string, rawValues: Value[], filledRows: Map<string, Set<number>>): boolean {
  const [target, convert] = CORE_FIELDS.get(name) ?? [];
  if (!target || !convert) return false;
  const column = table.get(target)!;
  const rows = filledRows.get(target) ?? filledRows.set(target, new Set()).get(target)!;
  const values = rawValues.map((value) => (value === null ? null : convert(value)));
  if (values.includes(undefined)) return false;
  let isConsistent = true;
  for (const [row, value] of values.entries()) {
    if (value === null) continue;
    if (!rows.has(row)) column[row] = value!;
    rows.add(row);
    isConsistent &&= column[row] === value;
  }
  return isConsistent;
}
