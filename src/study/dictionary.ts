// Dictionary encoding of columns, so that work on a large table is done once per distinct value instead of per cell.
import type { Value } from "./columns";

export interface Dictionary<Item = Value> {
  /** In order of first appearance. */
  distinct: Item[];
  /** Each row's index in `distinct`. */
  codes: Int32Array;
}

/** 2³² divided by the golden ratio. */
const HASH_MULTIPLIER = 0x9e3779b1;

/** Holds only the columns that this module returns. Tables share those, so they must be copied before a change. */
const dictionaries = new WeakMap<unknown[], Dictionary<unknown>>();

/** Takes constant time for a column that this module returned. */
export function getDictionary<Item>(column: Item[]): Dictionary<Item> {
  return (dictionaries.get(column) as Dictionary<Item> | undefined) ?? encodeValues(column);
}

export function listDistinct<Item>(column: Item[]): Item[] {
  return (dictionaries.get(column)?.distinct as Item[] | undefined) ?? [...new Set(column)];
}

export function isEncodedColumn(column: unknown[]): boolean {
  return dictionaries.has(column);
}

export function createColumn<Item>(dictionary: Dictionary<Item>): Item[] {
  const { distinct, codes } = dictionary;
  const column = new Array<Item>(codes.length);
  for (let row = 0; row < codes.length; row++) column[row] = distinct[codes[row]];
  dictionaries.set(column, dictionary);
  return column;
}

/** The dictionary of a column whose `codes` are indexes in `values`, which may repeat a value. */
export function mergeRepeatedValues<Item>(values: Item[], codes: Int32Array): Dictionary<Item> {
  const merged = encodeValues(values);
  const hasRepeats = merged.distinct.length < values.length;
  return { distinct: merged.distinct, codes: hasRepeats ? codes.map((code) => merged.codes[code]) : codes };
}

export function createConstantColumn<Item>(value: Item, rowCount: number): Item[] {
  const column = new Array<Item>(rowCount).fill(value);
  dictionaries.set(column, { distinct: column.slice(0, 1), codes: new Int32Array(rowCount) });
  return column;
}

/** Calls `convert` once per distinct value, with its first row. The result must not be changed in place. */
export function mapDistinct<Item, Result>(column: Item[], convert: (value: Item, row: number) => Result): Result[] {
  const { distinct, codes } = getDictionary(column);
  let row = 0;
  const converted = distinct.map((value, code) => {
    while (codes[row] !== code) row++;
    return convert(value, row);
  });
  const isUnchanged = isEncodedColumn(column) && converted.every((value, code) => Object.is(value, distinct[code]));
  return isUnchanged ? (column as unknown[] as Result[]) : createColumn(mergeRepeatedValues(converted, codes));
}

/** The values of `column` at `rows`. */
export function selectRows<Item>(column: Item[], rows: Int32Array): Item[] {
  const { distinct, codes } = getDictionary(column);
  const selected = encodeIntegers(
    rows.map((row) => codes[row]),
    distinct.length,
  );
  return createColumn({ distinct: selected.distinct.map((code) => distinct[code]), codes: selected.codes });
}

/** Each of `keys` is a safe integer from 0 to below `keyLimit`. */
export function encodeIntegers(keys: Int32Array | Float64Array, keyLimit: number): Dictionary<number> {
  const rowCount = keys.length;
  if (keyLimit === 1) return { distinct: [...keys.subarray(0, 1)], codes: new Int32Array(rowCount) };
  // A hash table with linear probing, at most half full. A Map takes several times the time and memory.
  const shift = Math.clz32(Math.max(Math.min(rowCount, keyLimit), 1)) - 1;
  const slots = new Int32Array(2 ** (32 - shift)).fill(-1);
  const distinct: number[] = [];
  const codes = new Int32Array(rowCount);
  for (let row = 0; row < rowCount; row++) {
    const key = keys[row];
    let slot = Math.imul(key ^ Math.imul(key / 2 ** 32, HASH_MULTIPLIER), HASH_MULTIPLIER) >>> shift;
    while (slots[slot] >= 0 && distinct[slots[slot]] !== key) slot = (slot + 1) & (slots.length - 1);
    if (slots[slot] < 0) slots[slot] = distinct.push(key) - 1;
    codes[row] = slots[slot];
  }
  return { distinct, codes };
}

function encodeValues<Item>(values: Item[]): Dictionary<Item> {
  const distinct: Item[] = [];
  const codes = new Int32Array(values.length);
  const codeByValue = new Map<Item, number>();
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    let code = row > 0 && value === values[row - 1] ? codes[row - 1] : codeByValue.get(value);
    if (code === undefined) codeByValue.set(value, (code = distinct.push(value) - 1));
    codes[row] = code;
  }
  return { distinct, codes };
}
