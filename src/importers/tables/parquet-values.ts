// Converts decoded Parquet values to JSON values.
import type { SchemaTree } from "hyparquet";
import { isListLike, isMapLike } from "hyparquet/src/schema.js";
import { isRecord } from "../../util/json";

type ValueConverter = (value: unknown) => unknown;

export function createValueConverter(tree: SchemaTree): ValueConverter {
  const convertItem = createItemConverter(tree);
  return tree.element.repetition_type === "REPEATED" ? createListConverter(convertItem) : convertItem;
}

function createItemConverter(tree: SchemaTree): ValueConverter {
  const { element, children } = tree;
  if (isListLike(tree)) {
    const [repeated] = children;
    return createListConverter(createItemConverter(repeated.children.length === 1 ? repeated.children[0] : repeated));
  }
  if (isMapLike(tree)) {
    const convertValue = createValueConverter(children[0].children[1]);
    return createRecordConverter(() => convertValue);
  }
  if (children.length > 0) {
    const converters = new Map(children.map((child) => [child.element.name, createValueConverter(child)]));
    return createRecordConverter((key) => converters.get(key) ?? toJsonValue);
  }
  if (element.converted_type === "INTERVAL")
    return (value) => (value instanceof Uint8Array ? formatInterval(value) : null);
  const round = element.type === "FLOAT" ? Math.fround : element.logical_type?.type === "FLOAT16" && Math.f16round;
  return round
    ? (value) => toJsonValue(typeof value === "number" ? toShortestDecimal(value, round) : value)
    : toJsonValue;
}

function createListConverter(convertItem: ValueConverter): ValueConverter {
  return (value) => (Array.isArray(value) ? value.map(convertItem) : convertItem(value));
}

function createRecordConverter(getConverter: (key: string) => ValueConverter): ValueConverter {
  return (value) =>
    isRecord(value)
      ? Object.fromEntries(Object.entries(value).map(([key, field]) => [key, getConverter(key)(field)]))
      : toJsonValue(value);
}

/** An integer that a double cannot hold becomes its decimal text. */
function toJsonValue(value: unknown): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === "number") return Number.isFinite(value) ? value : null;
  if (value instanceof Date) return value.toJSON();
  if (Array.isArray(value)) return value.map(toJsonValue);
  return value instanceof Uint8Array ? value.toHex() : (value ?? null);
}

/** The shortest decimal that `round` maps to `value`: float32 0.7 widens to 0.699999988, below a threshold of 0.7. */
function toShortestDecimal(value: number, round: (value: number) => number): number {
  if (Number.isInteger(value)) return value;
  for (let digitCount = 1; digitCount <= 9; digitCount++) {
    const decimal = Number(value.toPrecision(digitCount));
    if (round(decimal) === value) return decimal;
  }
  return value;
}

/** An INTERVAL is three little-endian 32-bit integers: months, days and milliseconds. Returns ISO 8601 text. */
function formatInterval(bytes: Uint8Array): string {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const [months, days, milliseconds] = [0, 4, 8].map((offset) => view.getUint32(offset, true));
  return `P${months ? `${months}M` : ""}${days ? `${days}D` : ""}T${milliseconds / 1000}S`;
}
