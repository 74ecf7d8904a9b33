// Input limits. Each is well above the size of real studies, and is checked before allocating.
const MB = 2 ** 20;

/** Just under the maximum string length of JavaScript engines. */
export const MAX_ENTRY_BYTES = 500 * MB;
/** Not a limit: larger entries are streamed, which is slower but uses less memory. */
export const STREAMING_THRESHOLD_BYTES = 32 * MB;
export const MAX_ZIP_ENTRIES = 500_000;
export const MAX_COMPRESSION_RATIO = 1000;
export const MAX_TABLE_BYTES = 250 * MB;
export const MAX_TRAJECTORIES = 1_000_000;
export const MAX_TABLE_COLUMNS = 1000;
export const MAX_TABLE_CELLS = 50_000_000;
export const MAX_JSON_VALUES = 10_000_000;
export const MAX_NESTING_DEPTH = 200;

export function formatMebibytes(bytes: number): string {
  return `${Math.round(bytes / MB)} MB`;
}

export function createNestingDepthError(): Error {
  return new Error(`the JSON nests deeper than the limit of ${MAX_NESTING_DEPTH} levels`);
}
