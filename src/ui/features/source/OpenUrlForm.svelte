<script lang="ts">
  import type { Snippet } from "svelte";
  import { formatRoute } from "../../../view-state/route";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { RemoteStudyConsent } from "../../services/site/remote-study-consent.svelte";
  import { SourceRequests } from "./source-requests.svelte";

  let { children }: { children?: Snippet } = $props();
  const { router, getStore } = useServices();
  const id = $props.id();
  let urlInput = $state("");
  let submission = $state.raw<{ url: string }>();
  const studyLinks = useAsyncResource((signal) => (submission ? openUrl(submission.url, signal) : []));

  /** Navigates, unless `url` is a site with several studies. */
  async function openUrl(url: string, signal: AbortSignal): Promise<{ title: string; href: string }[]> {
    const target = await (await import("./remote-studies")).resolveUrl(url);
    if (signal.aborted) return [];
    if (!Array.isArray(target)) {
      getStore(SourceRequests).open({ source: target.url }, target.publicUrl);
      return [];
    }
    for (const { directoryUrl } of target) if (directoryUrl) getStore(RemoteStudyConsent).confirm(directoryUrl);
    if (target.length > 1) return target.map(({ title, route }) => ({ title, href: formatRoute(route) }));
    router.navigate(target[0].route);
    return [];
  }

  function submitUrl(event: Event): void {
    event.preventDefault();
    submission = { url: urlInput };
  }
</script>

<form class="panel stack" onsubmit={submitUrl}>
  <h2>Open a URL</h2>
  <div class="row">
    <input
      aria-label="URL of a study"
      aria-describedby={id}
      required
      inputmode="url"
      autocapitalize="off"
      autocomplete="off"
      spellcheck="false"
      placeholder="https://github.com/owner/repository"
      bind:value={urlInput}
    />
    <button>{studyLinks.loading ? "Looking…" : "Open"}</button>
  </div>
  <p {id} class="muted">
    A GitHub repository, directory or file; a Hugging Face dataset; any file or zip; or a published Gramscope site.
  </p>
  {#if studyLinks.error}
    <ErrorNotice error={studyLinks.error} />
  {:else if studyLinks.value?.length}
    <ul aria-label="Studies on that site">
      {#each studyLinks.value as { title, href }, i (i)}<li><a {href}>{escapeInvisibleCharacters(title)}</a></li>{/each}
    </ul>
  {/if}
  {@render children?.()}
</form>

<style>
  input {
    flex: 1;
    min-width: 0;
  }
  ul {
    margin: 0;
  }
</style>
