// Inspect Scout's scan results: a file for each scanner, with a row for each transcript that it read.
import { group } from "d3-array";
import type { Value } from "../../study/columns";
import { isRecord } from "../../util/json";
import { toCellValue } from "./records";
import type { SourceTable } from "./source-table";

/** Maps each study column to its names across Scout's releases. */
const SCOUT_COLUMN_ALIASES = {
  uuid: ["transcript_id"],
  sample: ["transcript_task_id", "id"],
  task: ["transcript_task_set", "task_name"],
  model: ["transcript_model", "model"],
  epoch: ["transcript_task_repeat", "epoch"],
  error: ["transcript_error", "error"],
  limit: ["transcript_limit", "limit"],
};
const SCOUT_RESULT_COLUMNS = [
  "scanner_key",
  "scanner_name",
  "value",
  "value_type",
  "label",
  "scan_error",
  "scan_model_usage",
];

export function isScoutScan(columnNames: string[]): boolean {
  return ["transcript_id", "scanner_name", "value", "value_type"].every((columnName) =>
    columnNames.includes(columnName),
  );
}

export function isImportedScoutColumn(columnName: string): boolean {
  return [...Object.values(SCOUT_COLUMN_ALIASES).flat(), ...SCOUT_RESULT_COLUMNS].includes(columnName);
}

/** A result's label, or a key of its value, with the value. */
type Finding = [label: string, value: Value];

interface ScanRow {
  lineNumber: number;
  coreValues: Value[];
  judge: string | null;
  scanner: string;
  /** Null if the scanner failed or gave no value. */
  findings: Finding[] | null;
  /** The scanner lists only what it found, so a label that is not listed is negative. */
  isList: boolean;
}

/** Converts `scan` to a long table with the study's column names, and one row for each transcript and metric. */
export function convertScoutScan(scan: SourceTable): SourceTable {
  const columnNames = [...Object.keys(SCOUT_COLUMN_ALIASES), "scenario", "judge", "metric", "value"];
  const sourceTable: SourceTable = {
    path: scan.path,
    columnNames,
    columns: columnNames.map(() => []),
    lineNumbers: [],
  };
  const scanRows = scan.lineNumbers.map((_, row) => parseScanRow(scan, row));
  for (const [scanner, scannerRows] of group(scanRows, (row) => row.scanner)) {
    const negativeValues = getNegativeValues(scannerRows);
    // A scanner of messages or events has several rows for one transcript.
    for (const rows of group(scannerRows, ({ coreValues: [uuid] }) => uuid).values()) {
      const [{ coreValues, lineNumber }] = rows;
      const judge = rows.find((row) => row.judge)?.judge ?? null;
      const findingsByLabel = group(
        rows.flatMap(({ findings }) => findings ?? []),
        ([label]) => label,
      );
      const isCompleteList = rows.every(({ findings, isList }) => findings && isList);
      for (const [label, negativeValue] of negativeValues) {
        const values = findingsByLabel.get(label)?.map(([, value]) => value);
        const value = values ? combineValues(values) : isCompleteList ? negativeValue : null;
        const metric = [scanner, label].filter(Boolean).join("_");
        [...coreValues, coreValues[1], judge, metric, value].forEach((item, i) => sourceTable.columns[i].push(item));
        sourceTable.lineNumbers.push(lineNumber);
      }
    }
  }
  return sourceTable;
}

function parseScanRow(scan: SourceTable, row: number): ScanRow {
  const lineNumber = scan.lineNumbers[row];
  const getCell = (...names: string[]): Value =>
    names.map((name) => scan.columns[scan.columnNames.indexOf(name)]?.[row]).find((value) => (value ?? "") !== "") ??
    null;
  const parseJsonCell = (name: string): unknown => {
    try {
      return JSON.parse(String(getCell(name)));
    } catch (cause) {
      throw new Error(`"${name}" in row ${lineNumber} is not valid JSON`, { cause });
    }
  };
  const type = String(getCell("value_type"));
  const stored = getCell("scan_error") === null && type !== "null" ? getCell("value") : null;
  // A scanner can give a list or an object a type name of its own.
  const isJson = !/^(string|number|boolean)$/.test(type) && /^\s*[[{]/.test(String(stored));
  const value = isJson ? parseJsonCell("value") : stored;
  return {
    lineNumber,
    coreValues: Object.values(SCOUT_COLUMN_ALIASES).map((names) => getCell(...names)),
    judge:
      Object.keys(parseJsonCell("scan_model_usage") ?? {})
        .sort()
        .join(" + ") || null,
    scanner: String(getCell("scanner_key", "scanner_name") ?? ""),
    findings: value === null ? null : listFindings(value, String(getCell("label") ?? "")),
    isList: Array.isArray(value),
  };
}

function listFindings(value: unknown, label: string): Finding[] {
  if (isRecord(value))
    return Object.entries(value).map(([key, leaf]) => [[label, key].filter(Boolean).join("_"), toCellValue(leaf)]);
  if (!Array.isArray(value)) return [[label, toCellValue(value)]];
  // An item of a plain list is a finding by being there.
  return value.flatMap((item): Finding[] =>
    isRecord(item) && "value" in item ? listFindings(item.value, String(item.label ?? label)) : [[label, true]],
  );
}

/** For each of the scanner's labels, the value that stands for "not found". */
function getNegativeValues(rows: ScanRow[]): Map<string, Value> {
  const findings = rows.flatMap((row) => row.findings ?? []);
  // A scanner that found nothing still read the transcripts.
  if (findings.length === 0) return new Map([["", false]]);
  const entries = [...group(findings, ([label]) => label)].map(([label, labelFindings]): [string, Value] => {
    const type = typeof labelFindings.find(([, value]) => value !== null)?.[1];
    return [label, type === "number" ? 0 : type === "string" ? "none" : false];
  });
  return new Map(entries);
}

/** Several findings under one label count as the strongest: true over false, and the highest number. */
function combineValues(values: Value[]): Value {
  const distinct = [...new Set(values)].filter((value) => value !== null);
  if (distinct.length < 2) return distinct[0] ?? null;
  if (distinct.every((value) => /^(true|false)$/i.test(String(value))))
    return distinct.find((value) => /^true$/i.test(String(value))) ?? false;
  const numbers = distinct.map(Number);
  return numbers.every(Number.isFinite) ? numbers.reduce((a, b) => Math.max(a, b)) : distinct.sort().join(", ");
}
