import { sort } from "d3-array";
import { formatKeysLabel, formatP } from "../../query/format-estimates";
import { listFilterTerms } from "../../query/filter/syntax";
import type { GroupKey } from "../../query/groups";
import { UNPOOLED_FACTORS } from "../../query/pooling";
import { queryQualifications } from "../../query/qualifications";
import { buildScoreSql } from "../../query/slice";
import { joinWithAnd } from "../../query/sql";
import { ALPHA } from "../../stats/interval";
import type { ResultQualification } from "../../study/qualification-schema";
import { getQualificationId } from "../../study/qualifications";
import { formatCount, formatPlural, formatTrajectoryCount } from "../../util/format";
import { type Contrast, classifyContrast, formatConclusion, computeContrast } from "./contrast";
import { type MixDifference, findMixDifferences, listMixWarnings } from "./mix";
import {
  type ProtocolDifference,
  listProtocolDifferences,
  getMetricRubric,
  isIndependentOfJudges,
  buildScoredSql,
} from "./protocol";
import { queryScenarioVersionDifferences } from "./scenario-versions";
import { type ComparisonSide, type MeasuredSide, type StratumPair, pairStrata } from "./strata";

export type { ComparisonSide };

export interface Comparison extends StratumPair {
  contrast: Contrast;
  differences: ProtocolDifference[];
  /** Why there is no p-value: the sides share trajectories, or were not scored by one judge. */
  untested?: "overlap" | "judge";
  overlap: number;
  /** Set by `withMixDifferences`. */
  mix?: MixDifference[];
  /** Set by `compareAllMetrics` on a tested comparison. */
  correction?: { holmP: number; testCount: number; metricCount: number };
  qualifications: ResultQualification[];
}

/** Returns one comparison per pair of strata, sorted by the descending run count of the smaller side. */
export async function compareSides(a: ComparisonSide, b: ComparisonSide): Promise<Comparison[]> {
  const [pairs, qualifications, totalOverlap, versionDifferences] = await Promise.all([
    pairStrata(a, b),
    queryComparisonQualifications(a, b),
    countOverlap(a, b),
    queryScenarioVersionDifferences(a, b),
  ]);
  const parts = await Promise.all(
    pairs.map(async (pair) => {
      const overlap = totalOverlap > 0 && pairs.length > 1 ? await countOverlap(...pair.sides) : totalOverlap;
      return { ...comparePair(pair, overlap, versionDifferences), qualifications };
    }),
  );
  return sort(parts, ({ sides }) => -Math.min(...sides.map(({ cell }) => cell?.n ?? 0)));
}

/** Separate from `compareSides`, since it takes a query for each part and only a reported part needs it. */
export async function withMixDifferences(comparison: Comparison): Promise<Comparison> {
  return { ...comparison, mix: await findMixDifferences(comparison, comparison.contrast) };
}

/** A qualification of both sides is listed once. The others name their side. */
export async function queryComparisonQualifications(
  a: ComparisonSide,
  b: ComparisonSide,
): Promise<ResultQualification[]> {
  const [first, second] = await Promise.all(
    [a, b].map(({ database, slice, measure }) => queryQualifications(database, slice, buildScoreSql(measure.metric))),
  );
  const [firstIds, secondIds] = [first, second].map((list) => new Set(list.map(getQualificationId)));
  return [
    ...first.map((qualification) =>
      secondIds.has(getQualificationId(qualification)) ? qualification : { ...qualification, side: "A" as const },
    ),
    ...second.flatMap((qualification) =>
      firstIds.has(getQualificationId(qualification)) ? [] : { ...qualification, side: "B" as const },
    ),
  ];
}

function comparePair(
  pair: StratumPair,
  overlap: number,
  versionDifferences: ProtocolDifference[],
): Omit<Comparison, "qualifications"> {
  const [a, b] = pair.sides;
  const result = computeContrast(a.aggregates, b.aggregates, a.measure.threshold !== null);
  if (result.difference === null) return { ...pair, contrast: result, differences: [], overlap: 0 };
  const differences = [...listProtocolDifferences(pair.sides), ...versionDifferences];
  // Every interval assumes that the two sides are disjoint.
  if (overlap > 0) {
    const untestedContrast = { ...result, these: null, like: null, fisherP: null };
    return { ...pair, contrast: untestedContrast, differences, overlap, untested: "overlap" };
  }
  return { ...pair, contrast: result, differences, overlap, untested: hasOneJudge(pair.sides) ? undefined : "judge" };
}

/** Whether one judge scored every side with one rubric. A metric that no judge affects needs only one definition. */
export function hasOneJudge(sides: Pick<MeasuredSide, "slice" | "protocol" | "measure">[]): boolean {
  if (sides.every(({ slice, measure }) => isIndependentOfJudges(slice.manifest, measure.metric))) {
    return new Set(sides.map(({ measure }) => measure.metric.definition)).size === 1;
  }
  const judges = new Set(sides.flatMap(({ protocol }) => protocol.judge));
  return judges.size === 1 && new Set(sides.map(({ measure }) => getMetricRubric(measure.metric))).size === 1;
}

export function hasTest({ contrast, untested }: Comparison): boolean {
  return contrast.these !== null && !untested;
}

async function countOverlap(a: ComparisonSide, b: ComparisonSide): Promise<number> {
  const [conditionA, conditionB] = [a, b].map(({ slice, measure }) => buildScoredSql(slice, measure));
  if (a.database === b.database) {
    const [{ n }] = await a.database.query(
      `SELECT count(*)::INTEGER AS n FROM trajectories WHERE ${joinWithAnd(conditionA, conditionB)}`,
    );
    return n as number;
  }
  const queryIds = async ({ database }: ComparisonSide, where: string): Promise<unknown[]> =>
    (await database.query(`SELECT id FROM trajectories WHERE ${where}`)).map(({ id }) => id);
  const first = new Set(await queryIds(a, conditionA));
  return (await queryIds(b, conditionB)).filter((id) => first.has(id)).length;
}

/** The shared factor values, then those that only one side was narrowed to. */
export function formatStratumLabel({ sharedKeys, sides }: StratumPair): string {
  const isShared = ({ name, value }: GroupKey): boolean =>
    sharedKeys.some((key) => key.value === value && getFactor(key.name) === getFactor(name));
  const sideLabels = sides.map(({ keys }, i) => {
    const label = formatKeysLabel(keys.filter((key) => !isShared(key)));
    return label && `${"AB"[i]}: ${label}`;
  });
  return [formatKeysLabel(sharedKeys), ...sideLabels].filter(Boolean).join(" · ");
}

/** The part with this label. A label that names only some of the factors selects the largest part that fits it. */
export function findComparisonByLabel(parts: Comparison[], label = ""): Comparison {
  const matchesLabel = (part: Comparison): boolean =>
    label.split(" · ").every((segment) => formatStratumLabel(part).split(" · ").includes(segment));
  return parts.find((part) => formatStratumLabel(part) === label) ?? parts.find(matchesLabel) ?? parts[0];
}

/** Each side can have its judge in a different column. */
function getFactor(column: string): string {
  return column.startsWith("judge_") ? "judge" : column;
}

/** The factors that the comparison was split on. */
export function listSplitFactors(parts: StratumPair[]): string[] {
  const keys = parts.flatMap(({ sides }) => sides.flatMap((side) => side.keys));
  return [...new Set(keys.map(({ name }) => getFactor(name)))];
}

/** The factors that vary within a side because the user pooled them. */
export function listPooledFactors({ sides }: StratumPair): string[] {
  return UNPOOLED_FACTORS.filter((name) => sides.some(({ protocol }) => protocol[name].length > 1));
}

/** The verdict is often quoted alone, so it includes any missing runs. */
export function formatComparisonVerdict(comparison: Comparison, names = ["A", "B"]): string {
  const missingRuns = comparison.qualifications.flatMap((qualification) => {
    const scope = qualification.side ? ` in side ${qualification.side}` : "";
    if (qualification.kind === "incomplete_batch")
      return `${formatCount(qualification.done)} of ${formatCount(qualification.total)} runs finished${scope}`;
    return qualification.kind === "unsearched"
      ? `${formatTrajectoryCount(qualification.trajectories)} not searched${scope}`
      : [];
  });
  const verdict = describeOutcome(comparison, names);
  return missingRuns.length > 0 ? `Incomplete (${missingRuns.join("; ")}), so provisional: ${verdict}` : verdict;
}

function describeOutcome(
  { contrast: result, untested, overlap, correction, differences }: Comparison,
  names: string[],
): string {
  if (untested === "overlap") return `Not tested: the sides share ${formatTrajectoryCount(overlap)}.`;
  const differenceNames = differences.map(({ name }) => name);
  if (untested && differenceNames.includes("Rubric") && !differenceNames.includes("Judge")) {
    return "Not tested: the sides were scored under different rubrics, or versions of one.";
  }
  if (untested) return "Not tested: one judge has not scored both sides.";
  const conclusion = formatConclusion(result, names);
  const mayBeChance = correction && correction.holmP >= ALPHA && !/unclear|borderline/.test(classifyContrast(result));
  return mayBeChance
    ? `${conclusion} It may be chance: corrected for ${formatPlural(correction.testCount, "test")}, ${formatP(correction.holmP)}.`
    : conclusion;
}

/** Differences in method, and those in an unpooled factor that is not the contrast which the filters name. */
function listConfounders({ differences, sides }: Comparison): string[] {
  const namedFactors = sides.flatMap(({ slice }) =>
    listFilterTerms(slice.filter).flatMap((term) => (term.type === "text" ? [] : term.name.text.toLowerCase())),
  );
  const contrasts = differences.filter(({ name }) => namedFactors.includes(name.toLowerCase()));
  return differences.flatMap(({ name, a, b }) => {
    const factor = name.toLowerCase();
    // Compared by value, since a replay stores each arm's name as both its condition and its variant.
    const isContrast = contrasts.some((namedContrast) => namedContrast.a === a && namedContrast.b === b);
    return /^(judge|rubric|auditor|scenario version)$/.test(factor) ||
      (UNPOOLED_FACTORS.includes(factor) && !isContrast)
      ? factor
      : [];
  });
}

/** Warnings about confounders, pairing and weighting. */
export function listComparisonWarnings(comparison: Comparison): string[] {
  const { contrast: result, sides } = comparison;
  if (result.difference === null) return [];
  const confounders = listConfounders(comparison);
  const reweighted = sides.some(({ cell }, i) => Math.abs(cell!.estimate! - (i === 0 ? result.a! : result.b!)) > 1e-9);
  return [
    confounders.length > 0 && `The sides differ in ${new Intl.ListFormat("en").format(confounders)}.`,
    ...listMixWarnings(comparison.mix ?? []),
    !result.paired && "Different scenarios may explain this difference.",
    result.dropped > 0 && `Pairing excludes ${formatPlural(result.dropped, "scenario")} that only one side has.`,
    reweighted && "Each scenario has the same weight on both sides, so the difference is not that of the two totals.",
  ].filter((text) => text !== false);
}
