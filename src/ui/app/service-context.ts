import { type Component, createContext } from "svelte";
import type { ViewState } from "../../view-state/view-state";
import type { ApiKeyStore } from "../services/api-keys.svelte";
import type { StudyLibrary } from "../services/storage/library.svelte";
import type { ForegroundJob } from "../services/workers/foreground-job.svelte";
import type { Router } from "./router.svelte";

export type ViewComponent = Component<{ view: ViewState }>;

export type StoreClass<Store> = new (services: Services) => Store;

/** The state that lives as long as the page. `createServices` constructs it. */
export interface Services {
  router: Router;
  library: StudyLibrary;
  foregroundJob: ForegroundJob;
  apiKeys: ApiKeyStore;
  loadView(name: string): ViewComponent | Promise<ViewComponent>;
  /**
   * Returns the app's one instance of `storeClass`, constructed at the first call. The caller imports the class, so
   * a lazily loaded feature's store stays out of the entry bundle.
   */
  getStore<Store>(storeClass: StoreClass<Store>): Store;
}

/** Call `useServices` only during component initialisation. The object that it returns can be used at any time. */
export const [useServices, provideServices] = createContext<Services>();
