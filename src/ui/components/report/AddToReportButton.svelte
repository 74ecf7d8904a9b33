<script lang="ts">
  import { formatRoute } from "../../../view-state/route";
  import { useServices } from "../../app/service-context";
  import { useSession } from "../../services/session/session";
  import Dialog from "../controls/Dialog.svelte";
  import ErrorNotice from "../controls/ErrorNotice.svelte";
  import { type ReportItem, hasItemRegistry, useItemRegistry } from "./report-item";

  interface Props {
    getItem: () => ReportItem;
    variant?: "quiet" | "button" | "link";
    disabled?: boolean;
  }
  let { getItem, variant = "quiet", disabled = false }: Props = $props();
  const services = useServices();
  const { router } = services;
  const session = useSession();
  const registry = hasItemRegistry() ? useItemRegistry() : undefined;
  let added = $state.raw<{ blockId: string; itemKey: string }>();
  let error = $state.raw<unknown>();
  const blockId = $derived(added && added.itemKey === getItemKey() ? added.blockId : undefined);

  /** Changes when the button would add something else. */
  function getItemKey(): string {
    const item = getItem();
    return JSON.stringify([formatRoute(router.route), item.kind === "quote" || item.kind === "set" ? item : null]);
  }

  async function addOrOpen(button: HTMLButtonElement): Promise<void> {
    if (blockId) return router.navigate(router.buildRoute({ block: blockId }, "report"));
    try {
      const itemKey = getItemKey();
      const { addToReport } = await import("./add-to-report");
      added = { blockId: await addToReport(services, session, getItem(), button), itemKey };
    } catch (cause) {
      error = cause;
    }
  }

  function registerItem(button: HTMLButtonElement): () => void {
    registry?.set(button, getItem);
    return () => registry?.delete(button);
  }
</script>

<button
  class={variant}
  {disabled}
  aria-live="polite"
  onclick={(event) => addOrOpen(event.currentTarget)}
  {@attach registerItem}
>
  {blockId ? "Added. Open report" : "Add to report"}
</button>
{#if error}
  <Dialog title="Could not add to the report" onclose={() => (error = undefined)}>
    <ErrorNotice {error} />
    <form method="dialog"><button>Close</button></form>
  </Dialog>
{/if}
