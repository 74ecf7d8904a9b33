import { untrack } from "svelte";
import { type AsyncResource, useAsyncResource } from "../../services/session/async-resource.svelte";
import { type Services, useServices } from "../../app/service-context";
import { type Session, openSession, useSession } from "../../services/session/session";

/** Call during component initialisation. Side B's session: the current one, or a new one for the `with` parameter. */
export function useOtherStudy(): AsyncResource<Session> {
  const services = useServices();
  const { router, library } = services;
  const currentSession = useSession();
  const id = $derived(router.params.with ?? currentSession.studySummary.id);
  const hash = $derived(library.find({ study: id })?.hash);
  const isLibraryLoaded = $derived(library.storedStudies !== undefined);
  return useAsyncResource((signal) => {
    if (id === currentSession.studySummary.id) return currentSession;
    if (hash) return openOtherSession(services, id, signal);
    // Stay pending until the stored studies have loaded, since `id` may be among them.
    if (!isLibraryLoaded) return new Promise<never>(() => {});
    throw new Error(`The study "${id}" is not on this site or in this browser. Open it first, or choose another`);
  });
}

async function openOtherSession(services: Services, id: string, signal: AbortSignal): Promise<Session> {
  const session = await openSession(
    services,
    untrack(() => services.library.find({ study: id })!),
    signal,
  );
  signal.throwIfAborted();
  signal.addEventListener("abort", () => session.queryManager.close());
  void session.startEngine();
  return session;
}
