import { range, sum } from "d3-array";
import { combinationln } from "jstat";

/** The probability of `h` successes in `drawCount` draws without replacement from `total` items. */
export function computeHypergeometricPmf(h: number, total: number, successCount: number, drawCount: number): number {
  if (h < 0 || h > successCount || h > drawCount || drawCount - h > total - successCount) return 0;
  return Math.exp(
    combinationln(successCount, h) +
      combinationln(total - successCount, drawCount - h) -
      combinationln(total, drawCount),
  );
}

/** Fisher's exact two-sided p for xa/na against xb/nb: the sum over tables no more probable than the observed one. */
export function computeFisherP(xa: number, na: number, xb: number, nb: number): number {
  const events = xa + xb;
  const probabilities = range(Math.min(events, na) + 1).map((h) => computeHypergeometricPmf(h, na + nb, events, na));
  const limit = probabilities[xa] * (1 + 1e-7);
  return Math.min(1, sum(probabilities.filter((probability) => probability <= limit)));
}
