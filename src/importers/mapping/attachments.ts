// Reads side files, and selects a run's entry in them.
import { group } from "d3-array";
import type { AttachmentRule } from "../../study/source-schema";
import { AsyncLruCache } from "../../util/async-lru-cache";
import type { InputFile } from "../../util/files";
import { isRecord, stringifyWithSortedKeys } from "../../util/json";
import { getDirectory } from "../context";
import { isJsonPath, readDocument, readText } from "./documents";
import { describeType } from "./expression";

const MAX_CACHED_FILES = 32;

export class AttachmentReader {
  private readonly values = new AsyncLruCache<unknown>(MAX_CACHED_FILES);
  private readonly indexes = new AsyncLruCache<Map<string, unknown[]>>(MAX_CACHED_FILES);

  /** `onInvalidLine` receives the message for each line of JSON Lines that cannot be read. */
  constructor(private readonly onInvalidLine: (file: InputFile, message: string) => void) {}

  /** Parses JSON. Any other file is text, unless `isKeyed`, in which case a table is a list of its rows. */
  read(file: InputFile, isKeyed = false): Promise<unknown> {
    return this.values.get(`${isKeyed} ${file.path}`, async () => {
      if (!isKeyed && !isJsonPath(file.path)) return readText(file);
      const { value, errors } = await readDocument(file);
      for (const message of errors) this.onInvalidLine(file, message);
      return value;
    });
  }

  /** The entry under the first of `keys` that has one. Throws if a key has entries that differ. */
  async findEntry(
    file: InputFile,
    rule: AttachmentRule,
    keys: string[],
  ): Promise<{ key: string; entry: unknown; entryCount: number } | undefined> {
    const field = rule.on ?? /\w*$/.exec(rule.key!)![0];
    const index = await this.indexes.get(JSON.stringify([field, rule.on, file.path]), async () => {
      const document = await this.read(file, true);
      // With `on`, an object's values are the entries, or lists of them, as in {"labels": [...]}.
      return indexEntries(
        rule.on !== undefined && isRecord(document) ? Object.values(document).flat() : document,
        field,
      );
    });
    const key = keys.find((candidate) => index.has(candidate));
    if (key === undefined) return undefined;
    const entries = index.get(key)!;
    if (entries.length > 1 && new Set(entries.map(stringifyWithSortedKeys)).size > 1)
      throw new Error(`${entries.length} different entries have the ${field} "${key}"; expected one`);
    return { key, entry: entries[0], entryCount: index.size };
  }
}

/** The names under which `attachedPath` can list the file at `path`, from the most specific. */
export function listFileKeys(path: string, attachedPath: string): string[] {
  const directory = getDirectory(attachedPath);
  const relativePath = path.startsWith(directory) ? path.slice(directory.length) : path;
  const segments = path.split("/");
  const suffixes = segments.map((_, index) => segments.slice(index).join("/"));
  return [relativePath, ...suffixes].flatMap((name) => [name, removeExtension(name)]);
}

export function removeExtension(path: string): string {
  return path.replace(/\.[^./]+(\.gz)?$/i, "");
}

function indexEntries(document: unknown, field: string): Map<string, unknown[]> {
  if (isRecord(document)) return new Map(Object.entries(document).map(([key, entry]) => [key, [entry]]));
  if (!Array.isArray(document))
    throw new Error(`the file holds ${describeType(document)}; "key" needs an object or a list`);
  const entries = document.filter(isRecord).filter((entry) => Object.hasOwn(entry, field) && entry[field] !== null);
  if (entries.length === 0 && document.length > 0) {
    const fields = Object.keys(document.find(isRecord) ?? {}).slice(0, 12);
    throw new Error(`no entry has the field "${field}"; set "on" to the one that holds the key (${fields.join(", ")})`);
  }
  return group(entries, (entry) => String(entry[field]).trim());
}
