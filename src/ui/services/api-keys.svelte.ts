import { SvelteMap } from "svelte/reactivity";
import { validateEffort } from "../../models/capabilities";
import { type ModelConfig, isSimulatedModel } from "../../models/model-config";
import { type Credentials, getCredentialScope } from "../../models/credentials";
import { resolveEndpoint } from "../../models/endpoint";
import { getErrorMessage } from "../../util/errors";

/** API keys by `getCredentialScope`. They are held only in memory, so a reload discards them. */
export class ApiKeyStore extends SvelteMap<string, string> {
  /** The keys of only `modelConfigs`, as plain data that can be posted to a worker. */
  getCredentials(modelConfigs: ModelConfig[]): Credentials {
    const scopesWithKey = modelConfigs.map(getCredentialScope).filter((scope) => this.get(scope));
    return Object.fromEntries(scopesWithKey.map((scope) => [scope, { key: this.get(scope)! }]));
  }

  /** Why one of `modelConfigs` cannot be called, as a sentence. An undefined entry is an incomplete model picker. */
  findModelConfigError(modelConfigs: (ModelConfig | undefined)[]): string | undefined {
    for (const modelConfig of modelConfigs) {
      if (!modelConfig) return "Finish choosing each model.";
      try {
        validateEffort(modelConfig);
        if (!isSimulatedModel(modelConfig)) resolveEndpoint(modelConfig, this.getCredentials([modelConfig]));
      } catch (error) {
        return getErrorMessage(error);
      }
    }
    return undefined;
  }
}
