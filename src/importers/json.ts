import type { Bytes, InputFile } from "../util/files";
import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  findStringEnd,
} from "../util/json-bytes";
import {
  MAX_NESTING_DEPTH,
  MAX_ENTRY_BYTES,
  MAX_JSON_VALUES,
  formatMebibytes,
  createNestingDepthError,
} from "../util/limits";
import { parseExactJson } from "../util/exact-json";
import { formatCount } from "../util/format";
import type { ConvertedItem, ReadAheadEntry } from "./parallel/read-ahead";

/** Python writes bare NaN and Infinity, which JSON lacks. They become null: no score. */
export function parsePythonJson(bytes: Uint8Array): unknown {
  if (bytes.length > UNCHECKED_BYTES) validateJsonLimits(bytes);
  const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  try {
    return parseExactJson(text);
  } catch {
    let inString = false;
    return parseExactJson(
      text.replace(/\\.|"|NaN|-?Infinity/g, (token) => {
        if (token === '"') inString = !inString;
        return inString || token === '"' ? token : "null";
      }),
    );
  }
}

/** Checks depth and value count before parsing, since parsed JSON can take far more memory than its text. */
function validateJsonLimits(bytes: Uint8Array): void {
  let [depth, valueCount] = [0, 0];
  for (let i = 0; i < bytes.length; i++) {
    const byte = bytes[i];
    if (byte === QUOTE) i = findStringEnd(bytes, i);
    else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) depth--;
    else if (byte === COMMA || byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
      if (byte !== COMMA && ++depth > MAX_NESTING_DEPTH) throw createNestingDepthError();
      if (++valueCount > MAX_JSON_VALUES) throw createValueLimitError();
    }
  }
}

export function createValueLimitError(): Error {
  return new Error(`the JSON is over the limit of ${formatCount(MAX_JSON_VALUES)} JSON values`);
}

const CHUNK_BYTES = 4 * 2 ** 20;
const UNCHECKED_BYTES = 4 * 2 ** 20;

/**
 * Splits a file that holds one JSON object into its members, and the array under `listKey` into its items.
 * Streaming parsers reject Python's NaN, and a whole log can be longer than any string.
 */
export async function* splitJson(file: InputFile, listKey: string): AsyncGenerator<[key: string, value: Bytes]> {
  let [depth, inString, escaped, inList, key, closed] = [0, false, false, false, "", false];
  let buffers: Bytes[] = [];
  for (let offset = 0; offset < file.size; offset += CHUNK_BYTES) {
    const chunk = await file.read(offset, Math.min(offset + CHUNK_BYTES, file.size));
    let start = 0;
    const consumeBytes = (end: number): Bytes => {
      const consumed = concatBuffers([...buffers, chunk.subarray(start, end)]);
      [buffers, start] = [[], end + 1];
      return consumed;
    };
    const emitEntry = (end: number): [string, Bytes][] => {
      const value = consumeBytes(end);
      return value.some((byte) => byte > 32) ? [[key, value]] : [];
    };

    for (let i = 0; i < chunk.length && !closed; i++) {
      const byte = chunk[i];
      if (inString) {
        if (escaped) escaped = false;
        else if (byte === BACKSLASH) escaped = true;
        else if (byte === QUOTE) inString = false;
      } else if (byte === QUOTE) inString = true;
      else if (byte === COLON && depth === 1) key = String(parsePythonJson(consumeBytes(i)));
      else if (byte === COMMA && depth === (inList ? 2 : 1)) yield* emitEntry(i);
      else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
        if (++depth > MAX_NESTING_DEPTH) throw createNestingDepthError();
        const opensList = depth === 2 && byte === OPEN_ARRAY && key === listKey;
        if (depth === 1 || opensList) consumeBytes(i);
        inList ||= opensList;
      } else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) {
        depth--;
        if (depth === 0 || (inList && depth === 1)) yield* emitEntry(i);
        inList &&= depth > 1;
        closed = depth === 0;
      }
    }
    const rest = chunk.subarray(start);
    if (!closed) buffers.push(rest);
    else if (rest.some((byte) => byte > 32)) throw new Error("more text follows its JSON and was not read");
    if (buffers.length * CHUNK_BYTES > MAX_ENTRY_BYTES)
      throw new Error(`one "${key}" entry is over the limit of ${formatMebibytes(MAX_ENTRY_BYTES)}`);
  }
  if (!closed) throw new Error("the file ends in the middle of its JSON; it is probably cut short");
}

export interface ParsedJsonRecord {
  /** "line 3", for messages. */
  location: string;
  /** The fraction of the file read so far. */
  fraction: number;
  value?: unknown;
  error?: unknown;
  /** Replaces `value` for a line that a worker converted. */
  converted?: ConvertedItem;
}

/** Passes the lines of a file to workers, as `readAhead` does. */
export type ConvertLines = (lines: AsyncIterable<Bytes>) => AsyncIterable<ReadAheadEntry<Bytes>>;

/** Yields each line of a JSON Lines file, or a whole JSON file. An invalid line yields a record with `error`. */
export async function* iterateJsonRecords(
  file: InputFile,
  convertLines?: ConvertLines,
): AsyncGenerator<ParsedJsonRecord> {
  let [lineNumber, bytesRead, isJsonLines] = [0, 0, false];
  for await (const entry of convertLines?.(iterateLines(file)) ?? iterateLines(file)) {
    const { item: line, converted } = "item" in entry ? entry : { item: entry, converted: undefined };
    const record: ParsedJsonRecord = {
      location: `line ${++lineNumber}`,
      fraction: (bytesRead += line.length + 1) / file.size,
      converted,
    };
    if (!line.some((byte) => byte > 32)) continue;
    try {
      if (!converted) record.value = parsePythonJson(line);
      isJsonLines = true;
    } catch (error) {
      if (!isJsonLines) break;
      record.error = error;
    }
    yield record;
  }
  if (isJsonLines) return;
  if (file.size > MAX_ENTRY_BYTES) {
    throw new Error(`the file is over the limit of ${formatMebibytes(MAX_ENTRY_BYTES)}; save it as JSON Lines`);
  }
  yield { location: "the JSON", fraction: 1, value: parsePythonJson(await file.read(0, file.size)) };
}

async function* iterateLines(file: InputFile): AsyncGenerator<Bytes> {
  let buffers: Bytes[] = [];
  for (let offset = 0; offset < file.size; offset += CHUNK_BYTES) {
    const chunk = await file.read(offset, Math.min(offset + CHUNK_BYTES, file.size));
    let start = 0;
    for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, start)) {
      yield concatBuffers([...buffers, chunk.subarray(start, end)]);
      [buffers, start] = [[], end + 1];
    }
    buffers.push(chunk.subarray(start));
    if (buffers.length * CHUNK_BYTES > MAX_ENTRY_BYTES)
      throw new Error(`a line is over the limit of ${formatMebibytes(MAX_ENTRY_BYTES)}`);
  }
  yield concatBuffers(buffers);
}

export function concatBuffers(buffers: Bytes[]): Bytes {
  if (buffers.length === 1) return buffers[0];
  const joined = new Uint8Array(buffers.reduce((size, buffer) => size + buffer.length, 0));
  buffers.reduce((offset, buffer) => (joined.set(buffer, offset), offset + buffer.length), 0);
  return joined;
}
