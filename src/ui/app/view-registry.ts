import type { Component } from "svelte";
import type { ViewState } from "../../view-state/view-state";
import OverviewView from "../features/overview/OverviewView.svelte";
import TrajectoryView from "../features/trajectory/TrajectoryView.svelte";

export type ViewComponent = Component<{ view: ViewState }>;

/** Shared links open these views, so they are in the entry bundle and need no further request. The list loads beside its table. */
const EAGER_VIEWS = new Map<string, ViewComponent>([
  ["overview", OverviewView],
  ["trajectory", TrajectoryView],
]);
const LAZY_VIEWS = import.meta.glob<ViewComponent>(
  ["../features/*/*View.svelte", "!../features/{overview,trajectory}/*"],
  {
    import: "default",
  },
);

export const VIEW_TITLES = new Map([
  ["overview", "Overview"],
  ["gap", "Gap"],
  ["effects", "Effects"],
  ["behaviours", "Behaviours"],
  ["trajectories", "Trajectories"],
  ["compare", "Compare"],
  ["claims", "Claims"],
  ["health", "Health"],
  ["review", "Review"],
  ["report", "Report"],
  ["sql", "SQL"],
  ["run", "Run"],
  ["investigate", "Investigate"],
  ["scenarios", "Scenarios"],
  ["setup", "Set-up"],
  ["studies", "Studies"],
  ["trajectory", "Transcript"],
]);

/** By the reviewer's job, with the study's settings apart. */
export const VIEW_GROUPS = [
  { title: "Library", views: ["studies"] },
  { title: "Explore", views: ["overview", "gap", "effects", "behaviours", "trajectories"] },
  { title: "Verify", views: ["compare", "claims", "health", "review", "sql"] },
  { title: "Experiment", views: ["run", "investigate", "scenarios"] },
  { title: "Report", views: ["report"] },
  { title: "Study", views: ["setup"] },
];

/** Views that need no open study. */
export const STANDALONE_VIEWS = ["studies", "run", "investigate", "scenarios"];
/** Views for a study that has reported figures but no trajectories. */
export const EMPTY_STUDY_VIEWS = ["overview", "claims", "report", "setup", ...STANDALONE_VIEWS];

export function loadView(name: string): ViewComponent | Promise<ViewComponent> {
  const load = Object.entries(LAZY_VIEWS).find(([path]) => path.startsWith(`../features/${name}/`))?.[1];
  const view = EAGER_VIEWS.get(name) ?? load?.();
  if (!view) throw new Error(`There is no view called "${name}". Choose one of the tabs above`);
  return view;
}
