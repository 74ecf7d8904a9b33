// Each figure that the authors report, beside its recomputed value.
import { group, sum } from "d3-array";
import { type Database, runQuery } from "../../query/database";
import { describeExclusions, formatP, formatValue, formatKeysLabel } from "../../query/format-estimates";
import { type GroupEstimate, buildEstimateQuery } from "../../query/estimates";
import { listDefinitions, queryQualifications } from "../../query/qualifications";
import { type Measure, type Slice, buildScoreSql, createSlice, requireMeasure } from "../../query/slice";
import { adjustHolm } from "../../stats/holm";
import { ALPHA } from "../../stats/interval";
import { getErrorMessage } from "../../util/errors";
import type { Manifest } from "../../study/manifest";
import type { ResultQualification } from "../../study/qualification-schema";
import { describeQualification } from "../../study/qualification-text";
import { deduplicateQualifications, getStudyQualifications } from "../../study/qualifications";
import type { Claim } from "../../study/config-schema";
import { formatCount, formatPlural } from "../../util/format";
import {
  type ClaimFigures,
  type RecomputedFigure,
  computeFigures,
  dependsOnPooling,
  describeGroups,
  selectFigure,
} from "./claim-groups";
import {
  type Comparison,
  listComparisonWarnings,
  compareSides,
  findComparisonByLabel,
  formatStratumLabel,
  formatComparisonVerdict,
  hasTest,
  withMixDifferences,
} from "../comparison/comparison";
import { describeTests, getPrimaryP } from "../comparison/contrast";

export { getReportedText } from "./claim-groups";

export const CLAIM_VERDICT_LABELS = { holds: "holds", differs: "differs", unchecked: "cannot be checked" };
export type ClaimVerdict = keyof typeof CLAIM_VERDICT_LABELS;

/** The largest difference between a group's shares of two slices at which their pooled totals are still tested. */
const MAX_SHARE_DIFFERENCE = 0.05;

export interface CheckedClaim {
  claim: Claim;
  verdict: ClaimVerdict;
  allStatuses: boolean;
  recomputed?: RecomputedFigure;
  /** The figure of each group, if the slice has several strata. */
  groups: RecomputedFigure[];
  /** The factors that `recomputed` pools although charts do not, where that decides the verdict. */
  pooledFactors: string[];
  /** The figure with `allStatuses` inverted, if it differs. */
  alternateResult?: RecomputedFigure;
  /** For a claimed difference, its significance test. */
  comparison?: Comparison;
  /** The p-value of `comparison`, Holm-adjusted over all differences checked together. */
  adjustedP?: number;
  notes: string[];
  qualifications: ResultQualification[];
}

interface MeasuredClaim {
  claim: Claim;
  measure: Measure;
}

function resolveClaimMeasure(manifest: Manifest, claim: Claim): Measure {
  const measure = requireMeasure(manifest, claim);
  if (claim.mean !== undefined && !/^-?\d*\.?\d+$/.test(claim.mean)) {
    throw new Error(`The reported mean, "${claim.mean}", is not a plain number.`);
  }
  if (claim.mean === undefined && measure.threshold === null) {
    throw new Error(`${measure.metric.name} has no threshold, so the claim must give one.`);
  }
  return measure;
}

/** `allStatuses` is the default for claims without `all_statuses`. */
export async function checkClaims(
  database: Database,
  manifest: Manifest,
  claims: Claim[],
  allStatuses = false,
): Promise<CheckedClaim[]> {
  const results = new Map<Claim, CheckedClaim>();
  const usesAllStatuses = (claim: Claim): boolean => claim.all_statuses ?? allStatuses;
  const markUnchecked = (claim: Claim, reason: string): void =>
    void results.set(claim, {
      claim,
      verdict: "unchecked",
      allStatuses: usesAllStatuses(claim),
      groups: [],
      pooledFactors: [],
      notes: [reason],
      qualifications: getStudyQualifications(manifest),
    });

  const validClaims = claims.flatMap((claim) => {
    try {
      if (manifest.trajectories === 0) throw new Error("The study has no trajectories to recompute it from.");
      return [{ claim, measure: resolveClaimMeasure(manifest, claim) }];
    } catch (error) {
      markUnchecked(claim, getErrorMessage(error));
      return [];
    }
  });
  // A table of figures has many metrics for each slice, and one query computes them all.
  const claimsBySlice = group(validClaims, ({ claim }) =>
    JSON.stringify([claim.where, claim.versus, usesAllStatuses(claim)]),
  );
  for (const [, sliceClaims] of claimsBySlice) {
    try {
      const checked = await checkSlice(database, manifest, sliceClaims, usesAllStatuses(sliceClaims[0].claim));
      for (const result of checked) results.set(result.claim, result);
    } catch (error) {
      for (const { claim } of sliceClaims) markUnchecked(claim, getErrorMessage(error));
    }
  }
  return withAdjustedP(claims.map((claim) => results.get(claim)!));
}

/** Checks claims that have the same `where`, `versus` and `allStatuses`. */
async function checkSlice(
  database: Database,
  manifest: Manifest,
  claims: MeasuredClaim[],
  allStatuses: boolean,
): Promise<CheckedClaim[]> {
  const { where, versus } = claims[0].claim;
  const createSlices = (allStatuses: boolean): Slice[] =>
    (versus === undefined ? [where] : [where, versus]).map((q) => createSlice(manifest, { q, allStatuses }));
  const slices = createSlices(allStatuses);
  const [primary, alternate, sliceQualifications] = await Promise.all([
    queryFigures(database, slices, claims),
    queryFigures(database, createSlices(!allStatuses), claims),
    Promise.all(slices.map((slice) => queryQualifications(database, slice))),
  ]);

  return Promise.all(
    claims.map(async ({ claim, measure }, i): Promise<CheckedClaim> => {
      const { figures, parts } = primary[i];
      const definitions = listDefinitions(manifest, buildScoreSql(measure.metric));
      const qualifications = deduplicateQualifications([...sliceQualifications.flat(), ...definitions]);
      const recomputed = selectFigure(claim, figures);
      const alternative = selectAlternative(claim, recomputed, alternate[i].figures);
      const alternateResult = alternative?.text === recomputed?.text ? undefined : alternative;
      const notes = [
        ...slices.flatMap(({ warnings }) => warnings),
        // The other kinds apply to every claim, and are shown once for the study.
        ...qualifications
          .filter(({ kind }) => kind === "unsearched" || kind === "definition")
          .map(describeQualification),
      ];
      const groups = figures.factors.length > 0 ? figures.groups : [];
      const commonFields = { claim, allStatuses, alternateResult, groups, pooledFactors: [], qualifications };
      if (!recomputed) {
        return {
          ...commonFields,
          verdict: "unchecked",
          notes: ["No trajectory in its slice has a score that counts.", ...notes],
        };
      }
      const groupNote = describeGroups(recomputed, figures);
      if (groupNote) notes.unshift(groupNote);
      const { n } = recomputed.cells[0];
      if (claim.of && claim.of !== n)
        notes.push(`It is reported over ${formatCount(claim.of)} runs, and ${formatCount(n)} are counted.`);
      if (!alternate[i].figures.pooled || (!alternative && !parts)) notes.push("It rests on failed runs alone.");
      return {
        ...commonFields,
        verdict: recomputed.holds ? "holds" : "differs",
        recomputed,
        pooledFactors: dependsOnPooling(recomputed, figures) ? figures.factors : [],
        comparison:
          parts && (await selectComparison(database, slices, measure, recomputed, parts).then(withMixDifferences)),
        notes,
      };
    }),
  );
}

/** The groups are those of a chart for one slice, and those of a comparison for two. */
async function queryFigures(
  database: Database,
  slices: Slice[],
  claims: MeasuredClaim[],
): Promise<{ figures: ClaimFigures; parts?: Comparison[] }[]> {
  const measures = claims.map(({ measure }) => measure);
  const [pooledCells, groupCells] = await Promise.all([
    Promise.all(
      slices.map((slice) => runQuery(database, buildEstimateQuery({ ...slice, stratifyBy: [] }, measures, []))),
    ),
    slices.length === 1 ? runQuery(database, buildEstimateQuery(slices[0], measures, [])) : undefined,
  ]);
  return Promise.all(
    claims.map(async ({ claim, measure }, i) => {
      const metricCells = pooledCells.map((cells) => cells[i]);
      if (groupCells) {
        const cells = groupCells.filter((cell) => cell.measure === measure && cell.n > 0);
        const chartGroups = cells.map((cell) => ({
          label: formatKeysLabel(cell.stratum),
          keys: [cell.stratum],
          cells: [cell],
        }));
        return { figures: computeFigures(claim, metricCells, chartGroups) };
      }
      const [a, b] = slices.map((slice) => ({ database, slice, measure }));
      const parts = await compareSides(a, b);
      const partGroups = parts.map((part) => ({
        label: formatStratumLabel(part),
        keys: part.sides.map(({ keys }) => keys),
        cells: part.sides.map(({ cell }) => cell),
      }));
      return { figures: computeFigures(claim, metricCells, partGroups), parts };
    }),
  );
}

/** Selects from `figures`, computed with `allStatuses` inverted: a match if `primary` is none, or else its group's figure. */
function selectAlternative(
  claim: Claim,
  primary: RecomputedFigure | undefined,
  figures: ClaimFigures,
): RecomputedFigure | undefined {
  const best = selectFigure(claim, figures);
  if (!primary || (!primary.holds && best?.holds)) return best;
  return primary.label === "" ? figures.pooled : figures.groups.find(({ label }) => label === primary.label);
}

/** Pooled totals are tested only if both slices have similar group proportions, which otherwise confound the test. */
async function selectComparison(
  database: Database,
  slices: Slice[],
  measure: Measure,
  { label }: RecomputedFigure,
  parts: Comparison[],
): Promise<Comparison> {
  if (label !== "" || parts.length === 1) return findComparisonByLabel(parts, label);
  const [sharesA, sharesB] = [0, 1].map((side) => {
    const sizes = parts.map(({ sides }) => sides[side].cell?.n ?? 0);
    const total = sum(sizes);
    return sizes.map((size) => size / total);
  });
  if (sharesA.some((share, i) => Math.abs(share - sharesB[i]) > MAX_SHARE_DIFFERENCE)) return parts[0];
  const [a, b] = slices.map((slice) => ({ database, slice: { ...slice, stratifyBy: [] }, measure }));
  return (await compareSides(a, b))[0];
}

function isTested({ comparison }: CheckedClaim): boolean {
  return comparison !== undefined && hasTest(comparison);
}

/** A correctly reported difference can still be statistically insignificant. */
export function isNotSignificant(checked: CheckedClaim): boolean {
  return isTested(checked) && (checked.adjustedP ?? getPrimaryP(checked.comparison!.contrast)) >= ALPHA;
}

function withAdjustedP(checked: CheckedClaim[]): CheckedClaim[] {
  const tested = checked.filter(isTested);
  const p = tested.map(({ comparison }) => getPrimaryP(comparison!.contrast));
  if (tested.length > 1) for (const [i, adjusted] of adjustHolm(p).entries()) tested[i].adjustedP = adjusted;
  return checked;
}

/** Qualifies the verdict if the slice has several strata. Empty otherwise. */
export function describeScope({ recomputed, pooledFactors }: CheckedClaim): string {
  if (pooledFactors.length > 0) return `pooled across ${pooledFactors.join(", ")}`;
  return recomputed?.label ? `only ${recomputed.label}` : "";
}

/** Describes the figure with `allStatuses` inverted. */
export function describeAlternateResult({ alternateResult, allStatuses }: CheckedClaim): string | undefined {
  if (!alternateResult) return undefined;
  const exclusionTexts = alternateResult.cells.map((cell) => describeExclusions(cell.exclusions)).filter(Boolean);
  const inclusionText = allStatuses
    ? `Without failed runs (${exclusionTexts.join("; ")})`
    : "With failed runs included";
  const scope = alternateResult.label && ` for ${alternateResult.label}`;
  return `${inclusionText} it is ${alternateResult.text}${scope}${alternateResult.holds ? ", as reported" : ""}.`;
}

export function describeCounts({ k, n, estimate }: GroupEstimate): string {
  return k === null
    ? `${formatValue(estimate, false)} over ${formatPlural(n, "run")}`
    : `${formatCount(k)}/${formatCount(n)}`;
}

/** Describes the significance test of a claimed difference. */
export function describeClaimTest({ comparison, adjustedP }: CheckedClaim): string[] {
  if (!comparison) return [];
  const { contrast, sides, untested } = comparison;
  const losesSignificance = adjustedP !== undefined && adjustedP >= ALPHA && getPrimaryP(contrast) < ALPHA;
  return [
    (formatStratumLabel(comparison) && `Within ${formatStratumLabel(comparison)}: `) +
      formatComparisonVerdict(comparison, ["The first slice", "The second slice"]),
    ...describeTests(contrast, sides[0].measure.threshold !== null, !untested).map((line) => `${line}.`),
    ...(adjustedP === undefined
      ? []
      : [
          `Adjusted for the other differences claimed, ${formatP(adjustedP)}${losesSignificance ? ", so it may be chance" : ""}.`,
        ]),
    ...listComparisonWarnings(comparison),
  ];
}
