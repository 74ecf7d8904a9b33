import { useServices } from "../../app/service-context";
import { type AsyncResource, useAsyncResource } from "./async-resource.svelte";

/** Counts the file reads that the view is waiting for. The engine's download starts after them. */
export class FileReadCounter {
  pendingCount = $state(0);
  // An effect's teardown reads the previous value of reactive state, so the count is kept outside it.
  private count = 0;

  add(delta: number): void {
    this.pendingCount = this.count += delta;
  }
}

/** `useAsyncResource` for a `load` that reads the study's files directly. */
export function useFileResource<T>(load: (signal: AbortSignal) => T | Promise<T>): AsyncResource<T> {
  const fileReads = useServices().getStore(FileReadCounter);
  const result = useAsyncResource(load);
  $effect(() => {
    if (!result.loading) return;
    fileReads.add(1);
    return () => fileReads.add(-1);
  });
  return result;
}
