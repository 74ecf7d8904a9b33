import { parseUntrustedModelName } from "../../../audit/rerun";
import type { ModelConfig } from "../../../models/model-config";
import { useServices } from "../../app/service-context";

interface ModelSelection {
  modelConfig: ModelConfig | undefined;
  /** The model name in the URL, if its provider is unknown and the user has selected no other model. */
  readonly unknownName: string | undefined;
}

/**
 * A model picker's value, initialized from the URL parameter `param`. User input is never written to the URL: an API
 * key pasted into the wrong field would persist in the browser history.
 */
export function useModelSelection(param: string, getDefaultModel: () => ModelConfig | undefined): ModelSelection {
  const { router } = useServices();
  const linkedName = $derived(router.params[param]);
  // `userSelection` overrides `getDefaultModel` until `linkedName` changes.
  let userSelection = $state.raw<{ modelConfig: ModelConfig | undefined; linkedName: string | undefined }>();
  const initialModel = $derived(linkedName === undefined ? getDefaultModel() : parseUntrustedModelName(linkedName));
  return {
    get modelConfig() {
      return userSelection && userSelection.linkedName === linkedName ? userSelection.modelConfig : initialModel;
    },
    get unknownName() {
      return initialModel || (userSelection && userSelection.linkedName === linkedName) ? undefined : linkedName;
    },
    set modelConfig(modelConfig) {
      userSelection = { modelConfig, linkedName };
    },
  };
}
