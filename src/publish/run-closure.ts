import { group } from "d3-array";
import type { PublicationRun, ScenarioSeed } from "./read-runs";

/** Why a scenario that no filter matched is withheld. */
export interface WithheldAddition {
  label: string;
  relation: "identical_seed" | "similar_seed" | "quotes_seed";
  sourceLabel: string;
}

/** A set of runs that is closed under a shared scenario name, trajectory id or identical seed. */
export class RunClosure {
  readonly runs = new Set<PublicationRun>();
  readonly seeds = new Set<ScenarioSeed>();
  readonly additions: WithheldAddition[] = [];
  readonly runsBySeed: Map<ScenarioSeed | undefined, PublicationRun[]>;
  /** A key is removed once its runs have been added. */
  private readonly runsByKey = new Map<string, PublicationRun[]>();

  constructor(allRuns: PublicationRun[]) {
    this.runsBySeed = group(allRuns, ({ seed }) => seed);
    for (const run of allRuns) {
      for (const key of listKeys(run)) (this.runsByKey.get(key) ?? this.runsByKey.set(key, []).get(key)!).push(run);
    }
  }

  add(runs: PublicationRun[]): void {
    const pending = this.addScenarios(runs);
    // The iterator also visits the runs that the loop appends.
    for (const { seed, label } of pending) {
      if (!seed || this.seeds.has(seed)) continue;
      this.seeds.add(seed);
      seed.label = label;
      const copies = this.runsBySeed.get(seed)!;
      this.recordAdditions(copies, "identical_seed", seed);
      for (const run of this.addScenarios(copies)) pending.push(run);
    }
  }

  addRelated(runs: PublicationRun[], relation: WithheldAddition["relation"], source: ScenarioSeed): void {
    this.recordAdditions(runs, relation, source);
    this.add(runs);
  }

  private recordAdditions(runs: PublicationRun[], relation: WithheldAddition["relation"], source: ScenarioSeed): void {
    const labels = new Set(runs.filter((run) => !this.runs.has(run)).map(({ label }) => label));
    for (const label of labels) this.additions.push({ label, relation, sourceLabel: source.label });
  }

  /** Returns the runs that were not in the set. */
  private addScenarios(runs: PublicationRun[]): PublicationRun[] {
    const added = new Set(runs.filter((run) => !this.runs.has(run)));
    for (const run of added) {
      this.runs.add(run);
      for (const key of listKeys(run)) {
        for (const other of this.runsByKey.get(key) ?? []) if (!this.runs.has(other)) added.add(other);
        this.runsByKey.delete(key);
      }
    }
    return [...added];
  }
}

function listKeys({ id, scenarioNames }: PublicationRun): string[] {
  return [`id:${id}`, ...scenarioNames.map((name) => `scenario:${name}`)];
}
