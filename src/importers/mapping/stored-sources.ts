import type { StudyConfig } from "../../study/config-schema";
import { stringifyWithSortedKeys } from "../../util/json";

/** Whether `setup` has other `sources` than the study was imported with. A set-up without the key changes nothing. */
export function hasChangedSources(studySetup: StudyConfig, { sources }: StudyConfig): boolean {
  return (
    sources !== undefined && stringifyWithSortedKeys(sources) !== stringifyWithSortedKeys(studySetup.sources ?? [])
  );
}

/**
 * The set-up to store when `setup` is applied to a finished study. A study does not hold its source files, so its
 * `sources` cannot change: the set-up would describe other data than the study has.
 */
export function retainSources(studySetup: StudyConfig, setup: StudyConfig): StudyConfig {
  if (hasChangedSources(studySetup, setup)) {
    throw new Error(
      "sources differs from the study's, and applies only while files are read; " +
        "import the original files with this set-up, or remove sources from it",
    );
  }
  return studySetup.sources ? { ...setup, sources: studySetup.sources } : setup;
}
