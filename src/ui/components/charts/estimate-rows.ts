// Converts rates and means to chart rows, tables and captions.
import { sum } from "d3-array";
import {
  INTERVAL_NAMES,
  describeBounds,
  describeGroupEstimate,
  describeExclusions,
  formatInterval,
  formatValue,
  formatKeysLabel,
} from "../../../query/format-estimates";
import type { GroupEstimate } from "../../../query/estimates";
import { type GroupKeys, getGroupTerms, listVaryingFactors } from "../../../query/groups";
import type { ViewState } from "../../../view-state/view-state";
import { type Estimate, type Interval, selectPrimaryInterval } from "../../../stats/interval";
import { findFactor, getJudgeColumn } from "../../../study/columns";
import type { Metric } from "../../../study/manifest";
import { formatCount, formatTrajectoryCount } from "../../../util/format";
import { buildEstimateLink, buildExcludedRunsLink } from "../../services/session/list-links";
import { getGroupColour } from "./colours";
import type { ChartRow, IntervalRow } from "./row-layout";
import type { Router } from "../../app/router.svelte";

type ClusteredEstimate = Estimate & { scenarios: number };

export const INTERVAL_LEGEND_TEXT =
  "Thick bar: 95% CI (fixed scenarios). Thin bar: 95% CI (clustered), for new scenarios like these; it is not a deployment rate.";

/** One kind of interval fills a column, so that its heading is true of every row. */
export function selectIntervalColumn(values: ClusteredEstimate[]): {
  title: string;
  getInterval(value: Estimate): Interval | null;
} {
  const estimatesWithInterval = values.filter(({ these }) => these);
  const kind =
    estimatesWithInterval.length > 0 &&
    estimatesWithInterval.every((value) => selectPrimaryInterval(value, value.scenarios) === "like")
      ? "like"
      : "these";
  return { title: INTERVAL_NAMES[kind], getInterval: (value) => value[kind] };
}

export function getRowLabels({ by, stratum }: GroupKeys): Pick<ChartRow, "section" | "label" | "sublabel"> {
  return {
    section: formatKeysLabel(stratum),
    label: formatKeysLabel(by.slice(0, 1)) || "All",
    sublabel: formatKeysLabel(by.slice(1)),
  };
}

export function formatGroupLabel({ by, stratum }: GroupKeys): string {
  return formatKeysLabel([...by, ...stratum]);
}

export function formatEstimateCounts({ k, n }: GroupEstimate): string {
  return k === null ? `n=${formatCount(n)}` : `${formatCount(k)}/${formatCount(n)}`;
}

export function buildIntervalRows(
  router: Router,
  view: ViewState,
  cells: GroupEstimate[],
): { rows: IntervalRow[]; columns: string[] } {
  const interval = selectIntervalColumn(cells);
  const rows = cells.map((cell) => ({
    ...getRowLabels(cell),
    value: cell,
    colour: getGroupColour(view.slice.manifest, cell.by),
    figures: [
      formatValue(cell.estimate, cell.k !== null),
      formatEstimateCounts(cell),
      cell.se === 0 ? "no variation" : formatInterval(interval.getInterval(cell), cell.k !== null),
    ],
    tip: [formatGroupLabel(cell), ...describeGroupEstimate(cell)],
    link: () => buildEstimateLink(router, view, cell),
    note:
      cell.exclusions.total === 0
        ? undefined
        : {
            text: [`Excluded: ${describeExclusions(cell.exclusions)}`, describeBounds(cell)].filter(Boolean).join("; "),
            link: () => buildExcludedRunsLink(router, view, getGroupTerms(cell), [cell.measure.metric]),
          },
  }));
  const isRate = cells[0]?.k !== null;
  return { rows, columns: [isRate ? "Rate" : "Mean", isRate ? "k/n" : "Runs", interval.title] };
}

export function getGroupColumns({ by, stratum }: GroupKeys): Record<string, unknown> {
  return Object.fromEntries([...by, ...stratum].map(({ name, value }) => [name, value]));
}

export function getIntervalColumns({ these, like }: Estimate): Record<string, unknown> {
  return { these_lo: these?.lo, these_hi: these?.hi, like_lo: like?.lo, like_hi: like?.hi };
}

export function buildEstimateTable(cells: GroupEstimate[] = []): Record<string, unknown>[] {
  return cells.map((cell) => {
    const { measure, k, n, exclusions, estimate } = cell;
    return {
      ...getGroupColumns(cell),
      metric: measure.metric.name,
      threshold: measure.threshold,
      k,
      n,
      excluded: exclusions.total,
      estimate,
      ...getIntervalColumns(cell),
    };
  });
}

/** The part of a caption that states the count, pooling, filter and judges. */
export function formatSourceCaption(
  { slice, q, pick }: ViewState,
  metric: Metric,
  includedCounts?: { n: number }[],
): string {
  const pooledFactors = listVaryingFactors(slice.manifest, [metric]).filter((name) => !slice.stratifyBy.includes(name));
  const judges = findFactor(slice.manifest, getJudgeColumn(slice.manifest, metric.name))?.values ?? [];
  return [
    includedCounts && `${formatTrajectoryCount(sum(includedCounts, ({ n }) => n))} counted.`,
    slice.allStatuses && "Failed runs are included.",
    pooledFactors.length > 0 && `Pooled across ${pooledFactors.join(", ")}, except where labelled.`,
    pick && "A manual selection.",
    q && `Filter: ${q}.`,
    judges.length > 0 && `${judges.length > 1 ? "The study's judges" : "Judge"}: ${judges.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
