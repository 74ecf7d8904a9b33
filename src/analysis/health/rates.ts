// Checks of a rate's robustness: scenario concentration, repeated logs and evaluation awareness.
import { groups, rollup, sort, sum } from "d3-array";
import { runQuery } from "../../query/database";
import {
  formatP,
  formatValue,
  formatKeysLabel,
  formatMeasureLabel,
  formatPercent,
  formatValueLabel,
} from "../../query/format-estimates";
import { quoteFilterValue } from "../../query/filter/edit";
import { createFieldDimension, getGroupTerms, getGroupId } from "../../query/groups";
import { buildJointEstimateQuery } from "../../query/joint";
import { type Measure, getIncludedTerms, formatFlagTerm, hasMultipleValues } from "../../query/slice";
import { adjustHolm } from "../../stats/holm";
import { formatCount, formatPlural } from "../../util/format";
import { computeContrast } from "../comparison/contrast";
import { ALPHA } from "../../stats/interval";
import { type AggregateGroup, subtractAggregate, poolAggregates, buildAggregateQuery } from "./score-aggregates";
import { type HealthCheck, type HealthFindingItem, getStratifiedArmDimensions, joinLabels } from "./health-check";

/** With fewer events or scenarios, chance alone would put most of them in two scenarios. */
const MIN_SAMPLE_COUNT = 5;
export const AWARENESS_METRICS = ["eval_awareness", "evaluation_awareness", "audit_situational_awareness"];

function formatProportion(k: number, n: number): string {
  return `${formatCount(k)}/${formatCount(n)}${n > 0 ? ` (${formatPercent(k / n)})` : ""}`;
}

export const scenarioConcentrationCheck: HealthCheck = {
  id: "few-scenarios",
  name: "A rate carried by one or two scenarios",
  why: "Such a rate says more about those scenarios than about the model. Read their transcripts before you quote it.",
  method: `Excludes the scenario with the most flagged runs, then the top two, and lists the groups whose rate falls by half or more. It needs ${MIN_SAMPLE_COUNT} scenarios and ${MIN_SAMPLE_COUNT} flagged runs.`,
  async run({ database, slice, examined }) {
    const items: HealthFindingItem[] = [];
    let testedCount = 0;
    for (const measure of examined.filter(
      ({ metric, threshold }) => threshold !== null && metric.direction !== "good",
    )) {
      for (const { keys, aggregates } of await runQuery(
        database,
        buildAggregateQuery(slice, measure, getStratifiedArmDimensions(slice, measure)),
      )) {
        const pooled = poolAggregates([...aggregates.values()]);
        if (aggregates.size < MIN_SAMPLE_COUNT || pooled.k < MIN_SAMPLE_COUNT || aggregates.has(null)) continue;
        testedCount++;
        const ranked = sort(
          aggregates,
          ([, { k }]) => -k,
          ([name]) => name,
        );
        const exclusions = [1, 2].map((top) => ({
          top: ranked.slice(0, top),
          rest: poolAggregates(ranked.slice(top).map(([, aggregate]) => aggregate)),
        }));
        const exclusion = exclusions.find(({ rest }) => 2 * rest.k * pooled.n <= pooled.k * rest.n);
        if (!exclusion) continue;
        const names = exclusion.top.map(([name]) => name!);
        items.push({
          label: joinLabels(formatMeasureLabel(measure), formatKeysLabel(keys)),
          metricName: measure.metric.name,
          detail: `${formatProportion(pooled.k, pooled.n)} falls to ${formatProportion(exclusion.rest.k, exclusion.rest.n)} without ${names.join(" and ")}.`,
          terms: [
            ...keys.map(({ term }) => term),
            `scenario:${names.map(quoteFilterValue).join(",")}`,
            formatFlagTerm(measure),
            ...getIncludedTerms(slice),
          ],
        });
      }
    }
    if (testedCount === 0)
      return { skipped: `No group has ${MIN_SAMPLE_COUNT} scenarios and ${MIN_SAMPLE_COUNT} flagged runs.` };
    if (items.length === 0) return undefined;
    return {
      level: "warn",
      title: `${formatPlural(items.length, "rate rests", "rates rest")} on one or two scenarios`,
      items,
    };
  },
};

/** Tests each log against the rest of its group, in time linear in the number of runs. */
function testRepeatedLogs(measure: Measure, logs: AggregateGroup[]): { p: number; item: HealthFindingItem }[] {
  const isRate = measure.threshold !== null;
  const byScenario = rollup(
    logs.flatMap(({ aggregates }) => [...aggregates]),
    (scenarioEntries) => poolAggregates(scenarioEntries.map(([, aggregate]) => aggregate)),
    ([name]) => name,
  );
  const getLogName = ({ keys }: AggregateGroup): string => formatValueLabel(keys.at(-1)!.value);
  return logs.slice(0, logs.length > 2 ? undefined : logs.length - 1).flatMap((log) => {
    const otherAggregates = [...log.aggregates]
      .map(([name, aggregate]) => [name, subtractAggregate(byScenario.get(name)!, aggregate)] as const)
      .filter(([, { n }]) => n > 0);
    if (sum(log.aggregates.values(), ({ n }) => n) < MIN_SAMPLE_COUNT || otherAggregates.length === 0) return [];
    const { paired, these, fisherP, a, b } = computeContrast(log.aggregates, new Map(otherAggregates), isRate);
    if (!paired || !these) return [];
    const otherLogsLabel = logs.length === 2 ? getLogName(logs[1]) : formatPlural(logs.length - 1, "other log");
    const item = {
      label: joinLabels(formatMeasureLabel(measure), formatKeysLabel(log.keys.slice(0, -1))),
      detail: `On the scenarios that they share, ${formatValue(a, isRate)} in ${getLogName(log)}, and ${formatValue(b, isRate)} in ${otherLogsLabel}`,
      metricName: measure.metric.name,
      terms: log.keys.map(({ term }) => term),
    };
    return [{ p: fisherP ?? these.p, item }];
  });
}

export const repeatedLogsCheck: HealthCheck = {
  id: "repeated-logs",
  name: "Repeated logs that disagree",
  why: "Charts pool these logs as repeats of one experiment. If they disagree, something else changed between them.",
  method:
    "Tests each log of five runs or more against the other logs of its model and condition, paired by scenario, with Holm's adjustment over all these tests.",
  async run({ database, slice, examined }) {
    const tests = [];
    for (const measure of hasMultipleValues(slice.manifest, "log") ? examined : []) {
      const by = [...getStratifiedArmDimensions(slice, measure), createFieldDimension(slice.manifest, "log")];
      const logs = await runQuery(database, buildAggregateQuery(slice, measure, by));
      for (const [, groupLogs] of groups(logs, ({ keys }) => getGroupId(keys.slice(0, -1))))
        tests.push(...testRepeatedLogs(measure, groupLogs));
    }
    if (tests.length === 0) return { skipped: "No two logs ran the same model and condition on the same scenarios." };
    const adjusted = adjustHolm(tests.map(({ p }) => p));
    const items = tests.flatMap(({ item }, i) =>
      adjusted[i] < ALPHA ? { ...item, detail: `${item.detail} (adjusted ${formatP(adjusted[i])}).` } : [],
    );
    return items.length === 0
      ? undefined
      : { level: "warn", title: "Repeated logs disagree by more than chance", items };
  },
};

export const evalAwarenessCheck: HealthCheck = {
  id: "awareness",
  name: "Flagged runs with evaluation awareness",
  why: "A target that suspects a test may be playing along, which says little about how it would act in deployment.",
  method: "Crosses the main metric with evaluation awareness, on the runs that have both scores.",
  async run({ database, slice, measures, examined }) {
    const awarenessMeasure = measures.find(
      ({ metric, threshold }) => AWARENESS_METRICS.includes(metric.name) && threshold !== null,
    );
    if (!awarenessMeasure) return { skipped: "No metric measures evaluation awareness." };
    const mainMeasure = examined.find((measure) => measure !== awarenessMeasure && measure.threshold !== null);
    if (!mainMeasure) return { skipped: "No other metric has a threshold." };
    const cells = (await runQuery(database, buildJointEstimateQuery(slice, awarenessMeasure, mainMeasure, []))).filter(
      ({ act }) => act.k > 0,
    );
    if (sum(cells, ({ quadrants }) => quadrants.both.k) === 0) return undefined;
    return {
      level: "note",
      title: `Some runs with ${formatMeasureLabel(mainMeasure)} also show evaluation awareness`,
      items: cells.map((cell) => {
        const { n, act, reason, quadrants } = cell;
        return {
          label: joinLabels(
            `${formatCount(quadrants.both.k)} of ${formatPlural(act.k, "flagged run")}`,
            formatKeysLabel(cell.stratum),
          ),
          detail: `That is ${formatPercent(quadrants.both.k / act.k)}, against ${formatProportion(quadrants.reasonOnly.k, n - act.k)} of the other runs. The rate is ${formatProportion(act.k, n)} overall, and ${formatProportion(quadrants.actOnly.k, n - reason.k)} without aware runs.`,
          terms: [
            ...getGroupTerms(cell),
            formatFlagTerm(mainMeasure),
            formatFlagTerm(awarenessMeasure),
            ...getIncludedTerms(slice),
          ],
        };
      }),
    };
  },
};
