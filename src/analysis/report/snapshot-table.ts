import { INTERVAL_NAMES, formatPercent } from "../../query/format-estimates";
import { computeShortId } from "../../util/hash";
import { MAX_TABLE_ROWS, type SnapshotTable } from "./report";

export function createSnapshotTable(columns: string[], rows: SnapshotTable["rows"]): SnapshotTable {
  const digest = computeShortId(rows.map(({ cells }) => cells));
  return { columns, rows: rows.slice(0, MAX_TABLE_ROWS), rowCount: rows.length, digest };
}

/** Four significant digits, and never fewer than two decimals. */
function formatNumber(value: number): string {
  return String(Number(Math.abs(value) >= 100 ? value.toFixed(2) : value.toPrecision(4)));
}

/** Formats the records behind a chart. `x_lo` and `x_hi` become one column, and empty columns are dropped. */
export function formatChartTable(records: Record<string, unknown>[]): SnapshotTable {
  const names = [...new Set(records.flatMap(Object.keys))].filter((name) =>
    records.some((record) => (record[name] ?? "") !== ""),
  );
  const getIntervalName = (name: string): string | undefined => {
    const prefix = /^(.*)_(?:lo|hi)$/.exec(name)?.[1];
    return names.includes(`${prefix}_lo`) && names.includes(`${prefix}_hi`) ? prefix : undefined;
  };
  const columnNames = names.filter((name) => !(name.endsWith("_hi") && getIntervalName(name)));
  const formatHeading = (name: string): string => {
    const prefix = getIntervalName(name);
    if (prefix === "these" || prefix === "like") return INTERVAL_NAMES[prefix];
    return prefix ? `${prefix} interval`.replaceAll("_", " ") : name;
  };
  const rows = records.map((record) => {
    const { k, n, estimate } = record;
    // The table has no units, so an estimate is a rate only where its own counts show that.
    const isRate = typeof k === "number" && Math.abs(k / Number(n) - Number(estimate)) < 1e-9;
    const formatCell = (name: string): string => {
      const value = record[name];
      if (typeof value !== "number") return String(value ?? "");
      return isRate && /^(estimate|(these|like)_(lo|hi))$/.test(name) ? formatPercent(value) : formatNumber(value);
    };
    const cells = columnNames.map((name) => {
      const prefix = getIntervalName(name);
      return prefix && formatCell(name) ? `${formatCell(name)} to ${formatCell(`${prefix}_hi`)}` : formatCell(name);
    });
    return { cells };
  });
  return createSnapshotTable(columnNames.map(formatHeading), rows);
}
