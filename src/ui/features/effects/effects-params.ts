import type { EffectsRequest } from "../../../analysis/effects/effects";
import { createGapOutcome } from "../../../analysis/effects/outcome";
import type { RouteParams } from "../../../view-state/route";
import type { ViewState } from "../../../view-state/view-state";

/** The URL parameters of this view, besides those of `view`. Shared links depend on these names. */
type EffectsParameters = Readonly<
  Partial<Record<"outcome" | "factors" | "reference" | "interaction" | "by" | "a" | "b", string>>
>;

/** `view.measures` must not be empty. Throws if the gap is requested and the study has none. */
export function readEffectsRequest(view: ViewState, routeParams: RouteParams): EffectsRequest {
  const { outcome, factors, reference, interaction, by, a, b }: EffectsParameters = routeParams;
  const measure = view.focus ?? view.measures[0];
  return {
    slice: view.slice,
    measures: view.measures,
    outcome:
      outcome === "gap"
        ? createGapOutcome(view.x, view.y)
        : { measure: view.mean ? { ...measure, threshold: null } : measure },
    factors: factors?.split(","),
    references: reference ? [reference] : undefined,
    // A single name is an interaction whose second factor has not been selected yet.
    interaction: interaction?.includes(",") ? interaction.split(",") : undefined,
    // Other views group by model by default. Here that would remove the model's own effect.
    by: by && view.by,
    sides: a && b ? { a, b } : undefined,
  };
}
