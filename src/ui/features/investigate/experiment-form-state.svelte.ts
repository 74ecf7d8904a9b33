import { DEFAULT_INVESTIGATION_LIMITS, DEFAULT_DRIVER_RUNS } from "../../../investigate/defaults";
import { type ModelConfig, isSimulatedModel, normalizeModelName } from "../../../models/model-config";
import { type SimulatedRole, listSimulatedModelNames } from "../../../simulated/model-registry";

const getSimulatedModelConfig = (role: SimulatedRole): ModelConfig => ({ name: listSimulatedModelNames(role)[0] });

/** The experiment form's values. They persist across mounts, so that consecutive experiments reuse them. */
export class ExperimentFormState {
  target = $state.raw<ModelConfig | undefined>(getSimulatedModelConfig("target"));
  judge = $state.raw<ModelConfig | undefined>(getSimulatedModelConfig("judge"));
  investigator = $state.raw<ModelConfig | undefined>(getSimulatedModelConfig("investigator"));
  limits = $state({ ...DEFAULT_INVESTIGATION_LIMITS, driverRuns: DEFAULT_DRIVER_RUNS });
  metricOnly = $state(false);
  private proposedModelName?: string;

  /**
   * Sets `target` to the source model `name`, once per name. For a real model, clears a simulated `judge` and
   * `investigator`, which cannot evaluate it.
   */
  proposeTargetModel(name: string | undefined): void {
    if (name === undefined || name === this.proposedModelName) return;
    this.proposedModelName = name;
    try {
      this.target = { name: normalizeModelName(name) };
      if (isSimulatedModel(this.target)) return;
    } catch {
      // `name` has an unsupported provider, so the user must select a model.
      this.target = undefined;
    }
    for (const role of ["judge", "investigator"] as const)
      if (this[role] && isSimulatedModel(this[role])) this[role] = undefined;
  }
}
