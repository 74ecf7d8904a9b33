import type { ViewState } from "../../../view-state/view-state";

/** The parts of `view` that the score checks depend on. */
export function getHealthCheckInputs({ slice, measures, focus }: ViewState): unknown[] {
  return [
    slice.where,
    slice.allStatuses,
    slice.stratifyBy,
    focus?.metric.name,
    measures.map(({ threshold }) => threshold),
  ];
}
