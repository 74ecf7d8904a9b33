<script lang="ts">
  import { untrack } from "svelte";
  import type { ViewState } from "../../../view-state/view-state";
  import { type Services, type ViewComponent, provideServices } from "../../app/service-context";
  import { type ReportItem, provideItemRegistry } from "../../components/report/report-item";
  import { type Session, provideSession } from "../../services/session/session";

  interface Props {
    services: Services;
    session: Session;
    View: ViewComponent;
    view: ViewState;
    registry: Map<HTMLButtonElement, () => ReportItem>;
  }
  const props: Props = $props();
  const { services, session, View, view, registry } = untrack(() => ({ ...props }));
  provideServices(services);
  provideSession(session);
  provideItemRegistry(registry);
</script>

<div inert aria-hidden="true"><svelte:boundary onerror={() => {}}><View {view} /></svelte:boundary></div>

<style>
  div {
    position: fixed;
    top: 0;
    left: 0;
    width: 1000px;
    height: 0;
    overflow: hidden;
    visibility: hidden;
  }
</style>
