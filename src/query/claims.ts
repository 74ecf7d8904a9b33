import { range } from "d3-array";
import type { Claim } from "../study/config-schema";
import { parseFilter } from "./filter/parse";
import { getConjuncts } from "./filter/syntax";

/** Whether `value` rounds to `reported`, as 2.94 does to "2.9". A tie matches in both directions. */
export function matchesRounded(value: number, reported: string): boolean {
  const decimals = reported.split(".")[1]?.length ?? 0;
  return Math.abs(value - parseFloat(reported)) <= 0.5 * 10 ** -decimals + 1e-9;
}

/** The counts behind a reported rate: given, or derived where exactly one count rounds to the percentage. */
export function getClaimCounts({ reported, of }: Claim): { k: number; n: number; derived: boolean } | undefined {
  if (reported?.includes("/")) {
    const [k, n] = reported.split("/").map(Number);
    return k <= n && n > 0 ? { k, n, derived: false } : undefined;
  }
  if (!reported || !of) return undefined;
  const nearest = Math.round((parseFloat(reported) / 100) * of);
  const matchingCounts = range(nearest - 1, nearest + 2).filter(
    (k) => k >= 0 && k <= of && matchesRounded((k / of) * 100, reported.slice(0, -1)),
  );
  return matchingCounts.length === 1 ? { k: matchingCounts[0], n: of, derived: true } : undefined;
}

/** The factor values that a claim's filter names. */
export function getClaimFactorValues({ where = "" }: Claim): Map<string, string> {
  const parts = getConjuncts(parseFilter(where)).filter((part) => part.type === "values");
  return new Map(parts.map(({ name, values }) => [name.text, values.map(({ text }) => text).join(", ")]));
}
