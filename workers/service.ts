// The service worker, which caches the app for offline use. The page itself verifies and stores studies in IndexedDB.
import { type PrecacheEntry, addPlugins, precacheAndRoute } from "workbox-precaching";
import { registerRoute } from "workbox-routing";
import { NetworkFirst } from "workbox-strategies";
import { PAGE_CACHE_NAME } from "../src/publish/site-files";

declare const APP_FILES: PrecacheEntry[];
/** Scripts that the page only reads, to make a worker or a single file of them. */
declare const READ_SCRIPTS: string[];
declare const self: EventTarget & { skipWaiting(): Promise<void>; clients: { claim(): Promise<void> } };

precacheAndRoute(APP_FILES);

// Chromium compiles in full each script that is stored during an install. For these that is time and memory wasted.
addPlugins([
  {
    fetchDidSucceed: async ({ request, response }) =>
      READ_SCRIPTS.some((path) => request.url.endsWith(path)) &&
      response.headers.get("content-type")?.includes("script")
        ? new Response(await response.blob(), { status: response.status, headers: { "Content-Type": "text/plain" } })
        : response,
  },
]);

// The page lists the site's studies, so it comes from the network whenever there is one.
const rootPath = new URL("./", location.href).pathname;
registerRoute(
  ({ request, url }) => request.mode === "navigate" && [rootPath, `${rootPath}index.html`].includes(url.pathname),
  new NetworkFirst({
    cacheName: PAGE_CACHE_NAME,
    networkTimeoutSeconds: 4,
    plugins: [{ cacheKeyWillBeUsed: async () => rootPath }],
  }),
);

// A new page needs the new files immediately, so the worker activates without waiting for other tabs to close.
self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", () => self.clients.claim());

// A search fetches a thousand files. Where static routing is supported, those requests bypass this worker.
self.addEventListener("install", (event: Event & { addRoutes?(route: object): unknown }) =>
  event.addRoutes?.({ condition: { urlPattern: "studies/*" }, source: "network" }),
);
