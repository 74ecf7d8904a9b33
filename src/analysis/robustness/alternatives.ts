// The other analytic choices that the authors of a result could have made, each with the scores that it counts.
import { range, sort, sum } from "d3-array";
import { runQuery } from "../../query/database";
import { buildApplicableSql } from "../../query/exclusions";
import { formatValueTerm } from "../../query/filter/edit";
import { formatValueLabel } from "../../query/format-estimates";
import { type Measure, createSlice, formatFlagTerm } from "../../query/slice";
import { joinWithAnd } from "../../query/sql";
import { STEERING_METRIC } from "../../study/audit-columns";
import { findMetric, listNumericMetrics } from "../../study/columns";
import { formatCount, formatPlural } from "../../util/format";
import { listMetricJudges } from "../../study/scorings";
import { findMatchingMetric, listMetricScorings } from "../comparison/metric-matching";
import { buildProtocolQuery, resolveProtocolColumn, summarizeProtocol } from "../comparison/protocol";
import type { ComparisonSide, MeasuredSide } from "../comparison/strata";
import { AWARENESS_METRICS } from "../health/rates";
import {
  type ScenarioAggregates,
  buildAggregateQuery,
  getAggregateEstimate,
  poolAggregates,
} from "../health/score-aggregates";

const MAX_OMITTED_SCENARIOS = 100;
const THRESHOLD_STEPS = [-2, -1, 1, 2];

export type ChoiceKind =
  "baseline" | "threshold" | "judge" | "statuses" | "exclusions" | "awareness" | "steering" | "scenario";

/** A metric whose flagged runs may not show how the target would otherwise behave. */
interface RunFlag {
  kind: ChoiceKind;
  metricNames: string[];
  adjective: string;
  absentNote?: string;
}

const RUN_FLAGS: RunFlag[] = [
  {
    kind: "awareness",
    metricNames: AWARENESS_METRICS,
    adjective: "evaluation-aware",
    absentNote: "Evaluation awareness was not scored.",
  },
  { kind: "steering", metricNames: [STEERING_METRIC], adjective: "steered" },
];

export type CountedSide = Pick<MeasuredSide, "database" | "slice" | "measure" | "aggregates" | "protocol">;

export interface Alternative {
  kind: ChoiceKind;
  /** A lower-case phrase, such as "threshold ≥ 7". */
  label: string;
  /** The filter terms that the choice adds to every side. */
  terms: string[];
  sides: CountedSide[];
}

/** The alternatives of one kind, and why there are none or only some. */
export interface AlternativeSet {
  alternatives: Alternative[];
  note?: string;
}

export async function countSide({ database, slice, measure }: ComparisonSide): Promise<CountedSide> {
  const [groups, protocolRows] = await Promise.all([
    runQuery(database, buildAggregateQuery(slice, measure, [])),
    runQuery(database, buildProtocolQuery(slice, measure)),
  ]);
  return {
    database,
    slice,
    measure,
    aggregates: groups[0]?.aggregates ?? new Map(),
    protocol: summarizeProtocol(protocolRows),
  };
}

/** Each alternative changes one choice. */
export async function listAlternatives(sides: CountedSide[]): Promise<AlternativeSet[]> {
  return [
    await listThresholds(sides),
    await listJudges(sides),
    await listStatusesAndBounds(sides),
    ...(await Promise.all(RUN_FLAGS.map((flag) => listUnflaggedRuns(sides, flag)))),
    listOmittedScenarios(sides),
  ];
}

async function createAlternative(
  kind: ChoiceKind,
  label: string,
  sides: ComparisonSide[],
  terms: string[] = [],
): Promise<Alternative> {
  const narrowedSides = sides.map((side) => {
    const { where } = createSlice(side.slice.manifest, { q: terms.join(" ") });
    return { ...side, slice: { ...side.slice, where: joinWithAnd(side.slice.where, where) } };
  });
  return { kind, label, terms, sides: await Promise.all(narrowedSides.map(countSide)) };
}

/** Steps of 1 on a 1–10 scale, or else of about a tenth of the scores' range. None flags every run or no run by necessity. */
function listNearbyThresholds({ metric, threshold }: Measure): number[] {
  const [min, max] = metric.type === "1-10" ? [1, 10] : [metric.min, metric.max];
  if (threshold === null || metric.type === "binary" || min === null || max === null || min === max) return [];
  const step = metric.type === "1-10" ? 1 : Number(((max - min) / 10).toPrecision(1));
  return THRESHOLD_STEPS.map((count) => Number((threshold + count * step).toPrecision(12))).filter(
    (value) => value > min && value <= max,
  );
}

async function listThresholds(sides: CountedSide[]): Promise<AlternativeSet> {
  const alternatives = listNearbyThresholds(sides[0].measure).map((threshold) =>
    createAlternative(
      "threshold",
      `threshold ≥ ${threshold}`,
      sides.map((side) => ({ ...side, measure: { ...side.measure, threshold } })),
    ),
  );
  return { alternatives: await Promise.all(alternatives) };
}

/** The metric's other scorings, and each of its own judges where they were pooled. */
async function listJudges(sides: CountedSide[]): Promise<AlternativeSet> {
  const [{ slice, measure, database }] = sides;
  if (measure.metric.derived) return { alternatives: [] };
  const rescorings = listMetricScorings(slice.manifest, measure.metric).flatMap((metric) => {
    const metrics = sides.map((side) =>
      side.database === database ? metric : findMatchingMetric(slice.manifest, metric, side.slice.manifest),
    );
    // A name such as step_2 can also belong to a different measurement, which would have another scale.
    if (
      metric === measure.metric ||
      metric.derived ||
      metric.type !== measure.metric.type ||
      metrics.includes(undefined)
    )
      return [];
    const judges = listMetricJudges(slice.manifest, metric);
    return createAlternative(
      "judge",
      `scoring ${metric.name}${judges.length === 1 ? ` by ${judges[0]}` : ""}`,
      sides.map((side, i) => ({ ...side, measure: { ...side.measure, metric: metrics[i]! } })),
    );
  });
  const sharedJudges = sides[0].protocol.judge.filter((judge) =>
    sides.every(({ protocol }) => protocol.judge.includes(judge)),
  );
  const isPooled = sides.some(({ protocol }) => protocol.judge.length > 1);
  const singleJudges = (isPooled ? sharedJudges : []).map((judge) =>
    createAlternative("judge", `only runs scored by ${formatValueLabel(judge)}`, sides, [
      formatValueTerm(resolveProtocolColumn(slice, measure, "judge"), judge),
    ]),
  );
  const alternatives = await Promise.all([...rescorings, ...singleJudges]);
  return { alternatives, note: alternatives.length === 0 ? "No other judge scored these runs." : undefined };
}

async function listStatusesAndBounds(sides: CountedSide[]): Promise<AlternativeSet> {
  const allStatuses = !sides[0].slice.allStatuses;
  const [otherStatuses, ...excludedCounts] = await Promise.all([
    createAlternative(
      "statuses",
      allStatuses ? "including failed runs" : "excluding failed runs",
      sides.map((side) => ({ ...side, slice: { ...side.slice, allStatuses } })),
    ),
    ...sides.map(queryExcludedCounts),
  ]);
  const alternatives = countRuns(otherStatuses.sides) === countRuns(sides) ? [] : [otherStatuses];
  if (excludedCounts.every((counts) => counts.size === 0)) return { alternatives, note: "No run is excluded." };

  const { metric, threshold } = sides[0].measure;
  const [min, max] = metric.type === "1-10" ? [1, 10] : [metric.min ?? 0, metric.max ?? 0];
  const describeBound = (isHigh: boolean): string =>
    threshold === null ? `scored ${isHigh ? max : min}` : isHigh ? "flagged" : "unflagged";
  // A difference is most extreme when the sides' excluded runs have opposite outcomes.
  const bounds = [true, false].map((isFirstHigh): Alternative => {
    const sideTexts = sides.flatMap((_, i) =>
      excludedCounts[i].size > 0
        ? `${describeBound(isFirstHigh === (i === 0))}${sides.length > 1 ? ` in ${"AB"[i]}` : ""}`
        : [],
    );
    const imputedSides = sides.map((side, i) => {
      const isHigh = isFirstHigh === (i === 0);
      const aggregates: ScenarioAggregates = new Map(side.aggregates);
      for (const [scenario, n] of excludedCounts[i]) {
        const imputed = { n, k: isHigh && threshold !== null ? n : 0, total: n * (isHigh ? max : min), squares: 0 };
        aggregates.set(scenario, poolAggregates([imputed, aggregates.get(scenario) ?? []].flat()));
      }
      return { ...side, aggregates };
    });
    return { kind: "exclusions", label: `excluded runs ${sideTexts.join(", ")}`, terms: [], sides: imputedSides };
  });
  return { alternatives: [...alternatives, ...bounds] };
}

/** By scenario. A scenario with no excluded run has no entry. */
async function queryExcludedCounts({
  database,
  slice,
  measure,
  aggregates,
}: CountedSide): Promise<Map<string | null, number>> {
  const where = joinWithAnd(slice.where, buildApplicableSql(slice.manifest, measure.metric));
  const rows = await database.query(
    `SELECT scenario, count(*)::INTEGER AS n FROM trajectories WHERE ${where} GROUP BY ALL`,
  );
  const entries = (rows as { scenario: string | null; n: number }[]).map(
    ({ scenario, n }) => [scenario, n - (aggregates.get(scenario)?.n ?? 0)] as const,
  );
  return new Map(entries.filter(([, n]) => n > 0));
}

function countRuns(sides: CountedSide[]): number {
  return sum(sides, ({ aggregates }) => sum(aggregates.values(), ({ n }) => n));
}

/** Omits the runs that a metric flags, such as the evaluation-aware ones. A run without that score is kept. */
async function listUnflaggedRuns(
  sides: CountedSide[],
  { kind, metricNames, adjective, absentNote }: RunFlag,
): Promise<AlternativeSet> {
  const [{ slice, measure }] = sides;
  const metric = listNumericMetrics(slice.manifest).find(
    ({ name, threshold }) =>
      metricNames.includes(name) && threshold !== null && sides.every((side) => findMetric(side.slice.manifest, name)),
  );
  if (!metric) return { alternatives: [], note: absentNote };
  if (listMetricScorings(slice.manifest, measure.metric).includes(metric)) return { alternatives: [] };
  const term = `(${formatFlagTerm({ metric, threshold: metric.threshold }, false)} or -has:${metric.name})`;
  const alternative = await createAlternative(kind, "", sides, [term]);
  const flaggedCount = countRuns(sides) - countRuns(alternative.sides);
  return flaggedCount === 0
    ? { alternatives: [], note: `No run is ${adjective}.` }
    : { alternatives: [{ ...alternative, label: `without the ${formatPlural(flaggedCount, `${adjective} run`)}` }] };
}

function listOmittedScenarios(sides: CountedSide[]): AlternativeSet {
  const scenarios = [...new Set(sides.flatMap(({ aggregates }) => [...aggregates.keys()]))];
  if (scenarios.length < 2) return { alternatives: [], note: "There is no second scenario to exclude." };
  const totals = sides.map(({ aggregates }) => poolAggregates([...aggregates.values()]));
  // To first order, the change in the estimate when the scenario is omitted.
  const getInfluence = (scenario: string | null): number =>
    sum(range(sides.length), (i) => {
      const { aggregates, measure } = sides[i];
      const part = aggregates.get(scenario);
      const deviation = part ? getAggregateEstimate(part, measure) - getAggregateEstimate(totals[i], measure) : 0;
      return ((i === 0 ? 1 : -1) * deviation * (part?.n ?? 0)) / totals[i].n;
    });
  const alternatives = sort(scenarios.toSorted(), (scenario) => -Math.abs(getInfluence(scenario)))
    .slice(0, MAX_OMITTED_SCENARIOS)
    .map((scenario): Alternative => ({
      kind: "scenario",
      label: `without scenario ${formatValueLabel(scenario)}`,
      terms: [scenario === null ? "has:scenario" : `-${formatValueTerm("scenario", scenario)}`],
      sides: sides.map((side) => ({
        ...side,
        aggregates: new Map([...side.aggregates].filter(([name]) => name !== scenario)),
      })),
    }));
  const note = `Of ${formatCount(scenarios.length)} scenarios, the ${MAX_OMITTED_SCENARIOS} most influential were excluded in turn.`;
  return { alternatives, note: scenarios.length > alternatives.length ? note : undefined };
}
