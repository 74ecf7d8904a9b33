<script lang="ts">
  import { getErrorMessage } from "../../../util/errors";
  import Notice from "../../components/controls/Notice.svelte";
  import { isHttpUrl } from "../../services/site/site";
  import { getSourcePointer } from "../../services/site/source-settings";
  import { useSession } from "../../services/session/session";

  let { showsSource }: { showsSource: boolean } = $props();
  const session = useSession();
  const { studySummary, study, workspaceError } = session;
  const sourcePointer = getSourcePointer(session);
</script>

{#if isHttpUrl(studySummary.id)}
  <p class="muted" role="note">
    This study comes from <strong>{new URL(studySummary.id).origin}</strong>. Its hash is
    <code>{study.hash.slice(0, 12)}</code>, and each file is checked against it when read.
  </p>
{/if}
{#if sourcePointer && showsSource}
  {#await import("../source/SourceNotice.svelte") then { default: SourceNotice }}
    <p class="muted"><SourceNotice pointer={sourcePointer} /></p>
  {/await}
{/if}
{#if workspaceError}
  <div>
    <Notice level="warn">
      The claims, reviews and drafts in this file could not be loaded: {getErrorMessage(workspaceError)}
    </Notice>
  </div>
{/if}

<style>
  div,
  p {
    margin: 12px 20px 0;
    overflow-wrap: anywhere;
  }
  @media (max-width: 720px) {
    div,
    p {
      margin-inline: 8px;
      font-size: 12px;
    }
  }
</style>
