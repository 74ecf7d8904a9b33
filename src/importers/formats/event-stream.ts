// Distinguishes a table of runs from a stream of events, whose rows would give a plausible but meaningless study.
import { groups } from "d3-array";
import { CORE_COLUMN_ALIASES, normalizeColumnName, parseMetricName } from "../column-aliases";
import type { SourceTable } from "../tables/source-table";
import { UnsupportedFormatError } from "../trajectory";

const SAMPLE_ROW_COUNT = 1000;
const SPAN_COLUMN_PATTERN = /^(context_)?(span_id|parent_(span_id|uuid|run_id|observation_id))$/;
const TYPE_COLUMN_PATTERN =
  /^((event|record|message|msg|step|entry|payload|item)_)?(type|kind|role)$|^(event|event_name|op|source|speaker|actor)$/;
export const STEP_COLUMN_PATTERN = /^(global_)?(step|turn|seq|sequence)(_(id|idx|index|no|num|number))?$/;
const TIME_COLUMN_PATTERN = /^(ts|t|time|timestamp|created_at)$/;
const EVENT_TYPE_PATTERN =
  /(^|_)(message|user|assistant|tool|call|result|action|observation|thought|exec|request|response|step|turn|init|start(ed)?|end(ed)?)(_|$)/;
/** One value of these is one run, unlike a task's id. */
const RUN_ID_PATTERN = /^(uuid|(run|rollout|trajectory|transcript|episode|session|conversation)_id)$/;
const ACTION_COLUMN_PATTERN = /^(action|observation|command|thought|tool(_name|_call)?)$/;
const TRAINING_COLUMN_PATTERN = /^(train_)?(loss|grad_norm|learning_rate|lr)$/;
const RESPONSE_COLUMN_PATTERN = /^(response|result)_(body_)?(choices|candidates)$/;
const RUN_COLUMN_NAMES = new Set([...CORE_COLUMN_ALIASES.id, ...CORE_COLUMN_ALIASES.scenario]);

/**
 * Throws `UnsupportedFormatError` if the rows of `table` are events. A flat table is rarely a stream, so it needs
 * stronger evidence than JSON: spans, or a message in each row.
 */
export function rejectEventStream(table: SourceTable, origin: "json" | "table"): void {
  const names = table.columnNames.map(normalizeColumnName);
  const mayBeStream =
    origin === "json" || names.some((name) => SPAN_COLUMN_PATTERN.test(name) || /^(role|event(_type)?)$/.test(name));
  const description = describeStepTable(table, names) ?? (mayBeStream && describeEventStream(table));
  if (description) throw new UnsupportedFormatError(description);
}

/** Finds scores of each step of a run or of training, whose rows look like runs in every other way. */
function describeStepTable({ columnNames, columns, lineNumbers }: SourceTable, names: string[]): string | undefined {
  const findColumn = (pattern: RegExp): number => names.findIndex((name) => pattern.test(name));
  const stepColumn = findColumn(STEP_COLUMN_PATTERN);
  if (stepColumn < 0) return undefined;
  const stepName = columnNames[stepColumn];
  const namesRuns = names.some((name) => RUN_COLUMN_NAMES.has(name) || RUN_ID_PATTERN.test(name));
  if (!namesRuns && findColumn(TRAINING_COLUMN_PATTERN) >= 0)
    return `a training log, with a row for each "${stepName}"`;

  const runIdColumn = findColumn(RUN_ID_PATTERN);
  if (runIdColumn < 0 && findColumn(ACTION_COLUMN_PATTERN) < 0) return undefined;
  const [steps, runIds = []] = [columns[stepColumn], columns[runIdColumn]];
  const rowIndexes = [...lineNumbers.slice(0, SAMPLE_ROW_COUNT).keys()];
  const continuesRun = (row: number): boolean =>
    Number(steps[row]) === Number(steps[row - 1]) + 1 && runIds[row] === runIds[row - 1];
  const isStream = rowIndexes.filter(continuesRun).length >= rowIndexes.length / 2;
  return isStream ? `a stream of events, one for each "${stepName}"` : undefined;
}

function describeEventStream({ columnNames, columns, lineNumbers }: SourceTable): string | undefined {
  const rowIndexes = [...lineNumbers.slice(0, SAMPLE_ROW_COUNT).keys()];
  const names = columnNames.map(normalizeColumnName);
  const hasValue = (column: number, row: number): boolean => (columns[column][row] ?? "") !== "";
  const isInMostRows = (...columnIndexes: number[]): boolean =>
    rowIndexes.filter((row) => columnIndexes.some((column) => hasValue(column, row))).length > rowIndexes.length / 2;
  const listColumns = (test: (name: string) => unknown): number[] => [...names.keys()].filter((i) => test(names[i]));
  const findColumn = (pattern: RegExp): number | undefined =>
    listColumns((name) => pattern.test(name)).find((column) => isInMostRows(column));

  const hasScores = isInMostRows(
    ...listColumns((name) => parseMetricName(name) ?? /^(metric|dim|dimension)$/.test(name)),
  );
  const namesRuns = isInMostRows(...listColumns((name) => RUN_COLUMN_NAMES.has(name)));
  const spanColumn = findColumn(SPAN_COLUMN_PATTERN);
  if (spanColumn !== undefined && !hasScores) return `a trace, with a span for each "${columnNames[spanColumn]}"`;

  const stepColumn = findColumn(STEP_COLUMN_PATTERN);
  const countsUp = (column: number): boolean =>
    rowIndexes.filter((row) => Number(columns[column][row]) === Number(columns[column][row - 1]) + 1).length >=
    rowIndexes.length / 2;
  const hasSteps = stepColumn !== undefined && countsUp(stepColumn);
  if (hasSteps && !(hasScores && namesRuns)) return `a stream of events, one for each "${columnNames[stepColumn]}"`;
  if (hasScores) return undefined;
  if (findColumn(RESPONSE_COLUMN_PATTERN) !== undefined) return "a provider's responses, without their requests";

  const isTimed = findColumn(TIME_COLUMN_PATTERN) !== undefined;
  const typeColumn = listColumns((name) => TYPE_COLUMN_PATTERN.test(name)).find((column) => {
    const types = groups(rowIndexes, (row) => String(columns[column][row]));
    if (types.length < 2 || !isInMostRows(column)) return false;
    const eventTypes = types.filter(([type]) => EVENT_TYPE_PATTERN.test(normalizeColumnName(type)));
    if (eventTypes.length >= 2 && eventTypes.length > types.length / 2) return true;
    // Each type of event has its own fields, whereas runs share theirs.
    const usedColumns = [...names.keys()].filter((other) => rowIndexes.some((row) => hasValue(other, row)));
    const sharedColumns = usedColumns.filter((other) =>
      types.every(([, rows]) => rows.some((row) => hasValue(other, row))),
    );
    return usedColumns.length - sharedColumns.length >= (isTimed ? 2 : Math.max(2, sharedColumns.length));
  });
  return typeColumn === undefined ? undefined : `a stream of events, of the types in "${columnNames[typeColumn]}"`;
}
