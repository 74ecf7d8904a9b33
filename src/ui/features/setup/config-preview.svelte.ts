import { proxy } from "comlink";
import type { StudyConfig } from "../../../study/config-schema";
import type * as tasks from "../../services/workers/import-tasks";
import { type AsyncResource, useAsyncResource } from "../../services/session/async-resource.svelte";
import { useSession } from "../../services/session/session";
import { usePreviewWorker } from "../import/preview-worker.svelte";

/** Call during component initialisation. Runs `task` in a worker, since a config may contain any regex. */
export function useConfigPreview<Task extends "computeConfigPreview" | "computeTablePreviews" = "computeConfigPreview">(
  getConfig: () => StudyConfig,
  task = "computeConfigPreview" as Task,
): AsyncResource<ReturnType<(typeof tasks)[Task]>> {
  const { study } = useSession();
  const runTask = usePreviewWorker(
    (api) => api.initializePreview(proxy({ ...study.source })),
    "A pattern takes too long to match",
  );
  return useAsyncResource(() => {
    const config = getConfig();
    return runTask((api) => api[task](config) as Promise<ReturnType<(typeof tasks)[Task]>>);
  });
}
