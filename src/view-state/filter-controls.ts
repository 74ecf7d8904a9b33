// What the filter's controls show for a study: the threshold checkboxes and the example in the empty field.
import { removeTerms, setRangeTerms } from "../query/filter/edit";
import { findField } from "../query/filter/fields";
import { type Filter, getConjuncts } from "../query/filter/syntax";
import { listFacetNames } from "../query/facets";
import { type Measure, hasMultipleValues, formatFlagTerm } from "../query/slice";
import { listNumericMetrics } from "../study/columns";
import type { Manifest, Metric } from "../study/manifest";
import { listFeaturedMetrics } from "./view-queries";
import { type ViewState, getMainMetric } from "./view-state";

export interface ThresholdToggle {
  /** While checked, it has the filter's threshold, which can differ from the charts'. */
  measure: Measure;
  isChecked: boolean;
  /** The filter after a click. */
  getToggledFilter(): string;
}

/** A checkbox for each featured metric that has a threshold, and for each metric that the filter bounds with `>=`. */
export function listThresholdToggles(view: ViewState): ThresholdToggle[] {
  const { manifest, filter } = view.slice;
  const featuredMetrics = listFeaturedMetrics(view);
  const getLowerBound = (part: Filter, { name }: Metric): number[] =>
    part.type === "compare" && part.operator === ">=" && findField(manifest, part.name.text)?.name === name
      ? [Number(part.value.text)]
      : [];
  return view.measures.flatMap((measure): ThresholdToggle[] => {
    const { metric, threshold } = measure;
    const lowerBounds = getConjuncts(filter).flatMap((part) => getLowerBound(part, metric));
    if (lowerBounds.length > 0) {
      const getToggledFilter = (): string => removeTerms(view.q, (part) => getLowerBound(part, metric).length > 0);
      return [{ measure: { metric, threshold: Math.max(...lowerBounds) }, isChecked: true, getToggledFilter }];
    }
    if (threshold === null || !featuredMetrics.includes(metric)) return [];
    const getToggledFilter = (): string => setRangeTerms(view.q, metric.name, [formatFlagTerm(measure)]);
    return [{ measure, isChecked: false, getToggledFilter }];
  });
}

/** Terms that are meaningful in this study, for the placeholder of the filter field. */
export function listExampleTerms(manifest: Manifest): string[] {
  // Without a main metric, the shortest name leaves room for the other terms.
  const shortestFirst = listNumericMetrics(manifest).toSorted((a, b) => a.name.length - b.name.length);
  const metrics = [getMainMetric(manifest) ?? [], shortestFirst].flat();
  const metric = metrics.find(({ threshold }) => threshold !== null);
  const metricTerm = metric
    ? formatFlagTerm({ metric, threshold: metric.threshold })
    : metrics[0] && `${metrics[0].name}>=…`;
  const factorName = listFacetNames(manifest).find((name) => hasMultipleValues(manifest, name));
  return [metricTerm ?? [], factorName ? `${factorName}:…` : [], 'reasoning:"a test"'].flat();
}
