// From encoded runs to effects. The input and the result are plain data, so that the page can run this in a worker.
import { sum } from "d3-array";
import type { GroupKey } from "../../query/groups";
import type { TestResult } from "../../stats/difference";
import { adjustHolm } from "../../stats/holm";
import { selectPrimaryInterval } from "../../stats/interval";
import type { Value } from "../../study/columns";
import { type Effect, MAX_EFFECTS, fitGroupEffects } from "./group-effects";
import {
  type EncodedRuns,
  type FactorColumn,
  type RunTable,
  decodeRuns,
  isDeterminedBy,
  splitRunTable,
} from "./run-table";

export interface FitPlan {
  /** Always in the model. */
  requiredFactors: string[];
  /** In the model unless they are nested with an earlier factor. */
  inferredFactors: string[];
  interaction?: string[];
  references: ReadonlyMap<string, Value>;
  by?: string;
  /** The unpooled columns, which split the runs into groups. */
  strata: string[];
  /** Those of `strata` that do not split the runs if that would leave a factor with one level in every group. */
  comparableStrata: string[];
  isRate: boolean;
}

export interface EffectGroup {
  /** The values of the unpooled factors and of `by`. */
  keys: GroupKey[];
  n: number;
  effects: Effect[];
  /** The factors in the model that have one level in this group. */
  constantFactors: string[];
}

export interface FittedEffects {
  groups: EffectGroup[];
  /** The factors in the model, with their levels. */
  factors: { name: string; levels: Value[] }[];
  /** Inferred factors that are not in the model. Without `nestedWith`, the model would have been too large. */
  omittedFactors: { name: string; nestedWith?: string }[];
  /** Unpooled factors that do not split the runs, since they determine `factors`, and that the model holds only in part. */
  confoundingStrata: { name: string; factors: string[] }[];
}

export function fitEffects(runs: EncodedRuns, plan: FitPlan): FittedEffects {
  const table = decodeRuns(runs);
  const { factors, omittedFactors } = selectFactors(table, plan);
  const varyingFactors = factors.filter(({ levels }) => levels.length > 1);
  const strata = plan.strata
    .map((name) => getColumn(table, name))
    .filter((stratum) => stratum.levels.length > 1 && !factors.includes(stratum) && stratum.name !== plan.by);
  const comparedStrata = strata
    .filter(({ name }) => plan.comparableStrata.includes(name))
    .map((stratum) => ({ stratum, parts: varyingFactors.filter(({ codes }) => isDeterminedBy(codes, stratum.codes)) }))
    .filter(({ parts }) => parts.length > 0);
  const splitFactors = [
    ...strata.filter((stratum) => !comparedStrata.some((compared) => compared.stratum === stratum)),
    ...(plan.by ? [getColumn(table, plan.by)] : []),
  ];

  const groupTables = table.outcomes.length > 0 ? splitRunTable({ ...table, factors }, splitFactors) : [];
  const groups = groupTables.map(({ keys, table: groupTable }): EffectGroup => {
    const groupFactors = groupTable.factors
      .filter(({ levels }) => levels.length > 1)
      .map((factor) => moveReferenceFirst(factor, plan.references.get(factor.name)));
    const [first, second] = (plan.interaction ?? []).map((name) => groupFactors.find((factor) => factor.name === name));
    return {
      keys,
      n: groupTable.outcomes.length,
      effects: fitGroupEffects(groupTable, {
        factors: groupFactors,
        interaction: first && second && [first, second],
        isRate: plan.isRate,
      }),
      constantFactors: groupTable.factors.filter(({ levels }) => levels.length === 1).map(({ name }) => name),
    };
  });

  const testedEffects = groups.flatMap(({ effects }) => effects.filter(({ these }) => these));
  const adjustedPs = adjustHolm(testedEffects.map((effect) => getPrimaryTest(effect)!.p));
  for (const [i, effect] of testedEffects.entries()) effect.holmP = adjustedPs[i];
  return {
    groups,
    factors: factors.map(({ name, levels }) => ({ name, levels: levels.map(({ value }) => value) })),
    omittedFactors,
    confoundingStrata: comparedStrata
      .filter(({ stratum, parts }) => !isIdentifiedByParts(stratum, parts))
      .map(({ stratum, parts }) => ({ name: stratum.name, factors: parts.map(({ name }) => name) })),
  };
}

/** Whether each level of `stratum` has its own combination of the levels of `parts`, all of which it determines. */
function isIdentifiedByParts({ levels, codes }: FactorColumn, parts: FactorColumn[]): boolean {
  const firstRuns = levels.map((_, code) => codes.indexOf(code));
  return new Set(firstRuns.map((run) => parts.map((part) => part.codes[run]).join())).size === levels.length;
}

export function getPrimaryKind(effect: Effect): "these" | "like" {
  return selectPrimaryInterval({ ...effect, estimate: effect.difference }, effect.scenarios);
}

export function getPrimaryTest(effect: Effect): TestResult | null {
  return effect[getPrimaryKind(effect)];
}

function getColumn({ factors }: RunTable, name: string): FactorColumn {
  return factors.find((factor) => factor.name === name)!;
}

/** A column such as a model's vendor would leave the model's own effects undefined, so it is not inferred. */
function selectFactors(
  table: RunTable,
  plan: FitPlan,
): Pick<FittedEffects, "omittedFactors"> & Pick<RunTable, "factors"> {
  const factors = plan.requiredFactors.map((name) => getColumn(table, name));
  const omittedFactors: FittedEffects["omittedFactors"] = [];
  for (const name of plan.inferredFactors) {
    const candidate = getColumn(table, name);
    const { levels, codes } = candidate;
    if (levels.length < 2) continue;
    const nestedFactor = factors.find(
      (other) => other.levels.length > 1 && (isDeterminedBy(codes, other.codes) || isDeterminedBy(other.codes, codes)),
    );
    const isScenarioAlias =
      isDeterminedBy(table.scenarioIndexes, codes) && isDeterminedBy(codes, table.scenarioIndexes);
    const nestedWith = isScenarioAlias ? "scenario" : nestedFactor?.name;
    const effectCount = sum([...factors, candidate], (factor) => factor.levels.length - 1);
    if (nestedWith || effectCount > MAX_EFFECTS) omittedFactors.push({ name, nestedWith });
    else factors.push(candidate);
  }
  return { factors, omittedFactors };
}

/** Returns `factor` itself if it has no level equal to `reference`. */
function moveReferenceFirst(factor: FactorColumn, reference: Value | undefined): FactorColumn {
  const { name, levels, codes } = factor;
  const referenceCode = levels.findIndex(({ value }) => value === reference);
  if (referenceCode <= 0) return factor;
  return {
    name,
    levels: [levels[referenceCode], ...levels.toSpliced(referenceCode, 1)],
    codes: codes.map((code) => (code === referenceCode ? 0 : code < referenceCode ? code + 1 : code)),
  };
}
