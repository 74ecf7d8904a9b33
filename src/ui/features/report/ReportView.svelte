<script lang="ts">
  import { flushSync, tick } from "svelte";
  import { formatReportTitle, formatStudyReference } from "../../../analysis/report/report";
  import {
    type StoredBlock,
    TITLE_ID,
    editText,
    insertBlocks,
    listBlocks,
    setRemoved,
  } from "../../../analysis/report/report-records";
  import { escapeInvisibleCharacters, formatPlural, truncateText } from "../../../util/format";
  import { createRandomId } from "../../../util/random-id";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import { useSession } from "../../services/session/session";
  import { ReportRegistry, getStudyReference } from "../../services/storage/report-store.svelte";
  import ProseField from "./ProseField.svelte";
  import { ReportPrinter } from "./report-print.svelte";
  import ReportBlockItem from "./ReportBlockItem.svelte";
  import ReportToolbar from "./ReportToolbar.svelte";

  const services = useServices();
  const { router, getStore } = services;
  const session = useSession();
  const store = getStore(ReportRegistry).getReportStore(session);
  const printer = new ReportPrinter(services, session, store);
  const study = getStudyReference(session);
  const { excerpt } = session.manifest.provenance;
  const blocks = $derived(listBlocks(store.records));
  const removedBlocks = $derived(blocks.filter(({ isRemoved, evidence, text }) => isRemoved && (evidence || text)));
  let lastRemovedId = $state<string>();

  const linkedBlockId = $derived(router.params.block);
  $effect(() => {
    if (store.isLoaded && linkedBlockId) document.getElementById(`block-${linkedBlockId}`)?.scrollIntoView();
  });

  async function focusBlock(id: string): Promise<void> {
    await tick();
    document.getElementById(`block-${id}`)?.querySelector<HTMLElement>("textarea, .undo")?.focus();
  }

  function insertProse(type: "text" | "heading", afterId?: string): void {
    const id = createRandomId();
    void store.edit((records) => insertBlocks(records, [{ id, type, text: "" }], afterId));
    void focusBlock(id);
  }

  function restoreBlock(id: string): void {
    void store.edit((records) => setRemoved(records, id, false));
    void focusBlock(id);
  }

  function describeBlock({ evidence, text }: StoredBlock): string {
    return escapeInvisibleCharacters(truncateText(evidence?.snapshot.title ?? text, 80));
  }
</script>

<svelte:window onbeforeprint={() => flushSync(() => printer.checkBeforePrint())} />

<div class={["page report", { refused: printer.refusal }]} aria-busy={!store.isLoaded}>
  {#if printer.refusal}<p class="refusal">{printer.refusal}</p>{/if}
  {#if store.isLoaded}
    <ReportToolbar {store} onprint={() => printer.print()} />
    {#if store.error}
      <div class="screen-only stack">
        <ErrorNotice error={store.error} retry={() => store.edit(() => ({}))} />
        <p class="muted">The report is not being saved in this browser. Export it as JSON to keep it.</p>
      </div>
    {/if}
    <div>
      <h1>
        <ProseField
          label="Title"
          value={store.title}
          placeholder={formatReportTitle({ title: "", study })}
          isSingleLine
          printsPlaceholder
          onedit={(text) => store.edit((records) => editText(records, TITLE_ID, text))}
        />
      </h1>
      <p class="muted prose">
        Study: {escapeInvisibleCharacters(formatStudyReference(study))}.
        {#if excerpt}This file has all of its scores, and {excerpt.transcripts > 0
            ? `the ${formatPlural(excerpt.transcripts, "transcript")} cited here`
            : "no transcripts"}.{/if}
      </p>
    </div>
    {#each blocks as block (block.id)}
      {#if !block.isRemoved}
        <ReportBlockItem
          {store}
          {block}
          printedBlock={printer.replacements[block.id]}
          oninsert={() => insertProse("text", block.id)}
          onremove={() => focusBlock((lastRemovedId = block.id))}
        />
      {:else if block.id === lastRemovedId && removedBlocks.includes(block)}
        <div id="block-{block.id}" class="screen-only">
          <Notice>
            Removed “{describeBlock(block)}”.
            <button class="link undo" onclick={() => restoreBlock(block.id)}>Undo</button>
          </Notice>
        </div>
      {/if}
    {/each}
    {#if blocks.every(({ isRemoved }) => isRemoved)}
      <div class="panel placeholder screen-only">
        <p>
          Nothing here yet. “Start from the checks” drafts a review from the claims, health findings and robustness.
        </p>
        <p>“Add to report” is on every chart, comparison, claim, health finding, set and selected passage.</p>
      </div>
    {/if}
    <div class="row screen-only">
      <button onclick={() => insertProse("text")}>Add text</button>
      <button onclick={() => insertProse("heading")}>Add heading</button>
      <span class="muted">Saved in this browser as you type.</span>
    </div>
    {#if removedBlocks.length > 0}
      <details class="screen-only">
        <summary class="muted">{formatPlural(removedBlocks.length, "removed block")}</summary>
        {#each removedBlocks as block (block.id)}
          <p class="prose">
            {describeBlock(block)} <button class="link" onclick={() => restoreBlock(block.id)}>Restore</button>
          </p>
        {/each}
      </details>
    {/if}
  {/if}
</div>

<style>
  .report {
    gap: 10px;
    max-width: 890px;
  }
  h1 {
    font-size: 26px;
  }
  summary {
    width: fit-content;
  }
  details p {
    margin-top: 6px;
  }
  @media not print {
    .refusal {
      display: none;
    }
  }
  @media print {
    :global(:root:has(.report)) {
      color-scheme: light !important;
    }
    /* Everything that neither contains the report nor is part of it. */
    :global(body:has(.report) :not(.report, .report *, :has(.report))),
    .refused > :global(:not(.refusal)),
    .screen-only {
      display: none !important;
    }
    :global(:has(.report)) {
      display: block !important;
      height: auto !important;
      overflow: visible !important;
      background: none !important;
    }
    .report {
      display: block;
      max-width: none;
      padding: 0;
    }
    .report > :global(*) {
      margin-bottom: 10px;
    }
  }
</style>
