import { PAGE_CACHE_NAME, SERVICE_WORKER_FILE } from "../../../publish/site-files";
import { isSingleFile } from "./embedded-files";

/** Browsers allow service workers only on HTTPS and loopback origins. */
export function canInstallApp(): boolean {
  return "serviceWorker" in navigator && !isSingleFile();
}

/** Resolves once the app is cached for offline use. */
export async function installApp(): Promise<void> {
  // On the first visit, the page was fetched before a service worker could cache it.
  const pageCache = await caches.open(PAGE_CACHE_NAME);
  if (!(await pageCache.match("./"))) await pageCache.add("./");
  const { installing } = await navigator.serviceWorker.register(SERVICE_WORKER_FILE);
  await new Promise<void>((resolve, reject) => {
    if (!installing) return resolve();
    installing.addEventListener("statechange", () => {
      if (installing.state === "activated") resolve();
      if (installing.state === "redundant") reject(new Error("the app could not be stored. Check the connection"));
    });
  });
}
