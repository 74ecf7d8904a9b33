import { ApiKeyStore } from "../services/api-keys.svelte";
import { StudyLibrary } from "../services/storage/library.svelte";
import { ForegroundJob } from "../services/workers/foreground-job.svelte";
import { Router } from "./router.svelte";
import type { Services, StoreClass } from "./service-context";
import { loadView } from "./view-registry";

export function createServices(): Services {
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- an entry never changes once it is set
  const stores = new Map<StoreClass<unknown>, unknown>();
  const services: Services = {
    router: new Router(),
    library: new StudyLibrary(),
    foregroundJob: new ForegroundJob(),
    apiKeys: new ApiKeyStore(),
    loadView,
    getStore<Store>(storeClass: StoreClass<Store>): Store {
      // Without its own effect root, a store's deriveds and effects would be destroyed with the calling component.
      if (!stores.has(storeClass)) $effect.root(() => void stores.set(storeClass, new storeClass(services)));
      return stores.get(storeClass) as Store;
    },
  };
  return services;
}
