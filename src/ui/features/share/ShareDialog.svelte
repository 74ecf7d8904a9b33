<script lang="ts">
  import { formatByteSize, formatTrajectoryCount } from "../../../util/format";
  import { parseRoute } from "../../../view-state/route";
  import { useServices } from "../../app/service-context";
  import Dialog from "../../components/controls/Dialog.svelte";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import HtmlExportPanel from "../offline/HtmlExportPanel.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useSession } from "../../services/session/session";
  import { copyToClipboard, isPrivateStudy, createShareLink } from "../../services/session/share-link";
  import { downloadStudyZip } from "../import/study-actions";
  import SourceNotice from "../source/SourceNotice.svelte";
  import { LOOPBACK_HOSTNAMES } from "../../services/site/site";
  import { getSourcePointer } from "../../services/site/source-settings";

  let { onclose }: { onclose: () => void } = $props();
  const services = useServices();
  const { router } = services;
  const session = useSession();
  const shareLink = useAsyncResource(() => createShareLink(router, session));
  const pointer = getSourcePointer(session);
  let isCopied = $state<boolean>();
</script>

<Dialog title="Share this view" {onclose}>
  {#if shareLink.error}
    <ErrorNotice error={shareLink.error} />
  {:else if shareLink.value}
    {const { link, memberCount } = $derived(shareLink.value)}
    <div class="row">
      <input readonly aria-label="Link" value={link} onfocus={(event) => event.currentTarget.select()} />
      <button class="primary" onclick={async () => (isCopied = await copyToClipboard(link))}>Copy link</button>
    </div>
    <p class="muted" role="status">
      {#if isCopied !== undefined}<b>
          {isCopied ? "Copied." : "The browser would not copy it; select the link and copy it."}
        </b>{/if}
      It holds the view, filter and thresholds, and the study's hash{memberCount
        ? `, and it names its ${formatTrajectoryCount(memberCount)}`
        : ""}. If the study changes, its reader is told.
      {#if parseRoute(link).params.tagged}It also holds the tags that this view uses, but no notes.{/if}
    </p>
  {:else}
    <p class="muted" role="status">Making the link…</p>
  {/if}
  {#if router.route.view === "report"}
    <Notice level="warn">
      The report is stored in this browser, and the link does not hold it. To send it, use its <b>Export</b> menu.
    </Notice>
  {/if}
  {#if pointer}
    <Notice>
      <SourceNotice {pointer} /> The link also holds your set-up, so its reader can download {formatByteSize(
        pointer.bytes,
      )}
      and build the same study.
    </Notice>
    {#if LOOPBACK_HOSTNAMES.includes(new URL(pointer.url).hostname)}
      <Notice level="warn">That source is only on your computer, so send a file too.</Notice>
    {:else if LOOPBACK_HOSTNAMES.includes(location.hostname)}
      <p class="muted">
        The link points to localhost. Its reader passes it to <code>gramscope open</code>, or pastes it into “Open a
        URL” on any Gramscope site.
      </p>
    {/if}
  {:else if isPrivateStudy(session)}
    <Notice level="warn">
      This study is only on your computer. The link will ask its reader for the study or its logs, so send a file too.
    </Notice>
  {/if}
  <HtmlExportPanel />
  <div class="row">
    <button onclick={() => downloadStudyZip(services, session.studySummary)}>Save the study as a zip</button>
    <button class="quiet close" onclick={onclose}>Close</button>
  </div>
</Dialog>

<style>
  input {
    flex: 1;
    min-width: 0;
  }
  .close {
    margin-left: auto;
  }
</style>
