import type { Derivation } from "../../../study/derived-columns";
import { addDerivations, getDerivationParamName } from "../../../view-state/linked-derivations";
import type { Services } from "../../app/service-context";
import { updateSavedDerivations } from "../../services/session/saved-derivations";
import type { Session } from "../../services/session/session";
import { applyConfigToSession } from "../import/study-actions";

/** Adds a filter to a stored study's set-up, or else to the URL and this browser's storage, and opens its chart. */
export async function saveDerivation(services: Services, session: Session, derivation: Derivation): Promise<void> {
  const { router } = services;
  const chartParams = { [derivation.section === "metrics" ? "metric" : "by"]: derivation.name };
  if (!session.isLocal) {
    // Where storage is denied, the URL still has the definition.
    await updateSavedDerivations(session, [derivation], [derivation.name]).catch(() => {});
    const definitionParams = { [getDerivationParamName(derivation)]: derivation.when };
    router.navigate(router.buildRoute({ ...definitionParams, ...chartParams, q: "", h: "" }, "overview"));
  } else if (await applyConfigToSession(services, session, addDerivations(session.manifest, [derivation])))
    router.set(chartParams, true);
}

/** Opens the study without the column. Opening it restores the other saved ones. */
export async function removeDerivation({ library, router }: Services, session: Session, name: string): Promise<void> {
  await updateSavedDerivations(session, [], [name]);
  router.navigate({ view: "overview", params: library.getRouteParams(session.studySummary) });
}
