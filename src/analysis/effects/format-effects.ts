// The wording of effects, for both the page and the command line.
import { greatest } from "d3-array";
import {
  INTERVAL_NAMES,
  describeExclusions,
  describeIntervals,
  formatDecimal,
  formatKeysLabel,
  formatP,
  formatRange,
  formatValueLabel,
} from "../../query/format-estimates";
import type { GroupKey } from "../../query/groups";
import { UNPOOLED_FACTORS } from "../../query/pooling";
import { ALPHA } from "../../stats/interval";
import { formatCount, formatPlural, formatTrajectoryCount } from "../../util/format";
import { describeDifference, formatDifference } from "../comparison/contrast";
import type { EffectsResult } from "./effects";
import { SIDES_FACTOR } from "./factors";
import { getPrimaryKind, getPrimaryTest } from "./fit-effects";
import type { Effect, LevelSummary } from "./group-effects";
import { type Outcome, isRateOutcome } from "./outcome";

const CAUSALITY_NOTE = "An effect is causal only if the study assigned its factor; otherwise it is an association.";

const listFormat = new Intl.ListFormat("en");

export function formatFactorLabel({ levels }: Effect): string {
  return levels.map(({ name }) => name).join(" × ");
}

/** A metric's level is named by its filter term, such as `eval_awareness>=4`. */
function formatLevel({ name, value, term }: GroupKey): string {
  return /^[<>]/.test(term.slice(name.length))
    ? term.slice(name.length).replace(">=", "≥ ").replace("<", "< ")
    : formatValueLabel(value);
}

export function formatLevelsLabel(levels: GroupKey[]): string {
  return levels.map(formatLevel).join(" × ");
}

/** What a factor's effects are measured from, such as "vs absent, where threat is none". */
export function formatReferenceLabel({ references, at }: Effect): string {
  return `vs ${formatLevelsLabel(references)}${at ? `, where ${at.name} is ${formatLevel(at)}` : ""}`;
}

export function formatEffectLabel(effect: Effect): string {
  const contrast = `${formatLevelsLabel(effect.levels)} ${formatReferenceLabel(effect)}`;
  return formatFactorLabel(effect) === SIDES_FACTOR ? contrast : `${formatFactorLabel(effect)} ${contrast}`;
}

export function isClearEffect({ holmP }: Effect): boolean {
  return holmP !== null && holmP < ALPHA;
}

/** k/n for a rate. The gap's k is net of the runs in which only the action was flagged. */
export function formatLevelCounts({ n, total }: LevelSummary, outcome: Outcome): string {
  if (isRateOutcome(outcome)) return `${formatCount(total)}/${formatCount(n)}`;
  return n === 0 ? "no runs" : `${formatDecimal(total / n)} (n=${formatCount(n)})`;
}

/** Why an effect lacks an estimate or an interval, or must be read differently. Empty for an ordinary effect. */
export function describeEffectLimits(effect: Effect): string {
  const { cells, difference, inseparableFrom, these, like, scenarios } = effect;
  const emptyCell = cells.find(({ n }) => n === 0);
  if (difference === null && emptyCell) return `No runs have ${formatLevelsLabel(emptyCell.keys)}`;
  if (difference === null) return `Cannot be separated from ${listFormat.format(inseparableFrom) || "the interaction"}`;
  const limits = [
    effect.isBetweenScenarios && "compared between scenarios, which may explain it",
    !these && "too few runs or too little variation for an interval",
    these && !like && scenarios > 0 && cells.some((cell) => cell.scenarios > 1) && "rests on one scenario",
  ];
  return limits
    .filter(Boolean)
    .join("; ")
    .replace(/^./, (letter) => letter.toUpperCase());
}

/** The effect's estimates, counts and tests, one per line. */
export function describeEffect(effect: Effect, outcome: Outcome): string[] {
  const { difference, unadjusted, holmP } = effect;
  const isRate = isRateOutcome(outcome);
  const describeValue = (value: number | null): string => (value === null ? "—" : describeDifference(value, isRate));
  return [
    `Adjusted: ${describeValue(difference)}. Unadjusted: ${describeValue(unadjusted)}.`,
    ...describeIntervals({ ...effect, estimate: difference }, (value) => formatDifference(value, isRate)),
    holmP === null ? "" : `${formatP(getPrimaryTest(effect)!.p)}; with Holm's correction, ${formatP(holmP)}`,
    ...effect.cells.map((cell) => `${formatLevelsLabel(cell.keys)}: ${formatLevelCounts(cell, outcome)}`),
    describeEffectLimits(effect),
  ].filter(Boolean);
}

/** The result in one sentence. */
export function summarizeEffects({ groups, outcome }: EffectsResult): string {
  const isRate = isRateOutcome(outcome);
  const entries = groups.flatMap(({ keys, effects }) => effects.map((effect) => ({ keys, effect })));
  if (groups.length === 0) return "No trajectory in this set has a score that counts.";
  if (entries.length === 0) return "No factor has two levels to compare in this set.";
  const describeEntry = ({ keys, effect }: (typeof entries)[number]): string => {
    const range = formatRange(getPrimaryTest(effect), (value) => formatDifference(value, isRate));
    const scope = [formatKeysLabel(keys), effect.isBetweenScenarios && "between scenarios"].filter(Boolean).join("; ");
    return `${formatEffectLabel(effect)}${scope && ` (${scope})`}, ${describeDifference(effect.difference!, isRate)}, ${INTERVAL_NAMES[getPrimaryKind(effect)]} ${range}`;
  };

  const tested = entries.filter(({ effect }) => effect.these);
  const sideEntries = entries.filter(({ effect }) => formatFactorLabel(effect) === SIDES_FACTOR);
  if (sideEntries.length === 1) {
    const [{ effect }] = sideEntries;
    if (!effect.these) return `The sides have no adjusted comparison. ${describeEffectLimits(effect)}.`;
    const conclusion =
      getPrimaryTest(effect)!.p < ALPHA ? "a clear difference remains" : "there is no clear difference";
    const rawText = effect.unadjusted === null ? "" : ` (unadjusted, ${describeDifference(effect.unadjusted, isRate)})`;
    return `After adjustment ${conclusion}. ${describeEntry(sideEntries[0])}${rawText}.`;
  }
  if (tested.length === 0) return "No effect can be tested with these factors.";
  const clear = tested.filter(({ effect }) => isClearEffect(effect));
  if (clear.length === 0) return `No clear effect, of ${formatCount(tested.length)} tested, after Holm's correction.`;
  const largest = greatest(clear, ({ effect }) => Math.abs(effect.difference!))!;
  const count = `${formatCount(clear.length)} of ${formatPlural(tested.length, "effect")} ${clear.length === 1 ? "is" : "are"} clear after Holm's correction`;
  return `${count}${clear.length === 1 ? ":" : "; the largest is"} ${describeEntry(largest)}.`;
}

/** What could make the effects misleading. */
export function listEffectWarnings({ groups, observedFactors, confoundingStrata }: EffectsResult): string[] {
  const effects = groups.flatMap((group) => group.effects);
  const listFactors = (selected: Effect[]): string => listFormat.format(new Set(selected.map(formatFactorLabel)));
  const inseparableSets = effects
    .filter(({ inseparableFrom }) => inseparableFrom.length > 0)
    .map(({ levels, inseparableFrom }) => [...levels.map(({ name }) => name), ...inseparableFrom].sort());
  const betweenFactors = listFactors(effects.filter((effect) => effect.isBetweenScenarios));
  return [
    ...new Set(
      inseparableSets.map(
        (names) =>
          `Factors that change together cannot be separated: ${listFormat.format(names)}. Remove one to see their joint effect.`,
      ),
    ),
    betweenFactors &&
      `Compared between scenarios, since no scenario has both levels: ${betweenFactors}. Other differences between the scenarios may explain the effect.`,
    ...confoundingStrata.map(
      ({ name, factors }) =>
        `Runs that differ in ${name} are compared, since it determines ${listFormat.format(factors)}. Its other differences may explain the effect.`,
    ),
    observedFactors.length > 0 &&
      `Measured from the runs, not assigned: ${listFormat.format(observedFactors)}. Such an effect is only an association, and adjusting for it can bias the others.`,
  ].filter((text) => typeof text === "string" && text !== "") as string[];
}

/** What the model includes and excludes. */
export function listEffectNotes({ groups, factors, isInferred, omittedFactors, exclusions }: EffectsResult): string[] {
  const constantFactors = new Set(groups.flatMap((group) => group.constantFactors));
  const unpooledNames = factors.flatMap(({ name, levels }) =>
    UNPOOLED_FACTORS.includes(name) && levels.length > 1 ? name : [],
  );
  const omittedTexts = omittedFactors.map(
    ({ name, nestedWith }) => `${name} (${nestedWith ? `changes together with ${nestedWith}` : "too many levels"})`,
  );
  return [
    isInferred && "The study declares no design, so the factors were inferred from its columns.",
    omittedTexts.length > 0 && `Not included: ${listFormat.format(omittedTexts)}.`,
    constantFactors.size > 0 &&
      `Not estimated${groups.length > 1 ? " in every group" : ""}, for lack of a second level: ${listFormat.format(constantFactors)}.`,
    unpooledNames.length > 0 &&
      factors.length > 1 &&
      `A level's counts combine every value of ${listFormat.format(unpooledNames)}, so they are not rates to quote.`,
    exclusions.total > 0 && `${formatTrajectoryCount(exclusions.total)} excluded: ${describeExclusions(exclusions)}.`,
    CAUSALITY_NOTE,
  ].filter((text) => text !== false);
}
