import { sort } from "d3-array";
import type { Comparison } from "../../../analysis/comparison/comparison";
import { type ScoreAggregate, getAggregateEstimate } from "../../../analysis/health/score-aggregates";

export interface ScenarioPair {
  name: string | null;
  aggregates: (ScoreAggregate | undefined)[];
  values: (number | null)[];
  /** A minus B. Null unless both sides contain the scenario. */
  difference: number | null;
}

/** Lists the scenarios of either side by descending `difference`, with null differences last. */
export function listScenarioPairs({ sides }: Comparison): ScenarioPair[] {
  const pairs = [...new Set(sides.flatMap(({ aggregates }) => [...aggregates.keys()]))].map((name) => {
    const aggregates = sides.map((side) => side.aggregates.get(name));
    const [a, b] = aggregates.map((aggregate, i) =>
      aggregate ? getAggregateEstimate(aggregate, sides[i].measure) : null,
    );
    return { name, aggregates, values: [a, b], difference: a === null || b === null ? null : a - b };
  });
  return sort(
    pairs,
    ({ difference }) => (difference === null ? Infinity : -difference),
    ({ name }) => name,
  );
}
