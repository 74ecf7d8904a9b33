<script lang="ts">
  import { tick } from "svelte";
  import { type ReportBlock, SOURCE_LABELS } from "../../../analysis/report/report";
  import { type StoredBlock, editText, moveBlock, setRemoved } from "../../../analysis/report/report-records";
  import Icon from "../../components/controls/Icon.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import type { ReportStore } from "../../services/storage/report-store.svelte";
  import EvidenceCard from "./EvidenceCard.svelte";
  import ProseField from "./ProseField.svelte";

  interface Props {
    store: ReportStore;
    block: StoredBlock;
    /** Printed in place of `block`, which may hold withheld text. */
    printedBlock?: ReportBlock;
    oninsert: () => void;
    onremove: () => void;
  }
  let { store, block, printedBlock, oninsert, onremove }: Props = $props();
  const { id, type, text, evidence, isImported, hasConflict } = $derived(block);
  const label = $derived(evidence ? SOURCE_LABELS[evidence.source.kind] : type === "heading" ? "Heading" : "Text");
  const saveText = (value: string): void => void store.edit((records) => editText(records, id, value));

  async function moveAndFocus(button: HTMLElement, direction: -1 | 1): Promise<void> {
    void store.edit((records) => moveBlock(records, id, direction));
    await tick();
    button.focus();
  }
</script>

<article
  id="block-{id}"
  class={[type, { compact: type === "heading" || !text, "screen-only": printedBlock }]}
  aria-label={label}
>
  <div class="content">
    {#if evidence}<EvidenceCard {evidence} {isImported} />{/if}
    {#if hasConflict}
      <div class="screen-only">
        <Notice>
          This text was also edited in another tab or in an imported report. Both versions are below.
          <button class="link" onclick={() => saveText(text)}>Keep both</button>
        </Notice>
      </div>
    {/if}
    {#if type === "heading"}
      <h2><ProseField label="Heading" placeholder="Heading" value={text} isSingleLine onedit={saveText} /></h2>
    {:else}
      <div class="prose-text">
        <ProseField
          label={evidence ? "Note" : "Text"}
          placeholder={evidence ? "Add a note" : "Write here"}
          value={text}
          onedit={saveText}
        />
      </div>
    {/if}
  </div>
  <div class="tools screen-only" role="group" aria-label="Block actions">
    <button class="quiet" onclick={oninsert} aria-label="Insert text below" title="Insert text below">
      <Icon name="add" />
    </button>
    {#each [["up", -1], ["down", 1]] as const as [name, direction] (name)}
      <button
        class="quiet"
        data-repeatable
        aria-label="Move {name}"
        title="Move {name}"
        onclick={(event) => moveAndFocus(event.currentTarget, direction)}
      >
        <Icon {name} />
      </button>
    {/each}
    <button
      class="quiet"
      aria-label="Remove"
      title="Remove"
      onclick={() => {
        void store.edit((records) => setRemoved(records, id, true));
        onremove();
      }}
    >
      <Icon name="close" />
    </button>
  </div>
</article>
{#if printedBlock}
  <div class="print-only">
    {#if printedBlock.evidence}<EvidenceCard evidence={printedBlock.evidence} isImported={false} />{/if}
    <p class="prose-text">{printedBlock.text}</p>
  </div>
{/if}

<style>
  article {
    position: relative;
    scroll-margin: 16px;
  }
  article.heading {
    margin-top: 10px;
  }
  h2 {
    font-size: 18px;
  }
  .prose-text {
    font-size: 14.5px;
    line-height: 1.55;
  }
  .evidence .prose-text {
    margin-top: 4px;
  }
  .tools {
    display: flex;
    justify-content: end;
  }
  .tools button {
    padding-inline: 6px;
  }
  /* Beside a short line, so that the buttons are not taken for the next block's. */
  .compact .tools {
    position: absolute;
    right: 0;
    bottom: 0;
  }
  .compact :is(h2, .prose-text) {
    margin-right: 132px;
  }
  @media (min-width: 1140px) and (hover: hover) {
    .compact :is(h2, .prose-text) {
      margin-right: 0;
    }
    article .tools,
    .compact .tools {
      position: absolute;
      top: 0;
      right: auto;
      bottom: auto;
      left: 100%;
      padding-left: 10px;
    }
    article:not(:hover, :focus-within) .tools {
      opacity: 0;
    }
  }
  .print-only p {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  @media not print {
    .print-only {
      display: none;
    }
  }
  @media print {
    .screen-only {
      display: none;
    }
    article.heading {
      break-after: avoid;
    }
  }
</style>
