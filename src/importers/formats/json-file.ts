// JSON and JSON Lines that are not Inspect logs.
import type { InputFile } from "../../util/files";
import { type ConvertLines, type ParsedJsonRecord, iterateJsonRecords } from "../json";
import { isMessageItem } from "../messages/messages";

/** Yields each line or document of `file`. An array that is not a list of messages gives its items. */
export async function* iterateJsonItems(
  file: InputFile,
  convertLines?: ConvertLines,
): AsyncGenerator<ParsedJsonRecord> {
  for await (const record of iterateJsonRecords(file, convertLines)) {
    const { value } = record;
    if (!Array.isArray(value) || isMessageItem(value[0])) yield record;
    else
      for (const [i, item] of value.entries())
        yield { location: `record ${i + 1}`, fraction: i / value.length, value: item };
  }
}
