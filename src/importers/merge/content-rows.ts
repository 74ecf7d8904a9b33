// Matches a source's rows that have no global identifier to the rows of earlier sources. See docs/merging.md.
import { group, rollup } from "d3-array";
import { type Value, isCoreColumn } from "../../study/columns";
import { findSubset } from "../../study/qualifications";
import { type ComparedRecord, rejectCopiedRecords } from "../copied-files";
import { trimValue } from "../fields";
import { type ContentRecord, deriveId, hasOwnId, matchContentRecords } from "../identity";
import type { GetPathFactors } from "../path-factors";
import { isSameTablePath } from "../tables/rules";
import type { MergeSource } from "./source";

/** The source row that first gave a merged row. */
export interface RowOrigin {
  source: MergeSource;
  rowIndex: number;
}

export function getOriginValue({ source, rowIndex }: RowOrigin, name: string): Value {
  return source.imported.table.get(name)?.[rowIndex] ?? null;
}

/** Maps row indexes of `source` to the merged rows that have the same content from a file of the same path. */
export function matchRowsOfSameFiles(
  source: MergeSource,
  origins: RowOrigin[],
  rowById: Map<string, number>,
): Map<number, number> {
  const logs = source.imported.table.get("log") as string[];
  const getLog = (row: number): string => getOriginValue(origins[row], "log") as string;
  // An export states the id that its run's content gave, under another path.
  const isExported = (row: number): boolean => origins[row].source.hasStatedId(origins[row].rowIndex);
  const matches = new Map<number, number>();
  const usedRows = new Set<number>();
  for (const [rowIndex, id] of source.imported.table.get("id")!.entries()) {
    const row = rowById.get(id as string);
    if (row === undefined || !source.getContentId(rowIndex)) continue;
    if (!isExported(row) && !isSameTablePath(getLog(row), logs[rowIndex])) continue;
    matches.set(rowIndex, row);
    usedRows.add(row);
  }
  // Equal records are numbered in each import, so the same record can have another derived id.
  const rowsByContentId = group(logs.keys(), (rowIndex) =>
    matches.has(rowIndex) ? undefined : source.getContentId(rowIndex),
  );
  rowsByContentId.delete(undefined);
  for (const [contentId, rowIndexes] of rowsByContentId) {
    const unusedRows = listRowsByContentId(contentId!, rowById)
      .filter((row) => !usedRows.has(row))
      .reverse();
    const exportedRows = unusedRows.filter(isExported);
    const rowsByLog = group(
      unusedRows.filter((row) => !isExported(row)),
      getLog,
    );
    for (const rowIndex of rowIndexes) {
      const log = logs[rowIndex];
      const storedLog = rowsByLog.has(log) ? log : rowsByLog.keys().find((other) => isSameTablePath(other, log));
      const row = rowsByLog.get(storedLog!)?.pop() ?? exportedRows.pop();
      if (row === undefined) continue;
      matches.set(rowIndex, row);
      usedRows.add(row);
    }
  }
  if (source.isCopyOfLogs || matches.size === 0) return matches;

  // Each week's results.jsonl has the same path, and may have some of the same refusals.
  const countRows = ({ length }: unknown[]): number => length;
  const [rowCounts, storedCounts] = [rollup(logs, countRows, String), rollup(origins.keys(), countRows, getLog)];
  for (const [log, pairs] of group([...matches], ([rowIndex]) => logs[rowIndex])) {
    const [[, row]] = pairs;
    if (isExported(row) || [source, origins[row].source].some(isSubset)) continue;
    const isSameFile = pairs.length * 2 >= Math.min(rowCounts.get(log)!, storedCounts.get(getLog(row))!);
    if (!isSameFile) for (const [rowIndex] of pairs) matches.delete(rowIndex);
  }
  return matches;
}

/** Maps `rowIndexes` of `source` to unused merged rows with equal content and path factors, one to one. */
export function findEqualRows(
  source: MergeSource,
  rowIndexes: number[],
  { origins, rowById, usedRows }: { origins: RowOrigin[]; rowById: Map<string, number>; usedRows: Set<number> },
  getPathFactors: GetPathFactors,
): Map<number, number> {
  const getPathKey = (origin: RowOrigin): string => getPathFactors(String(getOriginValue(origin, "log"))).key;
  const matches = new Map<number, number>();
  for (const [contentId, equalIndexes] of group(rowIndexes, (rowIndex) => source.getContentId(rowIndex)!)) {
    const unusedRows = listRowsByContentId(contentId, rowById).filter((row) => !usedRows.has(row));
    const rowsByPathKey = group(unusedRows.reverse(), (row) => getPathKey(origins[row]));
    for (const rowIndex of equalIndexes) {
      const row = rowsByPathKey.get(getPathKey({ source, rowIndex }))?.pop();
      if (row !== undefined) matches.set(rowIndex, row);
    }
  }
  return matches;
}

/** Applies `rejectCopiedRecords` to each file of `source` that has one of `equalRows`. */
export async function rejectCopiedRows(
  source: MergeSource,
  rowIndexes: number[],
  equalRows: Map<number, number>,
  origins: RowOrigin[],
): Promise<void> {
  const getPath = (origin: RowOrigin): string => String(getOriginValue(origin, "log"));
  for (const [path, fileRows] of group(rowIndexes, (rowIndex) => getPath({ source, rowIndex }))) {
    if (!fileRows.some((rowIndex) => equalRows.has(rowIndex))) continue;
    const records: ComparedRecord[] = [];
    for (const rowIndex of fileRows) {
      const origin = origins[equalRows.get(rowIndex)!];
      records.push({ fingerprint: await source.readFingerprint(rowIndex), otherPath: origin && getPath(origin) });
    }
    rejectCopiedRecords(path, records);
  }
}

function listRowsByContentId(contentId: string, rowById: Map<string, number>): number[] {
  const rows: number[] = [];
  for (let row; (row = rowById.get(deriveId(contentId, rows.length))) !== undefined;) rows.push(row);
  return rows;
}

function isSubset({ finished }: MergeSource): boolean {
  return finished !== undefined && Boolean(findSubset(finished.study.manifest));
}

/** Applies `matchContentRecords` to the rows of `source` in `rowIndexes` and the earlier sources' rows. */
export async function matchRowsByKey(
  source: MergeSource,
  rowIndexes: number[],
  origins: RowOrigin[],
  getPathFactors: GetPathFactors,
): Promise<Map<number, number>> {
  if (rowIndexes.length === 0) return new Map();
  const toRecord = (origin: RowOrigin, row?: number): ContentRecord & { origin: RowOrigin; row?: number } => {
    const getValue = (name: string): Value => getOriginValue(origin, name);
    // A stored study can have untrimmed values.
    const keyValues = ["task", "scenario", "sample", "epoch", "model", "condition"].map(getValue).map(trimValue);
    const log = String(getValue("log"));
    return {
      origin,
      row,
      file: JSON.stringify([origin.source.name, log]),
      key: JSON.stringify([keyValues, getPathFactors(log).key]),
      isKeyComplete:
        hasOwnId(getValue("sample"), getValue("scenario")) ||
        (getValue("scenario") !== null && getValue("epoch") !== null),
      judge: getValue("judge"),
      getFields: () => listFields(origin),
      getFingerprint: () => origin.source.readFingerprint(origin.rowIndex),
    };
  };
  const later = rowIndexes.map((rowIndex) => toRecord({ source, rowIndex }));
  const laterKeys = new Set(later.map(({ key }) => key));
  const earlier = origins.map(toRecord).filter(({ key }) => laterKeys.has(key));
  const matches = new Map<number, number>();
  const usedRows = new Set<number>();
  for (const [record, { row }] of await matchContentRecords([...earlier, ...later])) {
    if (record.row !== undefined || row === undefined || usedRows.has(row)) continue;
    matches.set(record.origin.rowIndex, row);
    usedRows.add(row);
  }
  return matches;
}

function listFields({ source, rowIndex }: RowOrigin): Map<string, Value> {
  const constants = source.state.constants.map(({ name, value }) => [name, value] as const);
  const columns = [...source.imported.table].flatMap(([name, values]) =>
    isCoreColumn(name) || values[rowIndex] === null ? [] : [[name, values[rowIndex]] as const],
  );
  return new Map([...constants, ...columns].map(([name, value]) => [name, trimValue(value)]));
}
