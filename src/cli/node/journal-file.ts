import { appendFileSync, createReadStream, fstatSync, ftruncateSync, openSync, readSync } from "node:fs";
import type { Journal } from "../../batch/journal";
import { getErrorMessage } from "../../util/errors";
import { toWriteError } from "./replace/errors";

const [TAB, NEWLINE] = [9, 10];

/**
 * One file, with a line for each record: its key as JSON, a tab, and the record as JSON. Only byte ranges are kept in
 * memory. Writes are synchronous, so a record reaches the kernel before other code runs, and survives `kill -9`.
 */
export async function openJournal(path: string): Promise<Journal> {
  const fileDescriptor = openSync(path, "a+");
  const rangesByKey = new Map<string, [start: number, length: number][]>();
  let size = 0;
  let writeError: Error | undefined;
  const indexLine = (line: Buffer): void => {
    const tabOffset = line.indexOf(TAB);
    const key = parseRecord<string>(line.subarray(0, Math.max(tabOffset, 0)), size);
    (rangesByKey.get(key) ?? rangesByKey.set(key, []).get(key)!).push([
      size + tabOffset + 1,
      line.length - tabOffset - 1,
    ]);
    size += line.length;
  };
  const parseRecord = <T>(bytes: Buffer, offset: number): T => {
    try {
      return JSON.parse(bytes.toString());
    } catch (cause) {
      throw new Error(`${path} is damaged at byte ${offset}; truncate the file at that offset to resume`, { cause });
    }
  };

  let pendingBytes = Buffer.alloc(0);
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) {
    pendingBytes = Buffer.concat([pendingBytes, chunk]);
    for (let end = pendingBytes.indexOf(NEWLINE); end >= 0; end = pendingBytes.indexOf(NEWLINE)) {
      indexLine(pendingBytes.subarray(0, end + 1));
      pendingBytes = pendingBytes.subarray(end + 1);
    }
  }
  // The remaining bytes are a record that a crash truncated.
  if (pendingBytes.length > 0) ftruncateSync(fileDescriptor, size);

  return {
    keys: async () => [...rangesByKey.keys()],
    read: async <T>(key: string) =>
      (rangesByKey.get(key) ?? []).map(([start, length]) => {
        const bytes = Buffer.allocUnsafe(length);
        return parseRecord<T>(bytes.subarray(0, readSync(fileDescriptor, bytes, 0, length, start)), start);
      }),
    async append(key, record) {
      if (writeError) throw writeError;
      // A suspended process loses its lock, so another may have written since.
      if (fstatSync(fileDescriptor).size !== size)
        throw new Error(`${path} changed unexpectedly; run the command again`);
      const line = Buffer.from(`${JSON.stringify(key)}\t${JSON.stringify(record)}\n`);
      try {
        appendFileSync(fileDescriptor, line);
      } catch (cause) {
        // The file may now end in a partial line, which the next `openJournal` removes.
        const reason = getErrorMessage(toWriteError(path, cause));
        writeError = new Error(
          `${reason}. Stored replies are intact; fix the cause and repeat the command to resume.`,
          { cause },
        );
        throw writeError;
      }
      indexLine(line);
    },
  };
}
