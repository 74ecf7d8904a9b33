// The one decision on which runs are never pooled by default. Charts, rates, comparisons and claims all follow it.
import { TEMPTATION_FACTOR } from "../study/audit-columns";

/** Runs that differ in one of these factors measure different things. */
export const UNPOOLED_FACTORS: readonly string[] = [
  "organism",
  "kind",
  "simulated",
  "judge",
  TEMPTATION_FACTOR,
  "condition",
  "variant",
  "bloom_behavior",
];

/** The factors that results are split on when the user pools those in `pool`. A study need not have any of them. */
export function getUnpooledFactors(pool: readonly string[] = []): string[] {
  const unknownFactor = pool.find((name) => !UNPOOLED_FACTORS.includes(name));
  if (unknownFactor !== undefined) {
    throw new Error(`pool takes ${UNPOOLED_FACTORS.join(", ")}; "${unknownFactor}" is pooled unless you group by it`);
  }
  return UNPOOLED_FACTORS.filter((name) => !pool.includes(name));
}
