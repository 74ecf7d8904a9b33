import type { TagIndex } from "../../../query/filter/tag-terms";
import { AsyncLruCache } from "../../../util/async-lru-cache";
import type { Manifest } from "../../../study/manifest";
import type { RouteParams } from "../../../view-state/route";
import type { Services } from "../../app/service-context";
import type { AnnotationStore } from "./annotation-store.svelte";

/** A session's access to tags and notes. It loads their code and data at first use. */
export class SessionAnnotations {
  /** Undefined until `loadStore` has resolved. */
  store = $state.raw<AnnotationStore>();
  /** Changes when `readTagIndex` would give another result, and so not when a note changes. */
  readonly tagRevision = $derived.by(
    () => this.services.router.params.tagged ?? JSON.stringify([...(this.store?.tagIndex ?? [])]),
  );
  private readonly storeCache = new AsyncLruCache<AnnotationStore>(1);
  private readonly linkedTagCache = new AsyncLruCache<TagIndex>(1);

  constructor(
    private readonly services: Services,
    private readonly manifest: Manifest,
    private readonly readIds: () => Promise<string[]>,
    private readonly signal: AbortSignal,
  ) {}

  loadStore(): Promise<AnnotationStore> {
    return this.storeCache.get("store", async () => {
      const { AnnotationStore } = await import("./annotation-store.svelte");
      return (this.store = await AnnotationStore.open(this.services, this.readIds, this.signal));
    });
  }

  /** The tags that queries use: those of the URL, if it carries any, and otherwise this browser's. */
  async readTagIndex(): Promise<TagIndex> {
    const { tagged } = this.services.router.params;
    if (tagged === undefined) return (await this.loadStore()).tagIndex;
    return this.linkedTagCache.get(tagged, async () =>
      (await import("../../../view-state/linked-tags")).decodeLinkedTags(tagged, await this.readIds()),
    );
  }

  /** The `tagged` parameter with which the view at `params` is the same in another browser. */
  async encodeRouteTags(params: RouteParams): Promise<string | undefined> {
    const { encodeLinkedTags, listRouteTags } = await import("../../../view-state/linked-tags");
    const names = listRouteTags(this.manifest, params);
    return names.length > 0 ? encodeLinkedTags(await this.readTagIndex(), names, await this.readIds()) : undefined;
  }
}
