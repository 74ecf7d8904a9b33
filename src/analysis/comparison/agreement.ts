// Two judges' scores of the same trajectories.
import { groups, sort, sum } from "d3-array";
import { getFlag } from "../../query/flags";
import { buildScoreSql } from "../../query/slice";
import { quoteIdentifier } from "../../query/sql";
import { type Interval, selectPrimaryInterval } from "../../stats/interval";
import type { EstimateWithInterval } from "../../stats/judge-quality";
import { estimateKappa } from "../../stats/kappa-interval";
import { estimateMean } from "../../stats/mean";
import type { Metric } from "../../study/manifest";
import type { ResultQualification } from "../../study/qualification-schema";
import { type ComparisonSide, queryComparisonQualifications } from "./comparison";
import { resolveProtocolColumn, buildScoredSql } from "./protocol";

export interface ScoredTrajectory {
  id: string;
  row: number;
  scenario: string | null;
  model: string | null;
  score: number;
  judge: string | null;
}

export interface ScorePair extends Omit<ScoredTrajectory, "score" | "judge"> {
  a: number;
  b: number;
}

export interface ConfusionMatrix {
  both: ScorePair[];
  onlyA: ScorePair[];
  onlyB: ScorePair[];
  neither: ScorePair[];
  /** Cohen's. */
  kappa: number | null;
  kappaInterval: Interval | null;
}

/** The second judge's score minus the first's, paired by trajectory. */
export interface ScoreDifference {
  estimate: number;
  /** Null when every difference is the same. */
  interval: Interval | null;
  intervalKind: "these" | "like";
  unequalCount: number;
}

export interface JudgeAgreement {
  pairs: ScorePair[];
  judges: (string | null)[][];
  /** Trajectories of the first side that the second has no score for. */
  unmatchedCount: number;
  /** Null for scores on different scales. */
  weightedKappa: EstimateWithInterval | null;
  /** Null for scores on different scales. */
  scoreDifference: ScoreDifference | null;
  /** Undefined where either measure has no threshold. */
  verdicts?: ConfusionMatrix;
  /** Pairs with opposite verdicts, or with unequal scores if there is no threshold. Sorted by descending difference. */
  disagreements: ScorePair[];
  qualifications: ResultQualification[];
}

async function queryScores({ database, slice, measure }: ComparisonSide): Promise<ScoredTrajectory[]> {
  const judge = quoteIdentifier(resolveProtocolColumn(slice, measure, "judge"));
  const sql = `SELECT id, rowid::INTEGER AS "row", scenario, model, ${buildScoreSql(measure.metric)} AS score, ${judge} AS judge
FROM trajectories WHERE ${buildScoredSql(slice, measure)} ORDER BY rowid`;
  return (await database.query(sql)) as unknown as ScoredTrajectory[];
}

export async function computeJudgeAgreement(a: ComparisonSide, b: ComparisonSide): Promise<JudgeAgreement> {
  const [first, second, qualifications] = await Promise.all([
    queryScores(a),
    queryScores(b),
    queryComparisonQualifications(a, b),
  ]);
  const byId = new Map(second.map((scored) => [scored.id, scored]));
  const matched = first.filter(({ id }) => byId.has(id));
  const pairs = matched.map(({ score, judge: _, ...rest }) => ({ ...rest, a: score, b: byId.get(rest.id)!.score }));
  const [thresholdA, thresholdB] = [a.measure.threshold, b.measure.threshold];
  const verdicts =
    thresholdA === null || thresholdB === null ? undefined : buildConfusionMatrix(pairs, thresholdA, thresholdB);
  const disagreements = verdicts ? [...verdicts.onlyA, ...verdicts.onlyB] : pairs.filter((pair) => pair.a !== pair.b);
  const isSameScale = a.measure.metric.type === b.measure.metric.type;
  return {
    pairs,
    judges: [matched, matched.map(({ id }) => byId.get(id)!)].map((side) => [
      ...new Set(side.map(({ judge }) => judge)),
    ]),
    unmatchedCount: first.length - matched.length,
    weightedKappa: isSameScale
      ? estimateKappa(
          pairs.map((pair) => pair.a),
          pairs.map((pair) => pair.b),
          [a, b].flatMap(({ measure }) => getScaleLimits(measure.metric)),
        )
      : null,
    scoreDifference: isSameScale && pairs.length > 0 ? estimateScoreDifference(pairs) : null,
    qualifications,
    verdicts,
    disagreements: sort(disagreements, (pair) => -Math.abs(pair.a - pair.b)),
  };
}

function getScaleLimits({ type, min, max }: Metric): number[] {
  return type === "1-10" ? [1, 10] : [min, max].filter((limit) => limit !== null);
}

function estimateScoreDifference(pairs: ScorePair[]): ScoreDifference {
  const getDifference = ({ a, b }: ScorePair): number => b - a;
  const scenarios = groups(pairs, ({ scenario }) => scenario).map(([, members]) => members);
  const estimate = sum(pairs, getDifference) / pairs.length;
  const result = estimateMean(
    scenarios.map((members) => sum(members, getDifference)),
    scenarios.map((members) => members.length),
    sum(pairs, (pair) => (getDifference(pair) - estimate) ** 2),
  );
  const intervalKind = selectPrimaryInterval(result, scenarios.length);
  return { estimate, interval: result[intervalKind], intervalKind, unequalCount: sum(pairs, ({ a, b }) => +(a !== b)) };
}

function buildConfusionMatrix(pairs: ScorePair[], thresholdA: number, thresholdB: number): ConfusionMatrix {
  const [flagsA, flagsB] = [
    pairs.map(({ a }) => Number(getFlag(a, thresholdA))),
    pairs.map(({ b }) => Number(getFlag(b, thresholdB))),
  ];
  const selectPairs = (a: number, b: number): ScorePair[] => pairs.filter((_, i) => flagsA[i] === a && flagsB[i] === b);
  const kappa = estimateKappa(flagsA, flagsB);
  return {
    both: selectPairs(1, 1),
    onlyA: selectPairs(1, 0),
    onlyB: selectPairs(0, 1),
    neither: selectPairs(0, 0),
    kappa: kappa?.estimate ?? null,
    kappaInterval: kappa && { lo: kappa.lo, hi: kappa.hi },
  };
}
