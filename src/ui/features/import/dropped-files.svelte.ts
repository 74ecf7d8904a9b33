import { untrack } from "svelte";
import { useServices } from "../../app/service-context";

export type ReviewerFileKind = "labels" | "tags" | "report";

/** Holds dropped files until the view that imports them has loaded. */
export class DroppedFiles {
  pending = $state.raw<{ kind: ReviewerFileKind; files: File[] }>();
}

/** Call during component initialisation. Passes each drop of files of `kind` to `importFiles`, once. */
export function useDroppedFiles(kind: ReviewerFileKind, importFiles: (files: File[]) => unknown): void {
  const droppedFiles = useServices().getStore(DroppedFiles);
  $effect(() => {
    const { pending } = droppedFiles;
    if (pending?.kind !== kind) return;
    droppedFiles.pending = undefined;
    untrack(() => importFiles(pending.files));
  });
}
