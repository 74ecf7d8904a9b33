import {
  Bool,
  type Data,
  DataType,
  Dictionary,
  Float64,
  Int8,
  Int32,
  Table as ArrowTable,
  Uint8,
  Utf8,
  Vector,
  makeData,
  tableToIPC,
} from "apache-arrow";
import type { QueryRow } from "../../../query/database";
import type { Value } from "../../../study/columns";
import type { Factor } from "../../../study/manifest";
import { isIntegerColumn } from "../../../study/columns";

/** Built from buffers, since Arrow's builders need `eval`, which the page forbids. */
export function toArrowStream(
  table: Map<string, Value[] | Uint8Array>,
  types: Map<string, Factor["type"]>,
): Uint8Array {
  const columns = [...table].map(([name, values]) => [name, new Vector([toArrowData(name, values, types.get(name)!)])]);
  return tableToIPC(new ArrowTable(Object.fromEntries(columns)), "stream");
}

function toArrowData(name: string, values: Value[] | Uint8Array, type: Factor["type"]): Data {
  const { length } = values;
  if (values instanceof Uint8Array) return makeData({ length, type: new Uint8(), data: values });
  const commonFields = { length, nullBitmap: packBits(values, (value) => value !== null) };
  if (type === "boolean") return makeData({ ...commonFields, type: new Bool(), data: packBits(values, Boolean) });
  if (type === "number") {
    const numbers = values as number[];
    return isIntegerColumn(name)
      ? makeData({ ...commonFields, type: new Int32(), data: new Int32Array(numbers) })
      : makeData({ ...commonFields, type: new Float64(), data: new Float64Array(numbers) });
  }
  const codes = new Map<Value, number>([["", 0]]);
  const data = new Int32Array(length);
  for (let i = 0; i < length; i++) {
    const value = values[i];
    if (value !== null) data[i] = codes.get(value) ?? codes.set(value, codes.size).size - 1;
  }
  const dictionary = new Vector([toUtf8Data([...codes.keys()] as string[])]);
  const [indexType, indexes] = codes.size < 128 ? [new Int8(), new Int8Array(data)] : [new Int32(), data];
  return makeData({ ...commonFields, type: new Dictionary(new Utf8(), indexType), data: indexes, dictionary });
}

/** Arrow's `packBools` iterates, which takes a second for a million rows. */
function packBits(values: Value[], isSet: (value: Value) => boolean): Uint8Array {
  const bits = new Uint8Array(Math.ceil(values.length / 64) * 8);
  for (let i = 0; i < values.length; i++) if (isSet(values[i])) bits[i >> 3] |= 1 << (i & 7);
  return bits;
}

function toUtf8Data(texts: string[]): Data<Utf8> {
  const encoder = new TextEncoder();
  const bytes = new Uint8Array(texts.reduce((size, text) => size + text.length * 3, 0));
  const valueOffsets = new Int32Array(texts.length + 1);
  for (const [i, text] of texts.entries()) {
    valueOffsets[i + 1] = valueOffsets[i] + encoder.encodeInto(text, bytes.subarray(valueOffsets[i])).written;
  }
  return makeData({ type: new Utf8(), length: texts.length, valueOffsets, data: bytes });
}

export function toQueryRows(result: ArrowTable): QueryRow[] {
  const rows: QueryRow[] = Array.from({ length: result.numRows }, () => ({}));
  for (const [i, { name }] of result.schema.fields.entries()) {
    let rowIndex = 0;
    for (const value of result.getChildAt(i)!) rows[rowIndex++][name] = toPlainValue(value);
  }
  return rows;
}

/** A numeric list without nulls can be read directly from its buffer, which is many times faster. */
function isNonNullNumeric({ type, nullCount }: Vector): boolean {
  return nullCount === 0 && (DataType.isInt(type) || DataType.isFloat(type));
}

function toPlainValue(value: unknown): unknown {
  if (typeof value === "bigint") return Number(value);
  if (value === null || typeof value !== "object") return value;
  if (value instanceof Vector) return Array.from(isNonNullNumeric(value) ? value.toArray() : value, toPlainValue);
  const entries = Object.entries("toJSON" in value ? (value as { toJSON(): object }).toJSON() : value);
  return Object.fromEntries(entries.map(([key, fieldValue]) => [key, toPlainValue(fieldValue)]));
}
