// Samples a file that no built-in format matches.
import type { InputFile } from "../../util/files";
import { isRecord } from "../../util/json";
import { STREAMING_THRESHOLD_BYTES } from "../../util/limits";
import { isJsonLinesPath, isJsonPath, iterateLines, readDocument, startsAsJson } from "../mapping/documents";

export interface FileShape {
  /** The keys of its first record. Undefined if the file is not JSON. */
  keys?: string[];
  /** It holds a list or an index of objects, which settings rarely do. */
  hasRecords: boolean;
}

/** The file's document. Of JSON Lines, only the first `maxLineCount` lines are read. */
export async function readSampleDocument(file: InputFile, maxLineCount: number): Promise<unknown> {
  if (!isJsonLinesPath(file.path)) return (await readDocument(file)).value;
  const lines: unknown[] = [];
  for await (const { value, error, fraction } of iterateLines(file)) {
    if (!error) lines.push(value);
    if (lines.length >= maxLineCount || fraction * file.size > STREAMING_THRESHOLD_BYTES) break;
  }
  return lines;
}

export async function readShape(file: InputFile): Promise<FileShape> {
  try {
    if (!isJsonPath(file.path) && !(await startsAsJson(file))) return { hasRecords: false };
    const document = await readSampleDocument(file, 20);
    const records = [document].flat().slice(0, 20).filter(isRecord);
    return { keys: [...new Set(records.flatMap(Object.keys))], hasRecords: hasRecords(document, 0) };
  } catch {
    // The import has already reported the file.
    return { hasRecords: false };
  }
}

/** Whether two files share most of their keys, or one has only further keys. */
export function isSimilarShape({ keys: a }: FileShape, { keys: b }: FileShape): boolean {
  if (!a || !b) return a === b;
  const sharedCount = new Set(a).intersection(new Set(b)).size;
  return (
    sharedCount > Math.max(a.length, b.length) / 2 || (sharedCount > 2 && sharedCount === Math.min(a.length, b.length))
  );
}

function hasRecords(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null || depth > 3) return false;
  const items = Object.values(value).slice(0, 100);
  const keyLists = items.filter(isRecord).map((item) => Object.keys(item).join());
  const isList = Array.isArray(value)
    ? keyLists.length > (depth === 0 ? 0 : 1)
    : keyLists.length > 1 && keyLists.length === items.length && new Set(keyLists).size <= keyLists.length / 2;
  return isList || items.some((item) => hasRecords(item, depth + 1));
}
