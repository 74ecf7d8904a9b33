// The wording of a robustness assessment, for both the page and the command line.
import { INTERVAL_NAMES, formatP, formatRange, formatValue } from "../../query/format-estimates";
import { formatCount, formatPlural } from "../../util/format";
import { formatDifference } from "../comparison/contrast";
import type { Robustness, Specification } from "./robustness";

const MAX_CHOICES_NAMED = 3;

/** Which choices change the conclusion, in one sentence. */
export function summarizeRobustness({ specifications: [baseline, ...alternatives] }: Robustness): string {
  if (baseline.conclusion === null) return "The result has no test, so there is no conclusion to change.";
  const testedCount = alternatives.filter(({ conclusion }) => conclusion !== null).length;
  if (testedCount === 0) return `The conclusion (${baseline.conclusion}) has no alternative choice to be tested under.`;
  const untestedCount = alternatives.length - testedCount;
  const countText = `${formatPlural(testedCount, "alternative choice")}${untestedCount > 0 ? ` (${formatCount(untestedCount)} more cannot be tested)` : ""}`;
  const changed = alternatives.filter(({ changesConclusion }) => changesConclusion);
  if (changed.length === 0)
    return `The conclusion (${baseline.conclusion}) holds under ${testedCount > 1 ? "all " : "the "}${countText}.`;
  const clauses = [...Map.groupBy(changed, ({ conclusion }) => conclusion)].map(([conclusion, specifications]) => {
    const labels = [...Map.groupBy(specifications, ({ kind }) => kind)].flatMap(([kind, ofKind]) =>
      kind === "scenario" && ofKind.length > MAX_CHOICES_NAMED
        ? `without any one of ${formatCount(ofKind.length)} scenarios`
        : ofKind.map(({ label }) => label),
    );
    return `to “${conclusion}” (${labels.join("; ")})`;
  });
  return `The conclusion (${baseline.conclusion}) changes under ${formatCount(changed.length)} of ${countText}: ${new Intl.ListFormat("en").format(clauses)}.`;
}

/** A difference is in points, and a single rate in percent. */
function formatSpecificationValue({ sides, threshold }: Specification, value: number | null): string {
  const isRate = threshold !== null;
  return sides.length > 1 && value !== null ? formatDifference(value, isRate) : formatValue(value, isRate);
}

export function listSpecificationHeaders({
  specifications: [{ sides, threshold }],
  intervalKind,
}: Robustness): string[] {
  const valueHeader =
    sides.length > 1 ? `A − B${threshold === null ? "" : ", points"}` : threshold === null ? "Mean" : "Rate";
  return ["Choice", valueHeader, INTERVAL_NAMES[intervalKind], threshold === null ? "Runs" : "k/n", "Conclusion"];
}

/** The cells under `listSpecificationHeaders`. */
export function formatSpecificationCells(specification: Specification, { intervalKind }: Robustness): string[] {
  const { label, estimate, these, p, sides, conclusion } = specification;
  const format = (value: number | null): string => formatSpecificationValue(specification, value);
  const interval = specification[intervalKind];
  return [
    label,
    format(estimate),
    `${formatRange(interval ?? these, format)}${!interval && these ? " (fixed scenarios)" : ""}`,
    sides.map(({ k, n }) => (k === null ? formatCount(n) : `${formatCount(k)}/${formatCount(n)}`)).join(" vs "),
    `${conclusion ?? "not tested"}${p === null ? "" : `, ${formatP(p)}`}`,
  ];
}
