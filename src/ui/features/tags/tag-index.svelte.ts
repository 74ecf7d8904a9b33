import { untrack } from "svelte";
import type { TagIndex } from "../../../query/filter/tag-terms";
import { type AsyncResource, useAsyncResource } from "../../services/session/async-resource.svelte";
import { useSession } from "../../services/session/session";

/** Call during component initialisation. The tags that queries use. */
export function useTagIndex(): AsyncResource<TagIndex> {
  const { annotations } = useSession();
  return useAsyncResource(() => {
    void annotations.tagRevision;
    return untrack(() => annotations.readTagIndex());
  });
}
