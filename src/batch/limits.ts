// Upper bounds and defaults of a batch. This file has no imports, so that the command line's help can load it.
export const MAX_BATCH_RUNS = 100_000;
/** The page keeps a summary of every run in memory, and its journal in IndexedDB. */
export const MAX_PAGE_RUNS = 2000;
export const DEFAULT_TURNS = 30;
export const MAX_TURNS = 200;
export const MAX_REPLY_TOKENS = 1_000_000;
export const DEFAULT_CONCURRENCY = 8;
export const MAX_CONCURRENCY = 256;
export const MAX_NAME_LENGTH = 200;
export const MAX_DRIVER_RUNS = 5000;
export const MAX_TUNING_ROUNDS = 20;
export const MAX_TUNING_RUNS = 200;
export const MAX_HYPOTHESES = 12;
