// Each factor's effect on an outcome, with the other factors and the scenario held fixed.
import type { Database } from "../../query/database";
import type { Exclusions } from "../../query/exclusions";
import { formatValueLabel } from "../../query/format-estimates";
import { type Dimension, getStratumDimensions } from "../../query/groups";
import { queryQualifications } from "../../query/qualifications";
import { type Measure, type Slice, createSlice } from "../../query/slice";
import { joinWithAnd } from "../../query/sql";
import { type Value, findFactor } from "../../study/columns";
import type { Manifest } from "../../study/manifest";
import type { ResultQualification } from "../../study/qualification-schema";
import { formatSuggestion } from "../../util/errors";
import { SIDES_FACTOR, createFactorDimension, isObservedFactor, listDefaultFactors } from "./factors";
import { type FitPlan, type FittedEffects, fitEffects } from "./fit-effects";
import { type Outcome, isRateOutcome, listOutcomeMeasures } from "./outcome";
import { type EncodedRuns, type FactorLevels, buildCellSql, queryEncodedRuns } from "./run-table";

/** Runs that differ in these are compared only if a requested factor requires it. */
const PROTOCOL_STRATA = ["organism", "kind"];

export interface EffectsRequest {
  slice: Slice;
  outcome: Outcome;
  /** Defaults to the study's design factors. */
  factors?: string[];
  /** Each is `factor=level`, or several separated by commas. */
  references?: string[];
  interaction?: string[];
  /** A factor with a separate fit for each of its levels. */
  by?: string;
  /** Two filters. They add `SIDES_FACTOR`, with `b` as its reference, and exclude the runs that match both or neither. */
  sides?: { a: string; b: string };
  /** The thresholds of metrics that are used as factors, where they are not the defaults. */
  measures?: Measure[];
}

export interface EffectsResult extends FittedEffects {
  outcome: Outcome;
  /** The study declares no design, and no factors were requested. */
  isInferred: boolean;
  /** The factors in the model that are results of the run. */
  observedFactors: string[];
  exclusions: Exclusions;
  /** A query for the counts and totals that the fit is based on. */
  sql: string;
  qualifications: ResultQualification[];
}

/** `fit` lets the page run `fitEffects` in a worker. */
export async function estimateEffects(
  database: Database,
  request: EffectsRequest,
  fit: (runs: EncodedRuns, plan: FitPlan) => FittedEffects | Promise<FittedEffects> = fitEffects,
): Promise<EffectsResult> {
  const { outcome, sides } = request;
  const { manifest } = request.slice;
  const metrics = listOutcomeMeasures(outcome).map(({ metric }) => metric);
  const toDimensions = (names: string[] = []): Dimension[] =>
    names.map((name) => {
      const dimension =
        name === SIDES_FACTOR && sides ? undefined : createFactorDimension(manifest, name, request.measures);
      if (metrics.some((metric) => metric.name === dimension?.name)) {
        throw new Error(`${name} is the outcome, so it cannot also be a factor.`);
      }
      return dimension ?? createSidesDimension(manifest, sides!);
    });

  const [by] = toDimensions(request.by ? [request.by] : []);
  const interaction = request.interaction && toDimensions(request.interaction);
  if (interaction && (interaction.length !== 2 || listNames(interaction).length !== 2)) {
    throw new Error(`An interaction takes two different factors, not "${request.interaction}".`);
  }
  if (by && interaction?.some(({ name }) => name === by.name)) {
    throw new Error(`${by.name} has one level in each panel, so it cannot be in the interaction.`);
  }
  const sideDimensions = toDimensions(sides ? [SIDES_FACTOR] : []);
  const required = [
    ...sideDimensions,
    ...toDimensions(request.factors ?? manifest.setup.design),
    ...(interaction ?? []),
  ];
  const inferred = toDimensions(request.factors ? [] : listDefaultFactors(manifest));
  const strata = getStratumDimensions(request.slice, metrics, []);
  const dimensions = new Map(
    [...strata, ...required, ...inferred, ...(by ? [by] : [])].map((item) => [item.name, item]),
  );

  const where = joinWithAnd(request.slice.where, ...sideDimensions.map(({ sql }) => `${sql} IS NOT NULL`));
  const slice = { ...request.slice, where };
  const runs = await queryEncodedRuns(database, slice, outcome, [...dimensions.values()]);
  const requiredFactors = listNames(required).filter((name) => name !== by?.name);
  const references = new Map(
    request.references?.flatMap(splitReferences).map((text) => resolveReference(manifest, runs.factors, text)),
  );
  const fitted = await fit(runs, {
    requiredFactors,
    inferredFactors: listNames(inferred).filter((name) => name !== by?.name && !requiredFactors.includes(name)),
    interaction: interaction && listNames(interaction),
    references: references.set(SIDES_FACTOR, "B"),
    by: by?.name,
    strata: listNames(strata),
    // A difference between judges, or between simulated and real runs, is never a factor's effect.
    comparableStrata: listNames(strata).filter(
      (name) => !/^(judge|simulated$)/.test(name) && (request.factors !== undefined || !PROTOCOL_STRATA.includes(name)),
    ),
    isRate: isRateOutcome(outcome),
  });
  const usedNames = listNames([...(fitted.groups[0]?.keys ?? []), ...fitted.factors]);
  const sql = buildCellSql(
    slice,
    outcome,
    usedNames.map((name) => dimensions.get(name)!),
  );
  const qualifications = await queryQualifications(
    database,
    sides ? createUnionSlice(request.slice, sides) : slice,
    sql,
  );
  return {
    ...fitted,
    outcome,
    isInferred: !request.factors && !manifest.setup.design,
    observedFactors: listNames(fitted.factors).filter(
      (name) => name !== SIDES_FACTOR && isObservedFactor(manifest, name),
    ),
    exclusions: runs.exclusions,
    sql,
    qualifications,
  };
}

/** A level may contain a comma, so only one that precedes `name=` is a separator. */
export function splitReferences(text: string): string[] {
  return text.split(/,(?=\s*[\p{L}\p{N}_]+=)/u);
}

function listNames(items: { name: string }[]): string[] {
  return [...new Set(items.map(({ name }) => name))];
}

function createSidesDimension(manifest: Manifest, { a, b }: { a: string; b: string }): Dimension {
  const [isA, isB] = [a, b].map((q) => `coalesce(${createSlice(manifest, { q }).where}, false)`);
  return {
    name: SIDES_FACTOR,
    sql: `(CASE WHEN ${isA} AND NOT ${isB} THEN 'A' WHEN ${isB} AND NOT ${isA} THEN 'B' END)`,
    term: (value) => `(${value === "A" ? a : b})`,
  };
}

/** The runs of `slice` that either side selects, so that a search in a side's filter is qualified too. */
function createUnionSlice(slice: Slice, { a, b }: { a: string; b: string }): Slice {
  const union = createSlice(slice.manifest, { q: `${slice.q && `(${slice.q}) `}((${a}) or (${b}))` });
  return { ...union, within: slice.within, where: joinWithAnd(slice.within, union.where) };
}

/** A level that the study has but the filter excludes is valid, and the default reference then applies. */
function resolveReference(manifest: Manifest, factors: FactorLevels[], text: string): [string, Value] {
  const [, name, level] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new Error(`A reference is written factor=level, not "${text}".`);
  const factor = factors.find((candidate) => candidate.name === name.trim().toLowerCase());
  if (!factor) throw new Error(`The reference "${text}" names no factor of this model.`);
  const values = [...factor.levels.map(({ value }) => value), ...(findFactor(manifest, factor.name)?.values ?? [])];
  const labels = values.map(formatValueLabel);
  const index = labels.includes(level)
    ? labels.indexOf(level)
    : labels.findIndex((label) => label.toLowerCase() === level.trim().toLowerCase());
  if (index < 0) throw new Error(`${factor.name} has no level "${level}".${formatSuggestion(level, labels)}`);
  return [factor.name, values[index]];
}
