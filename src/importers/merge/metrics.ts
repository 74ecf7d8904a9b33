// Merges the sources' scores. None is overwritten, and scores of different scales or rubrics never share a metric.
import { type Value, getScoreColumn } from "../../study/columns";
import type { Metric } from "../../study/manifest";
import { matchesMetricType } from "../../study/apply-config";
import type { StudyConfig } from "../../study/config-schema";
import { formatPlural, formatTitle } from "../../util/format";
import { type RowScore, countScoreConflicts, getRoundName, isSameScore } from "../score-conflicts";
import type { MappedMergeSource } from "./source";
import type { AddNote } from "../notes";

/** `values` and `judges` are by row index. */
export interface MetricScores {
  /** Before the set-up. */
  metric: Metric;
  settings: NonNullable<StudyConfig["metrics"]>[string];
  values: Value[];
  judges: Value[];
  hasJudgeColumn: boolean;
}

export class MergedMetrics {
  readonly scores = new Map<string, MetricScores>();
  /** For each source, the new name of each metric that moved to another as a whole. */
  readonly renames = new Map<MappedMergeSource, Map<string, string>>();
  /** For each source, its rows that gave a new score to a row of an earlier source. */
  readonly rescoredRows = new Map<MappedMergeSource, Set<number>>();

  constructor(
    readonly rowCount: number,
    private readonly addNote: AddNote,
  ) {}

  /** `setup` is the one that describes the source's metrics. */
  addSource(source: MappedMergeSource, setup: StudyConfig): void {
    const { table, metrics } = source.imported;
    this.renames.set(source, new Map());
    this.rescoredRows.set(source, new Set());
    const sourceNames = metrics.map(({ name }) => name);
    const usedNames = new Set(sourceNames);
    for (const metric of metrics) {
      const judges = table.get(`judge_${metric.name}`);
      const incoming: MetricScores = {
        metric,
        settings: setup.metrics?.[metric.name] ?? {},
        values: table.get(getScoreColumn(metric.name)) ?? [],
        judges: judges ?? table.get("judge")!,
        hasJudgeColumn: judges !== undefined,
      };
      // On a conflict, `sabotage_2` is renamed `sabotage_3`.
      const stem = metric.name.replace(/_\d+$/, "");
      this.addMetric(source, incoming, sourceNames.includes(stem) ? stem : metric.name, usedNames);
    }
  }

  /** Tries the metric's own name, then `<stem>_2`, `<stem>_3` and so on, until every score has a metric. */
  private addMetric(source: MappedMergeSource, incoming: MetricScores, stem: string, usedNames: Set<string>): void {
    const { metric, values, judges } = incoming;
    const { targetRows } = source;
    const getScore = (rowIndex: number): RowScore => ({
      row: targetRows[rowIndex],
      value: values[rowIndex],
      judge: judges[rowIndex],
    });
    const isStoredIn = (target: MetricScores, rowIndex: number): boolean => {
      const score = getScore(rowIndex);
      return isSameScore({ value: target.values[score.row], judge: target.judges[score.row] }, score);
    };
    let pendingRows = [...values.keys()].filter((rowIndex) => values[rowIndex] !== null);

    // Scores that are given a second time are already under one of these names. A study's rubric must match too.
    const related = [...this.scores.values()].filter(
      (target) =>
        (target.metric.name === metric.name || new RegExp(`^${stem}_\\d+$`).test(target.metric.name)) &&
        (!source.finished || !hasOtherRubric(target.metric, metric)),
    );
    const rescoredRows = pendingRows.filter((rowIndex) =>
      related.some(({ values }) => values[targetRows[rowIndex]] !== null),
    );
    if (
      rescoredRows.length > 0 &&
      rescoredRows.every((rowIndex) => related.some((target) => isStoredIn(target, rowIndex)))
    ) {
      const storedRows = new Set(rescoredRows);
      pendingRows = pendingRows.filter((rowIndex) => !storedRows.has(rowIndex));
      if (pendingRows.length === 0) {
        const target = related.find((other) => other.metric.name === metric.name);
        if (target) target.settings = { ...incoming.settings, ...target.settings };
        return;
      }
    }

    let [reason, isSplit] = ["", false];
    for (let round = 1; ; round++) {
      const name = round === 1 ? metric.name : getRoundName(stem, round);
      if (round > 1 && usedNames.has(name)) continue;
      const existing = this.scores.get(name);
      const combined = existing && combineMetrics(existing, incoming, !source.finished);
      if (typeof combined === "string") {
        reason ||= combined;
        continue;
      }
      const target = existing ?? this.createMetric(name, incoming);
      if (combined && combined.type !== target.metric.type) {
        this.addNote(`${name} was ${target.metric.type}, and is ${combined.type} with the scores from ${source.name}`);
      }
      target.metric = combined ?? target.metric;
      target.settings = { ...incoming.settings, ...target.settings };
      usedNames.add(name);

      const isOccupied = (rowIndex: number): boolean => target.values[targetRows[rowIndex]] !== null;
      const repeatedRows = pendingRows.filter(isOccupied);
      const hasConflict = countScoreConflicts(target, repeatedRows.map(getScore)) > 0;
      const unscoredRows = pendingRows.filter((rowIndex) => !isOccupied(rowIndex));
      if (unscoredRows.length > 0 || !hasConflict) this.storeScores(source, incoming, target, unscoredRows);
      if (round > 1 && unscoredRows.length > 0) {
        this.addNote(
          `${metric.name} from ${source.name} ${reason}; ${formatPlural(unscoredRows.length, "score")} kept as ${name}`,
        );
      }
      if (!hasConflict) {
        if (round > 1 && !isSplit) this.renames.get(source)!.set(metric.name, name);
        return;
      }
      // The set-up of an outdated copy describes the logs' metric, and must not follow the outdated scores.
      isSplit ||= unscoredRows.length > 0 || Boolean(source.isCopyOfLogs);
      reason ||= "scores the same trajectories differently, or with another judge";
      pendingRows = repeatedRows;
    }
  }

  private createMetric(name: string, { metric, settings }: MetricScores): MetricScores {
    const isRenamed = name !== metric.name;
    const isRoleTaken = [...this.scores.values()].some((other) => other.metric.role === metric.role);
    const label = isRenamed && metric.label === formatTitle(metric.name) ? formatTitle(name) : metric.label;
    const isLabelTaken = isRenamed && [...this.scores.values()].some((other) => other.metric.label === label);
    const created: MetricScores = {
      metric: {
        ...metric,
        name,
        label: isLabelTaken ? formatTitle(name) : label,
        role: isRenamed && isRoleTaken ? null : metric.role,
      },
      settings,
      values: new Array<Value>(this.rowCount).fill(null),
      judges: new Array<Value>(this.rowCount),
      hasJudgeColumn: false,
    };
    this.scores.set(name, created);
    return created;
  }

  private storeScores(
    source: MappedMergeSource,
    incoming: MetricScores,
    target: MetricScores,
    rowIndexes: number[],
  ): void {
    target.hasJudgeColumn ||= incoming.hasJudgeColumn;
    // An unscored row keeps its judge too, so that it counts as excluded from that judge's rate.
    for (const [rowIndex, row] of source.targetRows.entries()) {
      if (target.values[row] === null) target.judges[row] ??= incoming.judges[rowIndex];
    }
    for (const rowIndex of rowIndexes) {
      const row = source.targetRows[rowIndex];
      target.values[row] = incoming.values[rowIndex];
      target.judges[row] = incoming.judges[rowIndex];
      if (row < source.firstNewRow) this.rescoredRows.get(source)!.add(rowIndex);
    }
  }
}

function hasOtherRubric(first: Metric, second: Metric): boolean {
  if (!first.description || !second.description) return false;
  // The label of a second scoring names its judge.
  const [firstJudge, secondJudge] = [first, second].map(({ label }) => /, by (.+)$/.exec(label)?.[1]);
  return first.description !== second.description || Boolean(firstJudge && secondJudge && firstJudge !== secondJudge);
}

/** The metric that describes both sets of scores, or else the reason why none does. */
export function combineMetrics(existing: MetricScores, incoming: MetricScores, isFromLogs: boolean): Metric | string {
  if (hasOtherRubric(existing.metric, incoming.metric)) return "has another rubric or judge";
  const directions = [existing, incoming].map(({ metric, settings }) => settings.direction ?? metric.direction);
  if (directions.includes("good") && directions.includes("bad")) return "has the opposite direction";
  const typeSource = chooseTypeSource(existing, incoming, isFromLogs);
  if (!typeSource) return `is on another scale (${getType(incoming)}, and not ${getType(existing)})`;

  // A set-up can widen a type, so the imported one need not fit the other scores.
  const matchesAllScores = [existing, incoming].every((scores) => matchesType(scores, typeSource.metric.type));
  const { type, threshold } = matchesAllScores ? typeSource.metric : { type: "number" as const, threshold: null };
  const description = existing.metric.description ?? incoming.metric.description;
  const direction = existing.metric.direction === "unknown" ? incoming.metric.direction : existing.metric.direction;
  return { ...existing.metric, type, threshold, direction, ...(description && { description }) };
}

/** The side whose type fits both. A type inferred from few values may be narrower than the true one. */
function chooseTypeSource(
  existing: MetricScores,
  incoming: MetricScores,
  isFromLogs: boolean,
): MetricScores | undefined {
  if (getType(existing) === getType(incoming)) return existing;
  const canAdopt = (scores: MetricScores, other: MetricScores): boolean => {
    if (isDeclared(scores) || !matchesType(scores, getType(other))) return false;
    // Nothing but 1s fits any scale, unless a rubric states the scale.
    const hasDocumentedScale = scores.metric.type === "1-10" && scores.metric.description;
    if (scores.metric.type !== "binary" && !hasDocumentedScale && isWithin(scores, 1, 1)) return true;
    if (scores.metric.type === "number") return isDeclared(other);
    if (getType(other) !== "number") return false;
    if (scores.metric.type === "binary" && isWithin(other, 0, 1)) return !isWithin(other, 1, 1);
    // A few added runs often miss the ends of the study's scale.
    const isAddedSample = isFromLogs && scores === incoming && !hasDocumentedScale;
    return isAddedSample && (scores.metric.type === "binary" || (isWithin(other, 0, 10) && !isWithin(other, 0, 1)));
  };
  return canAdopt(incoming, existing) ? existing : canAdopt(existing, incoming) ? incoming : undefined;
}

function getType({ metric, settings }: MetricScores): Metric["type"] {
  return settings.type ?? metric.type;
}

/** A threshold in the set-up holds only on the scale that it was chosen for. */
function isDeclared({ settings }: MetricScores): boolean {
  return settings.type !== undefined || (settings.threshold ?? null) !== null;
}

function matchesType({ values }: MetricScores, type: Metric["type"]): boolean {
  return values.every((value) => value === null || matchesMetricType(value, type));
}

function isWithin({ values }: MetricScores, min: number, max: number): boolean {
  return values.every((value) => value === null || ((value as number) >= min && (value as number) <= max));
}
