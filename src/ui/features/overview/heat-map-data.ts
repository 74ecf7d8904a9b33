import { extent, groups, rollup, sort, sum } from "d3-array";
import { describeEmptyGroups, isEmptyEstimate, isUnscoredEstimate } from "../../../query/empty-groups";
import { describeGroupEstimate, formatValue, formatKeyLabel } from "../../../query/format-estimates";
import type { GroupEstimate } from "../../../query/estimates";
import { type GroupKey, compareKeys, getGroupId } from "../../../query/groups";
import type { ViewState } from "../../../view-state/view-state";
import type { Router } from "../../app/router.svelte";
import { formatEstimateCounts, formatGroupLabel } from "../../components/charts/estimate-rows";
import type { HeatCell } from "../../components/charts/HeatMap.svelte";
import { buildEstimateLink } from "../../services/session/list-links";

export const EXCLUSION_MARKER_CAPTION =
  "A marked corner means that runs were excluded. Hover over or tap a cell for its CIs.";

const DIRECTION_COLOURS = { bad: "var(--both)", good: "var(--good)", unknown: "var(--series-0)" };

/** Drops the cells that were never scored, and the rows and columns with nothing to count. `note` reports the columns. */
export function omitEmptyCells(
  rows: GroupEstimate[][],
  getColumnKeys: (cell: GroupEstimate) => GroupKey[],
): { rows: GroupEstimate[][]; omittedRowCount: number; note: string } {
  const emptyColumns = groups(rows.flat(), (cell) => getGroupId(getColumnKeys(cell)))
    .map(([, cells]) => cells)
    .filter((cells) => cells.every(isEmptyEstimate));
  const omittedCells = new Set(emptyColumns.flat());
  const remainingRows = rows
    .filter((cells) => !cells.every(isEmptyEstimate))
    .map((cells) => cells.filter((cell) => !omittedCells.has(cell) && !isUnscoredEstimate(cell)));
  const columnEstimates = emptyColumns.map((cells) => {
    // Every metric's row repeats a column's runs, so one metric's cells are counted.
    const exclusions = cells.filter(({ measure }) => measure === cells[0].measure).map((cell) => cell.exclusions);
    return {
      ...cells[0],
      by: getColumnKeys(cells[0]),
      stratum: [],
      exclusions: {
        total: sum(exclusions, ({ total }) => total),
        reasons: exclusions.flatMap(({ reasons }) => reasons),
      },
    };
  });
  return {
    rows: remainingRows,
    omittedRowCount: rows.length - remainingRows.length,
    note: describeEmptyGroups(columnEstimates),
  };
}

/**
 * `rows` holds the cells of each row; `getColumnKeys` determines a cell's column. Only links call `getView`, so
 * a filter or threshold change does not recompute the stale cells while the new query is pending.
 */
export function buildHeatMapData(
  router: Router,
  getView: () => ViewState,
  rows: GroupEstimate[][],
  getColumnKeys: (cell: GroupEstimate) => GroupKey[],
): { columns: string[][]; getVisibleCells(rows: number, columns: number): HeatCell[] } {
  const allCells = rows.flat();
  const columns = sort(rollup(allCells.map(getColumnKeys), ([keys]) => keys, getGroupId).values(), compareKeys);
  const columnIndexById = new Map(columns.map((keys, i) => [getGroupId(keys), i]));
  const [, maxRate] = extent(allCells, (cell) => (cell.k === null ? null : cell.estimate));
  const getShade = ({ k, estimate, measure: { metric } }: GroupEstimate): number | null => {
    if (estimate === null) return null;
    const [low, high] = k !== null ? [0, maxRate] : metric.type === "1-10" ? [1, 10] : [metric.min, metric.max];
    return high === low ? 0 : Math.sqrt(Math.max(0, estimate - low!) / (high! - low!));
  };
  const getVisibleCells = (rowLimit: number, columnLimit: number): HeatCell[] =>
    rows
      .slice(0, rowLimit)
      .flatMap((rowCells, row) =>
        rowCells.map((cell) => ({ cell, row, column: columnIndexById.get(getGroupId(getColumnKeys(cell)))! })),
      )
      .flatMap(({ cell, row, column }, index) =>
        column >= columnLimit
          ? []
          : {
              row,
              column,
              index,
              shade: getShade(cell),
              colour: DIRECTION_COLOURS[cell.measure.metric.direction],
              text: formatValue(cell.estimate, cell.k !== null),
              detail: formatEstimateCounts(cell),
              marked: cell.exclusions.total > 0,
              tip: [formatGroupLabel(cell), ...describeGroupEstimate(cell)],
              link: () => buildEstimateLink(router, getView(), cell),
            },
      );
  return { columns: columns.map((keys) => keys.map(formatKeyLabel)), getVisibleCells };
}
