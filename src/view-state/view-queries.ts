// Each view's queries. They are defined outside the views so that a build can precompute their results.
import type { Metric } from "../study/manifest";
import { findScoring, getFirstScoring, getScoringNumber } from "../study/scorings";
import type { Query } from "../query/database";
import { type GroupEstimate, buildEstimateQuery } from "../query/estimates";
import {
  type FacetCounts,
  type JudgeCount,
  buildStatusCountQuery,
  buildFacetCountQuery,
  listFacetNames,
  buildJudgeCountQuery,
} from "../query/facets";
import { type Dimension, createFieldDimension, createFlagDimension } from "../query/groups";
import { type StratumHistograms, buildHistogramQuery } from "../query/histograms";
import {
  type JointEstimate,
  type JointGrid,
  type ThresholdSweep,
  buildJointEstimateQuery,
  buildJointGridQuery,
  buildThresholdSweepQuery,
} from "../query/joint";
import { FIRST_PAGE_SIZE, buildRowListQuery } from "../query/row-list";
import { type GroupRunCount, buildRunCountQuery } from "../query/run-counts";
import type { SliceQuery } from "../query/qualifications";
import { type Measure, createSlice, hasMultipleValues } from "../query/slice";
import type { ViewState } from "./view-state";

const EXPANDED_FACET_COUNT = 7;
const SECONDARY_METRIC_COUNT = 4;

export interface LayoutQueries {
  statusCounts: ReturnType<typeof buildStatusCountQuery>;
  facets?: Query<FacetCounts>;
  totals?: Query<FacetCounts>;
}

/** The queries for the status counts and facets that all views share. */
export function buildLayoutQueries({ slice }: ViewState, facets = listExpandedFacets(slice.manifest)): LayoutQueries {
  if (facets.length === 0) return { statusCounts: buildStatusCountQuery(slice) };
  return {
    statusCounts: buildStatusCountQuery(slice),
    facets: buildFacetCountQuery(slice, facets),
    totals: buildFacetCountQuery(createSlice(slice.manifest), facets),
  };
}

export function listExpandedFacets(manifest: ViewState["slice"]["manifest"]): string[] {
  return listFacetNames(manifest).slice(0, EXPANDED_FACET_COUNT);
}

function toDimensions({ slice }: ViewState, ...names: (string | undefined)[]): Dimension[] {
  return [...new Set(names)].flatMap((name) => (name ? createFieldDimension(slice.manifest, name) : []));
}

/** The measure as the overview shows it: a rate, unless the user asked for means. */
function getDisplayedMeasure(state: ViewState, measure: Measure): Measure {
  return state.mean ? { ...measure, threshold: null } : measure;
}

/** The focused metric, then up to `SECONDARY_METRIC_COUNT` others, each by the selected judge if it scored them. */
export function listFeaturedMetrics({ slice: { manifest }, focus, measures, scoringNumber }: ViewState): Metric[] {
  const ordered = focus ? [focus, ...measures] : measures;
  return [...new Set(ordered.map(({ metric }) => getFirstScoring(manifest, metric)))]
    .slice(0, SECONDARY_METRIC_COUNT + 1)
    .map((metric) => findScoring(manifest, metric, scoringNumber) ?? metric);
}

/** The measures that the selected judge scored. */
export function listScoringMeasures({ slice, measures, scoringNumber }: ViewState): Measure[] {
  return measures.filter(({ metric }) => getScoringNumber(slice.manifest, metric) === scoringNumber);
}

export interface OverviewQueries {
  judges?: Query<JudgeCount[]>;
  runs?: SliceQuery<GroupRunCount[]>;
  table?: SliceQuery<GroupEstimate[]>;
  main?: SliceQuery<GroupEstimate[]>;
  byLog?: SliceQuery<GroupEstimate[]>;
  byScenario?: SliceQuery<GroupEstimate[]>;
  histograms?: SliceQuery<StratumHistograms[]>;
  others?: SliceQuery<GroupEstimate[]>;
}

export function buildOverviewQueries(state: ViewState): OverviewQueries {
  const { slice, measures, focus, by, split } = state;
  const judges = hasMultipleValues(slice.manifest, "judge") ? buildJudgeCountQuery(slice) : undefined;
  if (measures.length === 0) return { judges, runs: buildRunCountQuery(slice, toDimensions(state, by, split)) };
  if (!focus) {
    const displayedMeasures = listScoringMeasures(state).map((measure) => getDisplayedMeasure(state, measure));
    return { judges, table: buildEstimateQuery(slice, displayedMeasures, toDimensions(state, by, split)) };
  }
  const chartMeasures = [getDisplayedMeasure(state, focus)];
  const featured = listFeaturedMetrics(state);
  const others = measures.filter((measure) => measure !== focus && featured.includes(measure.metric));
  return {
    judges,
    main: buildEstimateQuery(slice, chartMeasures, toDimensions(state, by, split)),
    byLog: state.logs ? buildEstimateQuery(slice, chartMeasures, toDimensions(state, by, split, "log")) : undefined,
    byScenario: hasMultipleValues(slice.manifest, "scenario")
      ? buildEstimateQuery(
          slice,
          chartMeasures,
          toDimensions(state, "scenario", by === "scenario" ? "model" : by, split),
        )
      : undefined,
    histograms: buildHistogramQuery(slice, featured),
    others:
      focus.threshold !== null && others.length > 0
        ? buildEstimateQuery(
            slice,
            others.map((measure) => getDisplayedMeasure(state, measure)),
            [createFlagDimension(focus)],
          )
        : undefined,
  };
}

export interface GapQueries {
  whole?: SliceQuery<JointEstimate[]>;
  grids?: SliceQuery<JointGrid[]>;
  slices?: SliceQuery<JointEstimate[]>;
  byScenario?: SliceQuery<JointEstimate[]>;
  sweeps?: SliceQuery<ThresholdSweep[]>;
}

export function buildGapQueries(state: ViewState): GapQueries {
  const { slice, x, y, by, split } = state;
  if (!x || !y || x.threshold === null || y.threshold === null) return {};
  return {
    whole: buildJointEstimateQuery(slice, x, y, []),
    grids: buildJointGridQuery(slice, x.metric, y.metric),
    slices: buildJointEstimateQuery(slice, x, y, toDimensions(state, by, split)),
    byScenario: hasMultipleValues(slice.manifest, "scenario")
      ? buildJointEstimateQuery(slice, x, y, toDimensions(state, "scenario"))
      : undefined,
    sweeps: buildThresholdSweepQuery(slice, x.metric, y.metric),
  };
}

export function buildFirstPageQuery({ slice, order }: ViewState): Query<number[]> {
  return buildRowListQuery(slice, order, FIRST_PAGE_SIZE);
}

/** All that a view needs for its first paint. */
export function listInitialQueries(
  view: string,
  state: ViewState,
  list = buildFirstPageQuery(state),
): Query<unknown>[] {
  const viewQueries =
    view === "overview" ? buildOverviewQueries(state) : view === "gap" ? buildGapQueries(state) : { list };
  return [...Object.values(buildLayoutQueries(state)), ...Object.values(viewQueries)].filter(Boolean);
}
