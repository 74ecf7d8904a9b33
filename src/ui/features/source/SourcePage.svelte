<script lang="ts">
  import { onDestroy, onMount } from "svelte";
  import { parseSourceUrl } from "../../../sources/location";
  import { PERMALINK_PARAMS, parsePermalink } from "../../../sources/permalink";
  import { sumFileSizes } from "../../../sources/selection";
  import { SourceError } from "../../../sources/source-error";
  import type { StudySummary } from "../../../study/catalogue";
  import { escapeInvisibleCharacters, formatByteSize, formatPlural } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import { IS_PERSISTENT } from "../../services/storage/indexed-db";
  import DirectoryTree from "../import/DirectoryTree.svelte";
  import { SourceImport, UNSTATED_SIZE_LIMIT_BYTES } from "./source-import.svelte";
  import { SourceRequests } from "./source-requests.svelte";
  import SourceSummary from "./SourceSummary.svelte";
  import SourceTokenField from "./SourceTokenField.svelte";

  const services = useServices();
  const { router, library, getStore } = services;
  const confirmedParams = getStore(SourceRequests).takeConfirmedParams(router.params);
  const params = confirmedParams ?? router.params;
  // An invalid link throws to the boundary in App.
  const link = parsePermalink(params);
  const sourceImport = new SourceImport(services, link, params.setup !== undefined, showStudy);
  const { listing, progress, error, selectedFiles, hasSetup } = $derived(sourceImport);

  const errorKind = $derived(error instanceof SourceError ? error.kind : undefined);
  const selectedBytes = $derived(sumFileSizes(selectedFiles));
  const size = $derived.by(() => {
    if (listing) return `${formatByteSize(selectedBytes)} in ${formatPlural(selectedFiles.length, "file")}`;
    if (link.bytes !== undefined) return formatByteSize(link.bytes);
    if (confirmedParams) return undefined;
    const canAskAgain = hasSetup && link.source.kind !== "file";
    return `Not stated${canAskAgain ? `; you are asked again above ${formatByteSize(UNSTATED_SIZE_LIMIT_BYTES)}` : ""}`;
  });
  const actionLabel = $derived.by(() => {
    if (error) return "Try again";
    return listing || hasSetup || link.source.kind === "file" ? "Download and open" : "List the files";
  });

  /** Keeps the link's view, filter and hash. */
  function showStudy({ id }: StudySummary): void {
    // The user may have left during the import.
    if (!router.params.source) return;
    const viewParams = Object.entries(router.params).filter(([name]) => !PERMALINK_PARAMS.some((key) => key === name));
    library.reopenCount++;
    router.navigate({ ...router.route, params: { ...Object.fromEntries(viewParams), study: id } }, true);
  }

  function runNextStep(): void {
    if (errorKind === "changed") void sourceImport.startWithCurrentFile();
    else void (listing ? sourceImport.download() : sourceImport.start());
  }

  // The study may be here already, or arrive through another tab.
  $effect(() => {
    const { h: hashPrefix } = params;
    const studies = [...library.siteStudies, ...(library.storedStudies ?? [])];
    const study = hashPrefix && studies.find(({ hash }) => hash.startsWith(hashPrefix));
    if (study && !listing) queueMicrotask(() => showStudy(study));
  });
  onMount(() => void (confirmedParams && IS_PERSISTENT && sourceImport.start()));
  onDestroy(() => sourceImport.cancel());
</script>

<div class="page">
  <section class="panel stack">
    <h1>{confirmedParams ? "Open from a URL" : "This link builds a study from its source"}</h1>
    <SourceSummary
      source={listing ? parseSourceUrl(listing.url) : link.source}
      {size}
      setup={confirmedParams ? undefined : (link.laterSetup ?? link.importSetup)}
    />
    {#if !IS_PERSISTENT}
      <Notice level="warn">
        A page that was opened from a file stores no studies. Open this source on a Gramscope site, or with
        <code>gramscope open</code>.
      </Notice>
    {:else}
      {#if listing && !hasSetup && link.source.kind !== "file"}
        <fieldset class="field" disabled={progress !== undefined} aria-label="Files to download">
          <DirectoryTree
            files={listing.files}
            setup={sourceImport.setup}
            onchange={(setup) => (sourceImport.setup = setup)}
          />
        </fieldset>
        {#if selectedFiles.length === 0}<p class="muted">No data files are selected.</p>{/if}
      {:else if listing && !progress && selectedBytes > 1.1 * (link.bytes ?? Infinity)}
        <Notice level="warn">
          The download is larger than the {formatByteSize(link.bytes!)} that the link stated.
        </Notice>
      {/if}
      {#if error}<ErrorNotice {error} />{/if}
      {#if progress}
        {const { label, receivedBytes, totalBytes } = $derived(progress)}
        {#if totalBytes}
          <progress value={receivedBytes / totalBytes} aria-label="Downloading"></progress>
        {:else}
          <progress aria-label="Downloading"></progress>
        {/if}
        <p class="muted clip numeric">
          {receivedBytes
            ? `${formatByteSize(receivedBytes)}${totalBytes ? ` of ${formatByteSize(totalBytes)}` : ""} · `
            : ""}{escapeInvisibleCharacters(label)}
        </p>
      {:else if link.source.kind !== "file"}
        <SourceTokenField service={link.source.kind} isNeeded={errorKind === "access"} onsubmit={runNextStep} />
      {/if}
      <div class="row">
        <!-- One element, so that keyboard focus survives the change. A double click must not cancel. -->
        <button
          class={{ primary: !progress }}
          disabled={listing && selectedFiles.length === 0}
          onclick={(event) => event.detail < 2 && (progress ? sourceImport.cancel() : runNextStep())}
        >
          {progress ? "Cancel" : errorKind === "changed" ? "Open the current version" : actionLabel}
        </button>
        <a class="button quiet" href="#/studies">All studies</a>
      </div>
      <p class="muted">
        {confirmedParams || listing || progress || error ? "" : "Nothing has been requested yet."}
        The study is built in this browser, and then works offline.
      </p>
    {/if}
  </section>
</div>

<style>
  .page {
    max-width: 760px;
  }
  section {
    gap: 14px;
  }
</style>
