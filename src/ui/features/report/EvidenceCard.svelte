<script lang="ts">
  import {
    type Evidence,
    SOURCE_LABELS,
    describeRecomputation,
    formatStudyReference,
    hasSameFigures,
    selectChangedRows,
  } from "../../../analysis/report/report";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Notice from "../../components/controls/Notice.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { useSession } from "../../services/session/session";
  import { useBlockHref } from "./block-href";
  import { BlockRecomputer } from "./block-recomputer";
  import SnapshotContent from "./SnapshotContent.svelte";

  let { evidence, isImported }: { evidence: Evidence; isImported: boolean } = $props();
  const session = useSession();
  const recomputer = useServices().getStore(BlockRecomputer);
  const getHref = useBlockHref();
  const { source, snapshot, image, link, study } = $derived(evidence);
  const recomputation = useAsyncResource(() => recomputer.getCurrent(session, evidence, isImported));
  const current = $derived(recomputation.value);
  const changedSnapshots = $derived(
    current?.snapshot && !hasSameFigures(snapshot, current.snapshot)
      ? selectChangedRows(snapshot, current.snapshot)
      : undefined,
  );
</script>

<div class={["panel stack", { changed: changedSnapshots }]} aria-busy={recomputation.loading && !current}>
  <h3>{escapeInvisibleCharacters(snapshot.title)}</h3>
  {#if current && (changedSnapshots || !current.snapshot)}
    <Notice level="warn">{escapeInvisibleCharacters(describeRecomputation(evidence, current))}</Notice>
  {/if}
  {#if changedSnapshots}
    {const [added, now] = $derived(changedSnapshots)}
    {const scope = $derived(added.table ? ", the rows that differ" : "")}
    <section class="stack version" aria-label="Now">
      <h4>Now ({current!.study.hash.slice(0, 12)}){scope}</h4>
      {#if now.title !== added.title}<p>{escapeInvisibleCharacters(now.title)}</p>{/if}
      <SnapshotContent snapshot={now} />
    </section>
    <section class="stack version" aria-label="When added">
      <h4>When added ({study.hash.slice(0, 12)}){scope}</h4>
      <SnapshotContent snapshot={added} />
      {#if image}
        <img src={image.uri} alt="The chart when it was added" width={Math.round(image.width)} />
      {/if}
    </section>
  {:else}
    <SnapshotContent {snapshot} {image} />
  {/if}
  <p class="source muted">
    {#if link}<a href={getHref(link)}>
        {source.kind === "quote" ? "Open the message" : `Open the ${SOURCE_LABELS[source.kind].toLowerCase()}`}
      </a>{/if}
    <span>From {escapeInvisibleCharacters(formatStudyReference(study))}.</span>
    {#if recomputation.loading && !current}
      <span>Checking it against the open study…</span>
    {:else if current?.snapshot && !changedSnapshots}
      <span>{describeRecomputation(evidence, current)}</span>
    {/if}
  </p>
</div>

<style>
  .panel {
    gap: 8px;
    overflow-wrap: anywhere;
  }
  h3 {
    font-size: 14px;
  }
  h4 {
    margin: 0;
    color: var(--muted);
    font-size: 12px;
  }
  .version {
    gap: 6px;
    padding-top: 8px;
    border-top: 1px solid var(--line);
  }
  img {
    max-width: 100%;
  }
  .source {
    display: flex;
    flex-wrap: wrap;
    gap: 2px 10px;
    font-size: 12px;
  }
  @media print {
    .panel {
      display: block;
    }
    .panel:not(:has(:global(tr:nth-child(7))), .changed),
    .panel:has(:global(details:not([open]))) {
      break-inside: avoid;
    }
    h3 {
      break-after: avoid;
    }
    .panel > :global(* + *) {
      margin-top: 6px;
    }
    a {
      display: none;
    }
  }
</style>
