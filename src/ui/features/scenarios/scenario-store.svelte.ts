import { BUILT_IN_SCENARIOS } from "../../../audit/built-in";
import type { Scenario } from "../../../audit/scenario";
import { readScenarios, writeScenarios } from "../../services/storage/scenario-storage";

/** The built-in scenarios, and the user's custom ones in this browser. */
export class ScenarioStore {
  customScenarios: Scenario[] = $state.raw([]);
  readErrors: unknown[] = $state.raw([]);
  private readonly channel = new BroadcastChannel("gramscope-scenarios");
  /** Resolves when the first load completes. */
  readonly loaded = this.load();

  constructor() {
    this.channel.onmessage = () => this.load();
  }

  listAllScenarios(): Scenario[] {
    return [...BUILT_IN_SCENARIOS, ...this.customScenarios];
  }

  /** Adds `scenarios` and deletes `replaced` atomically. Rejects as `writeScenarios` does. */
  async save(scenarios: Scenario[], replaced?: Scenario): Promise<void> {
    try {
      await writeScenarios(scenarios, replaced);
      this.channel.postMessage("changed");
    } finally {
      await this.load();
    }
  }

  remove(scenario: Scenario): Promise<void> {
    return this.save([], scenario);
  }

  private async load(): Promise<void> {
    const { scenarios, errors } = await readScenarios();
    [this.customScenarios, this.readErrors] = [scenarios, errors];
  }
}
