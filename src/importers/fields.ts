import type { Value } from "../study/columns";
import { truncateText, toColumnName } from "../util/format";
import { isRecord } from "../util/json";
import { memoizeByName } from "../util/memoize";
import type { ImportedField } from "./trajectory";

const MAX_VALUE_LENGTH = 120;
const SECRET_KEY_PATTERN =
  /(^|_)(api_?keys?|(access|private|secret)_?keys?|secrets?|(access|api|auth)_?token|token$|passw(or)?d|credentials?|auth|authorization|bearer|cookies?|headers|base_?url|endpoint)(_|$)|_key$/;
const SECRET_VALUE_PATTERN =
  /\b(sk|pk|hf|ghp|gho|xox[bp])[-_][\w*-]{16,}|\bAIza[\w-]{30,}|\bAKIA[A-Z\d]{16}|\bBearer \S+|(?<=:\/\/)[^\s/@:]+:[^\s/@]+(?=@)/g;
const URL_PATTERN = /\b[a-z][a-z\d+]*:\/\/[^\s'"]+/gi;
const HOME_DIRECTORY_PATTERN = /(\/Users\/|\/home\/|[A-Z]:\\+Users\\+)[^/\\\s'"]+|\/root(?=\/)/g;

/**
 * The short values in a log's settings or metadata, which may become factors.
 * Studies get published, so credentials and URLs are omitted, and paths keep only their last segment.
 */
export function toFields(origin: ImportedField["origin"], record: unknown, prefix = "", depth = 0): ImportedField[] {
  if (!isRecord(record)) return [];
  return Object.entries(record).flatMap(([name, raw]): ImportedField[] => {
    const key = prefix + name;
    if (isSecret(name, raw)) return [];
    if (isRecord(raw)) return depth < 2 ? toFields(origin, raw, `${key}_`, depth + 1) : [];
    const value = Array.isArray(raw) ? toListValue(raw) : toFactorValue(raw);
    return value === null ? [] : [{ origin, key, value }];
  });
}

/** A sample's own metadata, for its transcript. */
export function sanitizeMetadata(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sanitizeMetadata);
  if (typeof value === "string")
    return value.replace(HOME_DIRECTORY_PATTERN, "~").replace(SECRET_VALUE_PATTERN, "[credential]");
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, fieldValue]) => [
      key,
      isSecret(key, fieldValue) ? "[left out]" : sanitizeMetadata(fieldValue),
    ]),
  );
}

/** A local model is named by its path, as in "vllm//home/ada/checkpoint". */
export function sanitizeModelName(name: unknown): string | null {
  return name && typeof name === "string" ? name.replace(HOME_DIRECTORY_PATTERN, "~") : null;
}

/** Removes the spaces around a factor's text, as a table's reader does. Blank text is missing. Ids hash the raw text. */
export function trimValue<T extends Value>(value: T): T | null {
  return typeof value === "string" ? (value.trim() as T) || null : value;
}

/** Redacts the keys and URLs that providers echo in error messages. */
export function sanitizeError(message: string): string {
  const truncated = message.slice(0, 2000).replace(/\s+/g, " ");
  return truncateText(
    truncated
      .replace(URL_PATTERN, "[address]")
      .replace(SECRET_VALUE_PATTERN, "[credential]")
      .replace(HOME_DIRECTORY_PATTERN, "~"),
    300,
  );
}

const classifyKey = memoizeByName((key): "secret" | "env" | "plain" => {
  const name = toColumnName(key.replace(/([a-z])([A-Z])/g, "$1_$2"));
  return SECRET_KEY_PATTERN.test(name) ? "secret" : name === "env" ? "env" : "plain";
});

export function isSecret(key: string, value: unknown): boolean {
  if (typeof value === "boolean" || typeof value === "number") return false;
  const kind = classifyKey(key);
  // `env: prod` is a condition, while an `env` object is a process's variables.
  return kind === "secret" || (kind === "env" && isRecord(value));
}

export function toFactorValue(raw: unknown): Value {
  if (typeof raw === "number" || typeof raw === "boolean") return raw;
  if (typeof raw !== "string" || raw.length > 1000 || raw.includes("\n")) return null;
  if (raw.search(URL_PATTERN) >= 0 || raw.search(SECRET_VALUE_PATTERN) >= 0) return null;
  const text = raw.replace(HOME_DIRECTORY_PATTERN, "~");
  const value = /^(\/|~|[A-Za-z]:\\)/.test(text) ? (text.split(/[\\/]/).findLast(Boolean) ?? "") : text;
  return value && value.length <= MAX_VALUE_LENGTH ? value : null;
}

function toListValue(raw: unknown[]): Value {
  const values = raw.map(toFactorValue);
  return values.includes(null) ? null : toFactorValue(values.join(", "));
}
