// The effects within one group of runs.
import { cross, cumsum, max, min, range, sort } from "d3-array";
import type { GroupKey } from "../../query/groups";
import type { TestResult } from "../../stats/difference";
import { type IndicatorDesign, fitRegression } from "../../stats/regression";
import { formatCount } from "../../util/format";
import { SIDES_FACTOR } from "./factors";
import type { FactorColumn, RunTable } from "./run-table";

/** A refit for each scenario takes time in proportion to the cube of this. */
export const MAX_EFFECTS = 300;

/** The runs at one level, or at one combination of two factors' levels. */
export interface LevelSummary {
  keys: GroupKey[];
  n: number;
  /** The sum of the outcome: the number of events, for a rate. */
  total: number;
  scenarios: number;
}

export interface Effect {
  /** One level, or the two of an interaction. */
  levels: GroupKey[];
  /** The reference level for each of `levels`. */
  references: GroupKey[];
  /** With an interaction, the other factor's reference level, at which this effect holds. */
  at?: GroupKey;
  /** The level and its reference. For an interaction, those two at the second level, then at the second reference. */
  cells: LevelSummary[];
  /** Null if a cell is empty, or if `inseparableFrom` names a factor. */
  difference: number | null;
  unadjusted: number | null;
  these: TestResult | null;
  like: TestResult | null;
  holmP: number | null;
  /** The fewest scenarios that any of `cells` has. */
  scenarios: number;
  /** The scenario could not be held fixed, so differences between scenarios are part of the effect. */
  isBetweenScenarios: boolean;
  inseparableFrom: string[];
}

/** A factor or an interaction. Code 0 has no column in the design. */
interface ModelTerm {
  codes: Uint16Array;
  /** The effect of code 1, 2 and so on. */
  contrasts: Pick<Effect, "levels" | "references" | "at" | "cells">[];
}

export interface GroupModel {
  /** Each has at least two levels, and its reference level first. */
  factors: FactorColumn[];
  interaction?: [FactorColumn, FactorColumn];
  isRate: boolean;
}

/** Sorted by each factor's largest effect, then by size. The sides are first, and interactions last. `holmP` is left null. */
export function fitGroupEffects(table: RunTable, { factors, interaction, isRate }: GroupModel): Effect[] {
  const terms = [
    ...factors.filter((factor) => !interaction?.includes(factor)).map((factor) => createFactorTerm(table, factor)),
    ...(interaction ? createInteractionTerms(table, ...interaction) : []),
  ];
  const contrasts = terms.flatMap((term) => term.contrasts);
  if (contrasts.length === 0) return [];
  if (contrasts.length > MAX_EFFECTS) {
    const largest = sort(factors, ({ levels }) => -levels.length)[0];
    throw new Error(
      `These factors have ${formatCount(contrasts.length)} effects, and the limit is ${MAX_EFFECTS}. ` +
        `${largest.name} has ${formatCount(largest.levels.length)} levels: remove it, or narrow the filter.`,
    );
  }

  const design = buildDesign(table, terms);
  const options = { isRate, isClustered: !table.scenarioIndexes.includes(-1) };
  const withinFit = fitRegression(design, { ...options, holdsScenarioFixed: true });
  const needsBetweenFit = withinFit.coefficients.includes(null) && design.scenarioOffsets.length > 2;
  const betweenFit = needsBetweenFit ? fitRegression(design, { ...options, holdsScenarioFixed: false }) : withinFit;

  const effects = contrasts.map((contrast, column): Effect => {
    const coefficient = withinFit.coefficients[column] ?? betweenFit.coefficients[column];
    const ownNames = contrast.levels.map(({ name }) => name);
    const dependentNames = betweenFit.dependencies
      .filter((columns) => columns.includes(column))
      .flatMap((columns) => columns.flatMap((other) => contrasts[other].levels.map(({ name }) => name)));
    const [a, b, c = 0, d = 0] = contrast.cells.map(({ total, n }) => total / n);
    const unadjusted = a - b - (c - d);
    return {
      ...contrast,
      difference: coefficient?.estimate ?? null,
      unadjusted: Number.isNaN(unadjusted) ? null : unadjusted,
      these: coefficient?.these ?? null,
      like: coefficient?.like ?? null,
      holmP: null,
      scenarios: options.isClustered ? min(contrast.cells, (cell) => cell.scenarios)! : 0,
      isBetweenScenarios: coefficient !== null && withinFit.coefficients[column] === null,
      inseparableFrom: [...new Set(dependentNames)].filter((name) => !ownNames.includes(name)),
    };
  });
  // A factor that only some scenarios have is missing in the others, which is no level to report.
  const isInapplicable = ({ levels, isBetweenScenarios }: Effect): boolean =>
    isBetweenScenarios && levels.some(({ value }) => value === null);
  return sortEffects(effects.filter((effect) => !isInapplicable(effect)));
}

function sortEffects(effects: Effect[]): Effect[] {
  const getSize = ({ difference }: Effect): number => (difference === null ? -1 : Math.abs(difference));
  const effectsByTerm = Map.groupBy(effects, ({ levels }) => levels.map(({ name }) => name).join());
  return sort(
    effectsByTerm.values(),
    ([first]) => first.levels.length,
    ([first]) => first.levels[0].name !== SIDES_FACTOR,
    (termEffects) => -max(termEffects, getSize)!,
  ).flatMap((termEffects) => sort(termEffects, (effect) => -getSize(effect)));
}

function summarizeLevels(
  { outcomes, scenarioIndexes }: RunTable,
  codes: ArrayLike<number>,
  keysByCode: GroupKey[][],
): LevelSummary[] {
  const [runCounts, totals, scenarioCounts] = range(3).map(() => new Float64Array(keysByCode.length));
  const lastScenarioIndexes = new Int32Array(keysByCode.length).fill(-1);
  for (let run = 0; run < outcomes.length; run++) {
    const code = codes[run];
    runCounts[code]++;
    totals[code] += outcomes[run];
    if (lastScenarioIndexes[code] !== scenarioIndexes[run]) scenarioCounts[code]++;
    lastScenarioIndexes[code] = scenarioIndexes[run];
  }
  return keysByCode.map((keys, i) => ({ keys, n: runCounts[i], total: totals[i], scenarios: scenarioCounts[i] }));
}

function createFactorTerm(table: RunTable, { levels, codes }: FactorColumn): ModelTerm {
  const [reference, ...others] = summarizeLevels(
    table,
    codes,
    levels.map((level) => [level]),
  );
  return {
    codes,
    contrasts: others.map((cell) => ({ levels: cell.keys, references: reference.keys, cells: [cell, reference] })),
  };
}

/** The terms of both factors and of their product. A combination with no runs has no product column. */
function createInteractionTerms(table: RunTable, first: FactorColumn, second: FactorColumn): ModelTerm[] {
  const width = second.levels.length;
  const pairCodes = Uint32Array.from(first.codes).map((code, run) => code * width + second.codes[run]);
  const summaries = summarizeLevels(table, pairCodes, cross(first.levels, second.levels));
  const getCell = (i: number, j: number): LevelSummary => summaries[i * width + j];
  const references = getCell(0, 0).keys;
  const createSimpleTerm = ({ levels, codes }: FactorColumn, at: GroupKey, stride: number): ModelTerm => ({
    codes,
    contrasts: range(1, levels.length).map((code) => ({
      levels: [levels[code]],
      references: [levels[0]],
      at,
      cells: [summaries[code * stride], summaries[0]],
    })),
  });
  const pairs = cross(range(1, first.levels.length), range(1, width)).filter(([i, j]) => getCell(i, j).n > 0);
  const productCodes = new Uint16Array(summaries.length);
  for (const [index, [i, j]] of pairs.entries()) productCodes[i * width + j] = index + 1;
  return [
    createSimpleTerm(first, references[1], width),
    createSimpleTerm(second, references[0], 1),
    {
      codes: first.codes.map((_, run) => productCodes[pairCodes[run]]),
      contrasts: pairs.map(([i, j]) => ({
        levels: getCell(i, j).keys,
        references,
        cells: [getCell(i, j), getCell(0, j), getCell(i, 0), getCell(0, 0)],
      })),
    },
  ];
}

function buildDesign({ outcomes, scenarioIndexes }: RunTable, terms: ModelTerm[]): IndicatorDesign {
  const offsets = new Uint32Array(outcomes.length + 1);
  const columns = new Uint16Array(outcomes.length * terms.length);
  const scenarioOffsets: number[] = [];
  const termCodes = terms.map(({ codes }) => codes);
  const firstColumns = [0, ...cumsum(terms, ({ contrasts }) => contrasts.length)];
  let offset = 0;
  for (let run = 0; run < outcomes.length; run++) {
    if (run === 0 || scenarioIndexes[run] !== scenarioIndexes[run - 1]) scenarioOffsets.push(run);
    for (let term = 0; term < termCodes.length; term++) {
      const code = termCodes[term][run];
      if (code > 0) columns[offset++] = firstColumns[term] + code - 1;
    }
    offsets[run + 1] = offset;
  }
  return {
    columnCount: firstColumns.at(-1)!,
    offsets,
    columns,
    outcomes,
    scenarioOffsets: [...scenarioOffsets, outcomes.length],
  };
}
