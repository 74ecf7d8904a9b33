// Optional columns that record how a run or its score came about. They are null for a run with nothing to record.

/** The number of failed attempts that the harness discarded before this one. */
export const SAMPLE_RETRIES_COLUMN = "sample_retries";
/** The scorers whose values were changed after scoring, joined with ", ". */
export const EDITED_SCORES_COLUMN = "edited_scores";
/** How the log's own results combine a sample's epochs, where that is not their mean. */
export const EPOCHS_REDUCER_COLUMN = "epochs_reducer";

/** Health reads these, so an import keeps them even when every run has the same value. */
export const RUN_RECORD_COLUMNS: readonly string[] = [
  "served_model",
  "served_auditor",
  "served_judge",
  SAMPLE_RETRIES_COLUMN,
  EDITED_SCORES_COLUMN,
  EPOCHS_REDUCER_COLUMN,
];
