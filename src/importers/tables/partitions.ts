// Hive partitions: directories named `column=value` hold the columns that their files omit.
import type { Value } from "../../study/columns";

const PARTITION_PATTERN = /^([\p{L}_][^=]*)=([^=]*)$/u;
const NULL_PARTITION_VALUES = ["", "__HIVE_DEFAULT_PARTITION__", "NULL"];

/** The partition columns in the directories of `path`. The innermost directory wins. */
export function parsePartitions(path: string): Map<string, Value> {
  const matches = path
    .split("/")
    .slice(0, -1)
    .map((directory) => PARTITION_PATTERN.exec(directory))
    .filter((match) => match !== null);
  return new Map(
    matches.map(([, name, value]) => [
      decodePercentEscapes(name),
      NULL_PARTITION_VALUES.includes(value) ? null : decodePercentEscapes(value),
    ]),
  );
}

/** Unlike `decodeURIComponent`, accepts a bare "%", as in `noise=5%`. */
function decodePercentEscapes(text: string): string {
  return new URLSearchParams(`=${text.replace(/[+&]/g, encodeURIComponent)}`).get("")!;
}

/** Whether `path` has a name that Spark, Arrow, DuckDB or Hugging Face gives to one part of a larger table. */
export function isDatasetPart(path: string): boolean {
  return /(^|\/)(part[-_.]\d[^/]*|data_\d+|[\da-f]{32}-\d+|[^/]*-\d{5}-of-\d{5}[^/]*)\.\w+(\.gz)?$/.test(path);
}
