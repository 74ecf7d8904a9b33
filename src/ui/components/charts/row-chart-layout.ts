// Positions the labels, values and plot of a row chart. A row is as tall as its wrapped text.
import { max, sort, sum } from "d3-array";
import type { ChartRow } from "./row-layout";
import { getWrapHeight, measureMaxWidth, wrapLabel } from "./text-metrics";

export const LABEL_X = 6;
const GAP = 14;
const MIN_PLOT_WIDTH = 220;

export interface PlotArea {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

interface TextBox {
  lines: string[];
  top: number;
  height: number;
}

interface PositionedRow<Row> {
  row: Row;
  top: number;
  height: number;
  markY: number;
  valueY: number;
  /** The title of the section that starts at this row. */
  section?: TextBox;
  labelLines: string[];
  sublabelLines: string[];
  valueLines: string[][];
  note?: TextBox;
}

interface RowChartLayout<Row> {
  area: PlotArea;
  /** `x` is the right edge of the value column. */
  headings: { lines: string[]; x: number }[];
  sublabelX: number;
  /** Whether each row has its label, values and plot on separate lines. */
  isStacked: boolean;
  positionedRows: PositionedRow<Row>[];
}

/** Reduces the largest of `widths` until their sum is at most `totalWidth`. */
function fitWidths(widths: number[], totalWidth: number): number[] {
  const sortedWidths = sort(widths, (width) => width);
  const maxWidth = max(sortedWidths, (_, i) => (totalWidth - sum(sortedWidths.slice(0, i))) / (widths.length - i))!;
  return widths.map((width) => Math.min(width, maxWidth));
}

export function computeRowChartLayout<Row extends ChartRow>(
  rows: Row[],
  columns: string[],
  width: number,
): RowChartLayout<Row> {
  const getValueFont = (column: number): "strong" | "normal" => (column === 0 ? "strong" : "normal");
  const valueWidths = fitWidths(
    columns.map((title, i) => {
      const values = rows.map((row) => row.figures[i]);
      return Math.max(measureMaxWidth([title], "small"), measureMaxWidth(values, getValueFont(i)));
    }),
    width - 4 - GAP * (columns.length - 1),
  );
  const getValuesWidth = (firstColumn: number): number => sum(valueWidths.slice(firstColumn), (value) => value + GAP);
  const headings = columns.map((title, i) => ({
    lines: wrapLabel(title, valueWidths[i], "small"),
    x: width - 2 - getValuesWidth(i + 1),
  }));

  const unwrappedWidths = [rows.map((row) => row.label), rows.map((row) => row.sublabel)].map((labels) =>
    measureMaxWidth(labels),
  );
  const labelGaps = LABEL_X + GAP * (unwrappedWidths[1] > 0 ? 2 : 1);
  const availableWidth = width - getValuesWidth(0) - labelGaps - Math.max(MIN_PLOT_WIDTH, width * 0.3);
  // If the labels would be too narrow beside the plot, each row's label, values and plot are stacked.
  const isStacked = availableWidth < Math.min(sum(unwrappedWidths), width * 0.25);
  const [labelWidth, sublabelWidth] = fitWidths(unwrappedWidths, Math.min(availableWidth, width * 0.4));

  const left = isStacked ? 12 : labelWidth + sublabelWidth + labelGaps;
  const right = width - (isStacked ? 14 : getValuesWidth(0) + 8);
  const top = 20 + (max(headings, ({ lines }) => getWrapHeight(lines)) ?? 0);
  let y = top;
  const createTextBox = (lines: string[], boxTop: number, minHeight: number): TextBox => ({
    lines,
    top: boxTop,
    height: minHeight + getWrapHeight(lines),
  });
  const positionedRows = rows.map((row, i): PositionedRow<Row> => {
    const startsSection = row.section !== rows[i - 1]?.section && Boolean(row.section);
    const repeatsLabel = !startsSection && row.label === rows[i - 1]?.label;
    if (i > 0) y += startsSection ? 12 : !repeatsLabel && row.sublabel ? 6 : 0;
    const section = startsSection
      ? createTextBox(wrapLabel(row.section!, width - 2 * LABEL_X, "strong"), y + 1, 20)
      : undefined;
    const rowTop = section ? y + section.height + 4 : y;

    const labelLines = isStacked
      ? wrapLabel([row.label, row.sublabel].filter(Boolean).join(" · "), width - LABEL_X)
      : repeatsLabel
        ? []
        : wrapLabel(row.label, labelWidth);
    const sublabelLines = isStacked || !row.sublabel ? [] : wrapLabel(row.sublabel, sublabelWidth);
    const valueLines = row.figures.map((text, column) => wrapLabel(text, valueWidths[column], getValueFont(column)));
    const labelWrapHeight = Math.max(getWrapHeight(labelLines), getWrapHeight(sublabelLines));
    const valueWrapHeight = max(valueLines, getWrapHeight) ?? 0;
    const height = isStacked ? 56 + labelWrapHeight + valueWrapHeight : 24 + Math.max(labelWrapHeight, valueWrapHeight);

    const valueY = rowTop + (isStacked ? 28 + labelWrapHeight : 12);
    const markY = rowTop + (isStacked ? height - 12 : 12);
    const noteTop = Math.max(markY, valueY + valueWrapHeight) + 10;
    const note = row.note && createTextBox(wrapLabel(row.note.text, width - left - 2, "small"), noteTop, 16);
    y = Math.max(rowTop + height, note ? note.top + note.height + 1 : 0);
    return { row, top: rowTop, height, markY, valueY, section, labelLines, sublabelLines, valueLines, note };
  });

  const area = { left, right, top, bottom: y + 4 };
  return { area, headings, sublabelX: LABEL_X + labelWidth + GAP, isStacked, positionedRows };
}
