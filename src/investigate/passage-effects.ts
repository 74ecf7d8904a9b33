// The best estimate of each passage's effect. Screening overstates the candidates, so fresh runs replace it.
import { least } from "d3-array";
import { formatRange, formatPercentagePoints } from "../query/format-estimates";
import type { CandidateResult, DriverReport } from "./report";

export interface PassageEffect {
  /** How much higher the rate is with the passage than without it. For a pair, their joint effect. */
  effect: number;
  /** The candidate that holds the passage, if it is one. */
  candidate?: CandidateResult;
}

export function listPassageEffects({ passages, candidates }: DriverReport): PassageEffect[] {
  return passages.map((passage, index) => {
    // A passage can be tested both alone and in a pair. A confirmed test takes precedence, then the one alone.
    const candidate = least(
      candidates.filter(({ passages: members }) => members.includes(index)),
      ({ status, passages: members }) => (status === "confirmed" ? 0 : 2) + members.length,
    );
    return { effect: candidate?.fresh?.effect ?? passage.effect, candidate };
  });
}

/** For example "+4.4, not confirmed on fresh runs (−9.1 to +18.0)" or "+2.0 in screening, not tested". */
export function formatPassageEffect({ effect, candidate }: PassageEffect): string {
  if (!candidate?.fresh) {
    const status = !candidate ? "not tested" : candidate.status === "pending" ? "awaiting fresh runs" : "not confirmed";
    return `${formatPercentagePoints(effect)} in screening, ${status}`;
  }
  const { status, fresh, passages } = candidate;
  const verdict = status === "confirmed" ? "confirmed" : "not confirmed";
  const pairing = passages.length > 1 ? " as one of a pair" : "";
  return `${formatPercentagePoints(fresh.effect)}, ${verdict}${pairing} on fresh runs (${formatRange(fresh, formatPercentagePoints)})`;
}
