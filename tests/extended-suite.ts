// The tests that only `npm run test:extended` runs, so that `npm test` takes under fifteen minutes on two cores.
// They are the long fault and property tests, and further variants of journeys that `npm test` covers once.

export const IS_EXTENDED_RUN = process.env.TEST_SUITE === "extended";

export const EXTENDED_UNIT_FILES = [
  "cli/import-threads",
  "cli/manual-examples",
  "cli/run-recovery",
  "importers/limits",
  "importers/worker-pool",
  "investigate/experiments",
  "output/commands",
  "output/faults",
  "output/merge-property",
  "query/filter/property",
  "runner/fault-sequences",
  "search/json-hits",
  "study/properties",
].map((name) => `tests/unit/${name}.test.ts`);

/** Each is matched against a browser test's file name and title. */
export const EXTENDED_BROWSER_TESTS = [
  /\b(batch-\w+|chart-marks|clusters|editing|faults|investigate-cli|model-picker)\.spec/,
  /\b(overview-variants|qualifications|review|scenarios|storage-property)\.spec/,
  /\b(controls|copy-question|import-workers|labels|report-print|tutorial|webkit)\.spec/,
  /a sideways or long-press drag|a report on the Demo's clustered|a driver search shades/,
  /a gated dataset of Parquet|a zip URL on the command line|an imported Petri trajectory is rerun/,
  /drafts persist across views|from a transcript, through reproduce/,
  /no screen has a serious violation/,
  /with a service worker|without Web Locks/,
  /a saved HTML file carries claims|a blind review survives a reload/,
];
