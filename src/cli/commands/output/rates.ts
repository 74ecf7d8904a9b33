import type { GroupEstimate } from "../../../query/estimates";
import type { Qualified } from "../../../query/qualifications";
import { serializeQualifications } from "../../../study/qualification-schema";
import { serializeInterval } from "../../../stats/interval";
import { serializeGroup } from "./intervals";

/** The output is an array, so each item has the qualifications. */
export function serializeRates({ value: cells, qualifications }: Qualified<GroupEstimate[]>): object[] {
  return cells.map((cell) => ({
    group: serializeGroup([...cell.by, ...cell.stratum]),
    k: cell.k,
    n: cell.n,
    excluded: cell.exclusions.total,
    estimate: cell.estimate,
    these: serializeInterval(cell.these),
    like: serializeInterval(cell.like),
    threshold: cell.measure.threshold,
    scenarios: cell.scenarios,
    excluded_by: Object.fromEntries(cell.exclusions.reasons),
    ...(cell.k === null
      ? { se: cell.se }
      : { excluded_flagged: cell.excludedFlaggedCount, bounds: serializeInterval(cell.bounds) }),
    qualifications: serializeQualifications(qualifications),
  }));
}
