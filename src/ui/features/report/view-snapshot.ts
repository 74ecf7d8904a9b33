// Recomputes a chart or a comparison by rendering its view off screen, so that no chart needs code of its own for it.
import { mount, unmount } from "svelte";
import type { Evidence, Snapshot } from "../../../analysis/report/report";
import { readViewState } from "../../../view-state/view-state";
import type { Services } from "../../app/service-context";
import { createViewSnapshot } from "../../components/report/add-to-report";
import { type ReportItem, isResultStale } from "../../components/report/report-item";
import type { Session } from "../../services/session/session";
import OffscreenHost from "./OffscreenHost.svelte";

const POLL_INTERVAL_MS = 100;
/** A view counts as complete after this many polls in a row with nothing loading. */
const IDLE_POLL_COUNT = 15;
const LOADING_SELECTOR = '[aria-busy="true"], .placeholder[role="status"]';

/** A set-up can change the threshold that a title states. */
function omitThresholds(title: string): string {
  return title.replace(/≥ -?[\d.]+/g, "≥");
}

/** `services.router` holds the block's route. Undefined if that view no longer shows the result. */
export async function readViewSnapshot(
  services: Services,
  session: Session,
  { source, snapshot }: Evidence,
): Promise<Snapshot | undefined> {
  const { route } = services.router;
  const registry = new Map<HTMLButtonElement, () => ReportItem>();
  const view = readViewState(session.manifest, route.params);
  const View = await services.loadView(route.view);
  const target = document.body.appendChild(document.createElement("div"));
  const component = mount(OffscreenHost, { target, props: { services, session, View, view, registry } });
  try {
    for (let idleCount = 0; idleCount < IDLE_POLL_COUNT;) {
      await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
      session.signal.throwIfAborted();
      for (const [button, getItem] of registry) {
        if (button.disabled || isResultStale(button)) continue;
        const item = getItem();
        if (item.kind !== source.kind) continue;
        if (item.kind === "comparison") return createViewSnapshot(item);
        if (item.kind === "chart" && omitThresholds(item.title) === omitThresholds(snapshot.title))
          return createViewSnapshot(item);
      }
      idleCount = target.querySelector(LOADING_SELECTOR) ? 0 : idleCount + 1;
    }
    return undefined;
  } finally {
    await unmount(component);
    target.remove();
  }
}
