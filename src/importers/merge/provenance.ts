// Merges the sources' logs, notices, tables and qualifications.
import { rollup } from "d3-array";
import type { Value } from "../../study/columns";
import type { LogRecord, Manifest, ImportDiagnostic } from "../../study/manifest";
import type { Qualification } from "../../study/qualification-schema";
import { deduplicateQualifications, inheritQualifications } from "../../study/qualifications";
import { SKIPPED_SITE_NOTICE } from "../inputs";
import type { MappedMergeSource } from "./source";

type Provenance = Manifest["provenance"];

/**
 * Prefixes the path of a log that is named like an earlier source's and shares no trajectory with it. Changes the
 * sources' `log` columns and provenance.
 */
export function deduplicateLogPaths(sources: MappedMergeSource[]): void {
  const usedPaths = new Set<Value>();
  for (const source of sources) {
    const { imported, provenance, targetRows, firstNewRow } = source;
    const logs = imported.table.get("log")!;
    const repeatedLogs = new Set(logs.filter((_, rowIndex) => targetRows[rowIndex] < firstNewRow));
    const newPaths = new Map<Value, string>();
    for (const { path } of provenance.logs) {
      if (!usedPaths.has(path) || repeatedLogs.has(path)) continue;
      let newPath = `${source.pathPrefix}/${path}`;
      for (let suffix = 2; usedPaths.has(newPath); suffix++) newPath = `${source.pathPrefix}-${suffix}/${path}`;
      newPaths.set(path, newPath);
    }
    const rename = <Path extends Value>(path: Path): Path | string => newPaths.get(path) ?? path;
    source.imported = { ...imported, table: new Map(imported.table).set("log", logs.map(rename)) };
    source.provenance = {
      ...provenance,
      logs: provenance.logs.map((log) => ({ ...log, path: rename(log.path) })),
      notices: provenance.notices.map((notice) => ({ ...notice, file: rename(notice.file) })),
      tables: provenance.tables?.map((table) => ({ ...table, path: rename(table.path) })),
    };
    for (const { path } of source.provenance.logs) usedPaths.add(path);
  }
}

/** `logColumn` is the merged study's. */
export function mergeProvenance(
  sources: MappedMergeSource[],
  logColumn: Value[],
  mergeNotices: ImportDiagnostic[],
): Provenance {
  const rowCounts = rollup(logColumn, (rows) => rows.length, String);
  const logs = new Map<string, LogRecord>();
  for (const log of sources.flatMap(({ provenance }) => provenance.logs)) {
    const existing = logs.get(log.path);
    const rowCount = existing && Math.max(existing.trajectories, log.trajectories, rowCounts.get(log.path) ?? 0);
    logs.set(log.path, existing ? { ...existing, trajectories: rowCount! } : log);
  }

  // A log that has now been read again has its current notices.
  const rereadPaths = new Set<Value>(
    sources.flatMap(({ finished, provenance }) => (finished ? [] : provenance.logs.map(({ path }) => path))),
  );
  const notices = sources.flatMap((source) => {
    const isCurrent = ({ level, file }: ImportDiagnostic): boolean =>
      !source.finished ||
      level !== "damaged" ||
      !(file === null ? isBatchResumed(source, sources) : rereadPaths.has(file));
    // A site that an earlier build skipped may be an input of this one.
    return source.provenance.notices.filter(
      (notice) => isCurrent(notice) && !(source.finished && notice.text === SKIPPED_SITE_NOTICE),
    );
  });
  const tables = dropDuplicates(sources.flatMap(({ provenance }) => provenance.tables ?? []));
  const inherited = deduplicateQualifications(sources.flatMap((source) => listQualifications(source, sources)));
  return {
    logs: [...logs.values()],
    notices: dropDuplicates([...notices, ...mergeNotices]),
    ...(tables.length > 0 && { tables }),
    ...(inherited.length > 0 && { inherited }),
  };
}

/** A qualification ends only when another source supplies the missing rows. */
function listQualifications(source: MappedMergeSource, sources: MappedMergeSource[]): Qualification[] {
  const { finished, provenance } = source;
  const qualifications = (finished ? inheritQualifications(finished.study.manifest) : provenance.inherited) ?? [];
  return qualifications.filter((qualification) => {
    if (qualification.kind === "incomplete_batch") return !isBatchResumed(source, sources, qualification.total);
    if (qualification.kind !== "subset") return true;
    const { hash, trajectories: parentRowCount } = qualification.parent;
    const isParent = (other: MappedMergeSource): boolean =>
      other.finished?.study.hash === hash ||
      (other !== source && other.targetRows.length === parentRowCount && containsRows(other, source));
    return !sources.some(isParent);
  });
}

/** Whether another source is a later state of the batch that wrote `source`. */
function isBatchResumed(
  source: MappedMergeSource,
  sources: MappedMergeSource[],
  total = source.provenance.batch?.total,
): boolean {
  const { batch } = source.provenance;
  if (!batch || batch.total !== total) return false;
  return sources.some(
    ({ provenance: { batch: later }, targetRows }) =>
      later !== undefined &&
      later.created === batch.created &&
      later.total === batch.total &&
      later.done > batch.done &&
      containsRows({ targetRows }, source),
  );
}

function containsRows(outer: Pick<MappedMergeSource, "targetRows">, inner: MappedMergeSource): boolean {
  const outerRows = new Set(outer.targetRows);
  return inner.targetRows.every((row) => outerRows.has(row));
}

function dropDuplicates<T extends object>(records: T[]): T[] {
  return [...new Map(records.map((record) => [JSON.stringify(Object.entries(record).sort()), record])).values()];
}
