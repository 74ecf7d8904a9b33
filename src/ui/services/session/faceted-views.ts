/** Views that show the facet sidebar by default, and whose queries `usePrefetch` runs. */
export const FACETED_VIEWS = ["overview", "gap", "trajectories"];
