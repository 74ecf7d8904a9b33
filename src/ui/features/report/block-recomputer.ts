import PQueue from "p-queue";
import { resolveBlockLink } from "../../../analysis/report/block-link";
import { recomputeSnapshot } from "../../../analysis/report/recompute";
import type { Evidence, Recomputation, Snapshot } from "../../../analysis/report/report";
import { getErrorMessage } from "../../../util/errors";
import type { Services } from "../../app/service-context";
import type { Session } from "../../services/session/session";
import { getStudyReference } from "../../services/storage/report-store.svelte";
import { createReportContext, withRoute } from "./report-context";
import { readViewSnapshot } from "./view-snapshot";

/** Computes blocks' current values one at a time, and caches them for each session. Get it with `getStore`. */
export class BlockRecomputer {
  private readonly queue = new PQueue({ concurrency: 1 });
  private readonly results = new WeakMap<Evidence, { session: Session; result: Promise<Recomputation> }>();
  private readonly settledResults = new WeakMap<Evidence, Recomputation>();

  constructor(private readonly services: Services) {}

  /** Undefined for a block that was added in this browser, on the open version. */
  getCurrent(
    session: Session,
    evidence: Evidence,
    isImported: boolean,
  ): Promise<Recomputation> | Recomputation | undefined {
    const study = getStudyReference(session);
    if (evidence.current?.study.hash === study.hash) return evidence.current;
    if (evidence.study.hash === study.hash && !isImported) return undefined;
    if (this.results.get(evidence)?.session !== session) {
      const result = this.queue
        .add(() => this.computeSnapshot(session, evidence))
        .then(
          (snapshot) => ({ study, snapshot }),
          (error) => {
            // The next call tries again.
            this.results.delete(evidence);
            return { study, error: getErrorMessage(error) };
          },
        )
        .then((recomputation) => {
          this.settledResults.set(evidence, recomputation);
          return recomputation;
        });
      this.results.set(evidence, { session, result });
    }
    return this.results.get(evidence)!.result;
  }

  /** What `getCurrent` last resolved to on the open version, for a caller that cannot wait. */
  getSettledCurrent(session: Session, evidence: Evidence): Recomputation | undefined {
    const { hash } = getStudyReference(session);
    return [evidence.current, this.settledResults.get(evidence)].find((current) => current?.study.hash === hash);
  }

  private async computeSnapshot(session: Session, evidence: Evidence): Promise<Snapshot> {
    session.signal.throwIfAborted();
    if (!evidence.link) throw new Error("The block has no link to this study.");
    const route = resolveBlockLink(evidence.link, session.baseStudy.manifest);
    const snapshot = await withRoute(this.services, session, route, (services, routeSession) =>
      evidence.source.kind === "chart" || evidence.source.kind === "comparison"
        ? readViewSnapshot(services, routeSession, evidence)
        : recomputeSnapshot(createReportContext(services, routeSession), evidence, route),
    );
    if (!snapshot) throw new Error("Its link no longer shows this result.");
    return snapshot;
  }
}
