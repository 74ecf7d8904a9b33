import type { Manifest, Metric } from "../../../study/manifest";
import { getMainMetric } from "../../../view-state/view-state";
import type { SelectOptionGroup } from "./Select.svelte";

const GROUP_TITLES = {
  main: "Main metric",
  bad: "Lower is better",
  good: "Higher is better",
  unknown: "No known direction",
  derived: "Derived",
  category: "Categories",
};

/** The non-empty groups of a metric menu, each sorted by label. */
export function groupMetricOptions(manifest: Manifest, metrics: Metric[]): SelectOptionGroup[] {
  const mainMetric = getMainMetric(manifest);
  const metricsByGroup = Map.groupBy(metrics, (metric): string =>
    metric === mainMetric
      ? "main"
      : metric.type === "category"
        ? "category"
        : metric.derived
          ? "derived"
          : metric.direction,
  );
  const collator = new Intl.Collator("en", { numeric: true });
  return Object.entries(GROUP_TITLES).flatMap(([key, title]) => {
    const sortedMetrics = metricsByGroup.get(key)?.sort((a, b) => collator.compare(a.label, b.label));
    return sortedMetrics ? { title, options: sortedMetrics.map(({ name, label }) => [name, label] as const) } : [];
  });
}
