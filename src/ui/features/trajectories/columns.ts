import { greatest, sum } from "d3-array";
import { listFacetNames } from "../../../query/facets";
import { type FilterField, requireField } from "../../../query/filter/fields";
import { listFeaturedMetrics } from "../../../view-state/view-queries";
import { type Measure, hasMultipleValues } from "../../../query/slice";
import type { ViewState } from "../../../view-state/view-state";
import { findFactor } from "../../../study/columns";
import type { Manifest } from "../../../study/manifest";
import { measureWrappedWidth } from "../../components/charts/text-metrics";

const [MIN_COLUMN_WIDTH, MAX_COLUMN_WIDTH, MIN_SUMMARY_WIDTH] = [76, 240, 220];
/** Cells are 12.5 px, and text is measured at 12 px. */
const CELL_FONT_SCALE = 12.5 / 12;

export interface TrajectoryListColumn extends FilterField {
  label: string;
  measure?: Measure;
}

/** `columnsParam` is the comma-separated `cols` parameter. The sort column is always included. */
export function listTrajectoryColumns(view: ViewState, columnsParam: string | undefined): TrajectoryListColumn[] {
  const { manifest } = view.slice;
  const derivedFactors = listFacetNames(manifest).filter((name) => findFactor(manifest, name)?.derived);
  const varyingFactors = [...new Set(["scenario", "model", "condition", "variant", ...derivedFactors])].filter((name) =>
    hasMultipleValues(manifest, name),
  );
  const metricNames = listFeaturedMetrics(view).map(({ name }) => name);
  const defaultNames = [
    ...(varyingFactors.length > 0 ? varyingFactors.slice(0, 4) : ["model"]),
    // Without scores, rows of one model would all look the same.
    ...(metricNames.length > 0 ? metricNames : ["log", "messages"].filter((name) => hasMultipleValues(manifest, name))),
  ];
  const names = new Set([
    ...(columnsParam?.split(",") ?? defaultNames),
    ...(view.order ? [view.order.field.name] : []),
  ]);
  return [...names].map((name) => {
    const measure = view.measures.find(({ metric }) => metric.name === name);
    return { ...requireField(manifest, name), label: measure?.metric.label ?? name, measure };
  });
}

/** The width in pixels at which the header has about three lines, and the longest value about two. */
function getMinColumnWidth(manifest: Manifest, { name, label }: TrajectoryListColumn): number {
  const longestValue = greatest(findFactor(manifest, name)?.values ?? [], (value) => String(value).length) ?? "";
  const valueWidth = measureWrappedWidth(String(longestValue), 1.55) * CELL_FONT_SCALE;
  const textWidth = Math.max(measureWrappedWidth(label, 3), valueWidth);
  return Math.ceil(Math.max(MIN_COLUMN_WIDTH, Math.min(MAX_COLUMN_WIDTH, textWidth)));
}

/** The list's `grid-template-columns`, and the width in pixels below which it scrolls horizontally. */
export function computeColumnLayout(
  manifest: Manifest,
  columns: TrajectoryListColumn[],
): { template: string; minWidth: number } {
  const widths = columns.map((column) => getMinColumnWidth(manifest, column));
  const tracks = columns.map(({ measure, type, name }, i) => {
    if (measure || type !== "text") return `${widths[i]}px`;
    return `minmax(${widths[i]}px, ${["scenario", "model", "log"].includes(name) ? 1.1 : 0.5}fr)`;
  });
  return {
    template: `34px ${tracks.join(" ")} minmax(${MIN_SUMMARY_WIDTH}px, 4fr)`,
    // The checkbox column, the gaps and the row's padding.
    minWidth: 54 + sum(widths, (width) => width + 8) + MIN_SUMMARY_WIDTH,
  };
}
