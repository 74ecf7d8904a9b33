// Maps between in-memory values and the JSON in a journal. Stored keys are string literals in each codec, so renaming
// a TypeScript property cannot change stored data, and a property without a stored key is a type error.
import * as z from "zod/mini";
import { isRecord } from "../util/json";
import { validateSchema } from "../util/validate";

export interface Codec<T> {
  /** Never validates, so that a paid reply is always stored. */
  encode(value: T): unknown;
  /** Throws an error that names `path` if `stored` does not match the schema. */
  decode(stored: unknown, path: string): T;
}

/** For a scalar, or a value whose schema is already a file format. */
export function createSchemaCodec<T>(schema: z.ZodMiniType<T>): Codec<T> {
  return { encode: (value) => value, decode: (stored, path) => validateSchema(schema, stored, path) };
}

export const stringCodec = createSchemaCodec(z.string());
export const numberCodec = createSchemaCodec(z.number());
export const booleanCodec = createSchemaCodec(z.boolean());
export const opaqueCodec: Codec<unknown> = { encode: (value) => value, decode: (stored) => stored };

export function createEnumCodec<const T extends string | boolean>(...values: T[]): Codec<T> {
  return createSchemaCodec(z.literal(values));
}

export function createOptionalCodec<T>(codec: Codec<T>): Codec<T | undefined> {
  return {
    encode: codec.encode,
    decode: (stored, path) => (stored === undefined ? stored : codec.decode(stored, path)),
  };
}

export function createNullableCodec<T>(codec: Codec<T>): Codec<T | null> {
  return {
    encode: (value) => (value === null ? null : codec.encode(value)),
    decode: (stored, path) => (stored === null ? null : codec.decode(stored, path)),
  };
}

export function createArrayCodec<T>(codec: Codec<T>): Codec<T[]> {
  return {
    encode: (values) => values.map((value) => codec.encode(value)),
    decode(stored, path) {
      if (!Array.isArray(stored)) throw new Error(`${path}: expected an array`);
      return stored.map((item, index) => codec.decode(item, `${path}.${index}`));
    },
  };
}

function requireObject(stored: unknown, path: string): Record<string, unknown> {
  if (!isRecord(stored)) throw new Error(`${path}: expected an object`);
  return stored;
}

/** For an object whose keys are data. */
export function createRecordCodec<T>(codec: Codec<T>): Codec<Record<string, T>> {
  return {
    encode: (record) => Object.fromEntries(Object.entries(record).map(([key, value]) => [key, codec.encode(value)])),
    decode: (stored, path) =>
      Object.fromEntries(
        Object.entries(requireObject(stored, path)).map(([key, value]) => [key, codec.decode(value, `${path}.${key}`)]),
      ),
  };
}

/** The stored key and the codec of every property of `T`. */
export type CodecFields<T> = { [K in keyof Required<T>]: [storedKey: string, codec: Codec<T[K]>] };

/** Preserves key order, which judge prompts and study hashes depend on. Drops unlisted and undefined properties. */
export function createObjectCodec<T extends object>(fields: CodecFields<T>): Codec<T> {
  const byProperty = new Map(Object.entries(fields as CodecFields<Record<string, unknown>>));
  const propertyByStoredKey = new Map([...byProperty].map(([property, [storedKey]]) => [storedKey, property]));
  return {
    encode(value) {
      const stored: Record<string, unknown> = {};
      for (const [property, item] of Object.entries(value)) {
        const field = byProperty.get(property);
        if (field && item !== undefined) stored[field[0]] = field[1].encode(item);
      }
      return stored;
    },
    decode(input, path) {
      const stored = requireObject(input, path);
      const value: Record<string, unknown> = {};
      // Absent keys are decoded too, so that a missing required key is an error.
      for (const storedKey of new Set([...Object.keys(stored), ...propertyByStoredKey.keys()])) {
        const property = propertyByStoredKey.get(storedKey);
        if (property === undefined) continue;
        const item = byProperty.get(property)![1].decode(stored[storedKey], `${path}.${storedKey}`);
        if (item !== undefined) value[property] = item;
      }
      return value as T;
    },
  };
}

/** `codecs` is keyed by the value of the discriminant `property`, which is stored under `storedKey`. */
export function createUnionCodec<T extends Record<K, string>, K extends string>(
  [property, storedKey]: [K, string],
  codecs: { [Tag in T[K]]: Codec<Extract<T, Record<K, Tag>>> },
): Codec<T> {
  const byTag = new Map(Object.entries(codecs as Record<string, Codec<T>>));
  return {
    encode: (value) => byTag.get(value[property])!.encode(value),
    decode(stored, path) {
      const tag = requireObject(stored, path)[storedKey];
      const codec = byTag.get(String(tag));
      if (!codec) throw new Error(`${path}.${storedKey}: unknown value ${JSON.stringify(tag)}`);
      return codec.decode(stored, path);
    },
  };
}

export const optionalStringCodec = createOptionalCodec(stringCodec);
export const optionalNumberCodec = createOptionalCodec(numberCodec);
export const nullableStringCodec = createNullableCodec(stringCodec);
export const stringArrayCodec = createArrayCodec(stringCodec);
export const numberArrayCodec = createArrayCodec(numberCodec);
