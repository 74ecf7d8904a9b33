<script lang="ts">
  import { tick } from "svelte";
  import {
    type Category,
    MAX_CATEGORIES,
    MAX_CATEGORY_DESCRIPTION_LENGTH,
    MAX_CATEGORY_NAME_LENGTH,
  } from "../../../audit/clusters/categories";
  import type { PersistentDraft } from "../../services/storage/draft.svelte";
  import type { ClusterDraft } from "./cluster-draft";

  let { draft }: { draft: PersistentDraft<ClusterDraft> } = $props();
  const categories = $derived(draft.value?.categories);
  /** The draft before the last removal. Any later edit clears it. */
  let previousDraft = $state.raw<ClusterDraft>();
  let section = $state<HTMLElement>();

  function setCategories(list: Category[] | undefined, isRemoval = false): void {
    previousDraft = isRemoval ? draft.value : undefined;
    draft.value = { ...draft.value, categories: list, origin: list && draft.value?.origin };
  }

  function updateCategory(index: number, changes: Partial<Category>): void {
    setCategories(categories!.with(index, { ...categories![index], ...changes }));
  }

  async function addCategory(): Promise<void> {
    setCategories([...(categories ?? []), { name: "", description: "" }]);
    await tick();
    section!.querySelector<HTMLElement>("li:last-child input")!.focus();
  }

  function undoRemoval(): void {
    [draft.value, previousDraft] = [previousDraft, undefined];
  }
</script>

<section class="panel stack" aria-label="Categories" bind:this={section}>
  <h2>Categories</h2>
  {#if categories}
    <p class="muted prose">
      {draft.value?.origin ?? ""} Each trajectory gets the one that fits best, with a verified quote, or “other”.
    </p>
    <ul>
      {#each categories as { name, description }, index (index)}
        <li>
          <input
            aria-label="Name of category {index + 1}"
            placeholder="Name"
            maxlength={MAX_CATEGORY_NAME_LENGTH}
            bind:value={() => name, (name) => updateCategory(index, { name })}
          />
          <textarea
            aria-label="Definition of category {index + 1}"
            placeholder="What a transcript must show"
            maxlength={MAX_CATEGORY_DESCRIPTION_LENGTH}
            bind:value={() => description, (description) => updateCategory(index, { description })}></textarea>
          <button
            class="quiet"
            aria-label="Remove category {index + 1}"
            onclick={() => setCategories(categories.toSpliced(index, 1), true)}
          >
            Remove
          </button>
        </li>
      {/each}
    </ul>
  {:else}
    <p class="muted prose">The model reads a sample and proposes a few. You edit them before any are assigned.</p>
  {/if}
  <div class="row">
    <button disabled={(categories?.length ?? 0) >= MAX_CATEGORIES} onclick={addCategory}>
      {categories ? "Add a category" : "Write your own"}
    </button>
    {#if categories}<button class="quiet" onclick={() => setCategories(undefined, true)}>Start again</button>{/if}
    {#if previousDraft}<button class="link" onclick={undoRemoval}>Undo</button>{/if}
  </div>
</section>

<style>
  ul {
    padding: 0;
    list-style: none;
  }
  li {
    display: grid;
    grid-template-columns: 200px minmax(0, 1fr) auto;
    gap: 6px 8px;
    align-items: start;
    padding: 8px 0;
    border-top: 1px solid var(--line);
  }
  input {
    min-width: 0;
    font-weight: 600;
  }
  textarea {
    min-height: 48px;
    font: inherit;
    field-sizing: content;
    resize: vertical;
  }
  @media (max-width: 720px) {
    li {
      grid-template-columns: minmax(0, 1fr) auto;
    }
    textarea {
      grid-area: 2 / 1 / auto / -1;
    }
  }
</style>
