import type { AnnotationStore } from "../../services/annotations/annotation-store.svelte";
import { type AsyncResource, useAsyncResource } from "../../services/session/async-resource.svelte";
import { useSession } from "../../services/session/session";

interface AnnotationTools {
  store: AnnotationStore;
  AnnotationEditor: (typeof import("./AnnotationEditor.svelte"))["default"];
  TrajectoryAnnotations: (typeof import("./TrajectoryAnnotations.svelte"))["default"];
}

/** Call during component initialisation. The transcript view is in the entry bundle, and these must stay out of it. */
export function useAnnotationTools(): AsyncResource<AnnotationTools> {
  const { annotations } = useSession();
  return useAsyncResource(async () => {
    const [store, editor, panel] = await Promise.all([
      annotations.loadStore(),
      import("./AnnotationEditor.svelte"),
      import("./TrajectoryAnnotations.svelte"),
    ]);
    return { store, AnnotationEditor: editor.default, TrajectoryAnnotations: panel.default };
  });
}
