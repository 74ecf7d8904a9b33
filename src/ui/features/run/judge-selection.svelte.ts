import { listSimulatedModelNames } from "../../../simulated/model-registry";
import { isSimulatedStudy } from "../../../study/columns";
import { useServices } from "../../app/service-context";
import { useSession } from "../../services/session/session";
import { BatchRegistry } from "../batch/batch-registry.svelte";
import { useModelSelection } from "./model-selection.svelte";

/** Defaults to the model of the open study's latest batch of one of `kinds`, so that consecutive steps share it. */
export function useJudgeSelection(
  kinds: string[],
  simulatedName = listSimulatedModelNames("judge")[0],
): ReturnType<typeof useModelSelection> {
  const { manifest, studySummary } = useSession();
  const batchRegistry = useServices().getStore(BatchRegistry);
  return useModelSelection("model", () => {
    const latestBatch = batchRegistry.list?.find(
      ({ stored }) => kinds.includes(stored.kind) && stored.source?.id === studySummary.id,
    );
    return latestBatch?.stored.models[0] ?? (isSimulatedStudy(manifest) ? { name: simulatedName } : undefined);
  });
}
