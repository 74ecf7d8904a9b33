// Small logs go to workers whole, several at a time. The readers divide larger ones by sample or line.
import type { ImportContext } from "../context";
import type { ImportFile } from "../inputs";
import { type ImportPool, estimateTextBytes } from "./pool";
import { type ReadAheadEntry, readAhead } from "./read-ahead";

const MAX_TEXT_BYTES = 4 * 2 ** 20;

export function readSmallFilesAhead<Item extends { file: ImportFile }>(
  items: Item[],
  context: ImportContext,
  pool: ImportPool | undefined,
): AsyncIterable<ReadAheadEntry<Item>> {
  const isSmallLog = ({ file }: Item): boolean =>
    estimateTextBytes(file) <= MAX_TEXT_BYTES &&
    /\.(eval|jsonl?|ndjson)$/i.test(file.path) &&
    file.plan?.kind !== "mapped" &&
    !context.isDeclaredTable(file.path);
  return readAhead(items, pool, {
    getSize: (item) => (isSmallLog(item) ? estimateTextBytes(item.file) : 0),
    canConvert: isSmallLog,
    async convert(api, batch) {
      // A message would include the whole buffer of a view.
      const contents = batch.map(async ({ file }) => ({
        path: file.path,
        bytes: (await file.read(0, file.size)).slice(),
      }));
      return api.convertFiles(await Promise.all(contents));
    },
  });
}
