// This file has no imports, so that the command line's help can load it.
export const DEFAULT_INVESTIGATION_LIMITS = { rounds: 4, tuningRuns: 20, hypotheses: 4, runs: 100 };
export const DEFAULT_DRIVER_RUNS = 300;
