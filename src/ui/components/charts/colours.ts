import type { GroupKey } from "../../../query/groups";
import { findFactor } from "../../../study/columns";
import type { Manifest, Metric } from "../../../study/manifest";

export function getSeriesColour(index: number): string {
  return `var(--series-${Math.max(0, index) % 8})`;
}

/** A model keeps its colour on every chart, whatever the filter. */
export function getGroupColour(manifest: Manifest, keys: GroupKey[]): string {
  const model = keys.find(({ name }) => name === "model")?.value as string | undefined;
  return getSeriesColour(model === undefined ? 0 : (findFactor(manifest, "model")?.values?.indexOf(model) ?? 0));
}

export function getMetricColour({ role }: Metric): string {
  return role === "reasoning" ? "var(--reason)" : role === "action" ? "var(--act)" : "var(--series-0)";
}
