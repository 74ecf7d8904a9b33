import type { TokenService } from "../../../sources/endpoints";
import type { RouteParams } from "../../../view-state/route";
import type { Services } from "../../app/service-context";

/** What the user entered to open sources. It is held only in memory, so a link can neither read nor forge it. */
export class SourceRequests {
  tokens = $state<Record<TokenService, string>>({ github: "", hub: "" });
  private pending?: { routeSource: string; params: RouteParams };

  constructor(private readonly services: Services) {}

  /**
   * Opens a source that the user chose, which needs no confirmation. `routeSource` replaces `params.source` in the
   * address bar, where a credential must not appear.
   */
  open(params: RouteParams, routeSource = params.source): void {
    this.pending = { routeSource, params };
    this.services.router.navigate({ view: "overview", params: { ...params, source: routeSource } });
  }

  /** The parameters that `open` was just called with, if it navigated to `routeParams`. */
  takeConfirmedParams(routeParams: RouteParams): RouteParams | undefined {
    const { pending } = this;
    this.pending = undefined;
    return pending?.routeSource === routeParams.source ? pending.params : undefined;
  }
}
