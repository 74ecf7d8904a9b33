import type { ReportContext } from "../../../analysis/report/recompute";
import type { Route } from "../../../view-state/route";
import { readLinkedDerivations } from "../../../view-state/linked-derivations";
import type { Services } from "../../app/service-context";
import { type Session, openSession } from "../../services/session/session";
import { TranscriptScanner } from "../health/transcript-scanner";

export function createReportContext({ getStore }: Services, session: Session): ReportContext {
  const { study, manifest, reader, queryManager, signal } = session;
  const scanTranscripts: ReportContext["scanTranscripts"] = () =>
    getStore(TranscriptScanner).scan(study, signal, () => {});
  return { manifest, reader, database: queryManager, scanTranscripts };
}

/** Runs `task` as if the page were at `route`. Derived columns and linked tags need a session of their own. */
export async function withRoute<T>(
  services: Services,
  session: Session,
  route: Route,
  task: (services: Services, session: Session) => Promise<T>,
): Promise<T> {
  const router = Object.create(services.router, { route: { value: route }, navigate: { value() {} } });
  const routeServices = { ...services, router };
  const sharesSession =
    session.study === session.baseStudy && readLinkedDerivations(route.params).length === 0 && !route.params.tagged;
  const routeSession = sharesSession ? session : await openSession(routeServices, session.studySummary, session.signal);
  try {
    if (routeSession.manifest.trajectories > 0) await routeSession.queryManager.start();
    if (routeSession.queryManager.error) throw routeSession.queryManager.error;
    return await task(routeServices, routeSession);
  } finally {
    if (!sharesSession) routeSession.queryManager.close();
  }
}
