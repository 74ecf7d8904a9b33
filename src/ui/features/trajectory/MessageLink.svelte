<script lang="ts">
  import { useServices } from "../../app/service-context";
  import { useSession } from "../../services/session/session";

  let { messageNumber }: { messageNumber: number } = $props();
  const { router } = useServices();
  const session = useSession();
  let isCopied = $state<boolean>();

  async function copyLink(): Promise<void> {
    const { copyToClipboard, createShareLink } = await import("../../services/session/share-link");
    const changes = { m: String(messageNumber), quote: undefined, span: undefined };
    isCopied = await copyToClipboard((await createShareLink(router, session, changes)).link);
    // If the clipboard write fails, put the link in the address bar for manual copying.
    if (!isCopied) router.set(changes, true);
    setTimeout(() => (isCopied = undefined), 2500);
  }
</script>

<button class="quiet" aria-label="Copy a link to message {messageNumber}" aria-live="polite" onclick={copyLink}>
  <span class={{ hint: isCopied === undefined }}>
    {isCopied === undefined ? "Copy link" : isCopied ? "Copied" : "Copy the address bar"}
  </span>
  #{messageNumber}
</button>

<style>
  button {
    min-height: 24px;
    margin-right: -8px;
    padding: 0 6px;
    font-weight: 400;
    user-select: none;
  }
  button:not(:hover, :focus-visible) .hint {
    display: none;
  }
</style>
