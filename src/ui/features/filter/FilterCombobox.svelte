<script lang="ts">
  import { tick } from "svelte";
  import { type FilterCompletion, listFilterCompletions } from "../../../query/filter/complete";
  import { FilterError } from "../../../query/filter/syntax";
  import { createSlice } from "../../../query/slice";
  import { listExampleTerms } from "../../../view-state/filter-controls";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Icon from "../../components/controls/Icon.svelte";
  import { isShortcut } from "../../components/controls/shortcut";
  import WrappedLabel from "../../components/controls/WrappedLabel.svelte";
  import { usePrefetch } from "../../services/database/prefetch.svelte";
  import { useSession } from "../../services/session/session";

  const { router } = useServices();
  const { manifest, annotations } = useSession();
  const id = $props.id();
  const appliedFilter = $derived(router.params.q ?? "");
  let text = $derived(appliedFilter);
  let error = $derived(validateFilter(appliedFilter));
  let completions = $state.raw<FilterCompletion[]>([]);
  let activeIndex = $state(-1);
  let input: HTMLInputElement;
  const applyCompletion = ({ text: completionText, start, end }: FilterCompletion): string =>
    text.slice(0, start) + completionText + text.slice(end);
  const pendingFilter = $derived(completions[activeIndex] ? applyCompletion(completions[activeIndex]) : text);
  usePrefetch(() => (pendingFilter === appliedFilter ? undefined : pendingFilter.trim()));

  function validateFilter(q: string): FilterError | undefined {
    try {
      createSlice(manifest, { q });
    } catch (caughtError) {
      if (caughtError instanceof FilterError) return caughtError;
    }
  }

  function updateCompletions(): void {
    const tagNames = [...(annotations.store?.tagIndex.keys() ?? [])];
    [completions, activeIndex] = [
      listFilterCompletions(input.value, input.selectionStart ?? 0, manifest, tagNames),
      -1,
    ];
  }

  // A partial field name parses as a text search, so the filter is not applied on input.
  function applyFilter(): void {
    completions = [];
    error = validateFilter(text);
    if (!error) router.set({ q: text.trim() });
  }

  async function acceptCompletion(completion: FilterCompletion): Promise<void> {
    const { text: completionText, start } = completion;
    text = applyCompletion(completion);
    await tick();
    input.setSelectionRange(start + completionText.length, start + completionText.length);
    if (/[:=]$/.test(completionText)) updateCompletions();
    else applyFilter();
  }

  function handleKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && completions.length === 0) updateCompletions();
    else if (step)
      activeIndex = (Math.max(activeIndex, step > 0 ? -1 : 0) + step + completions.length) % completions.length;
    else if (completions[activeIndex] && (event.key === "Enter" || event.key === "Tab"))
      void acceptCompletion(completions[activeIndex]);
    else if (event.key === "Enter") applyFilter();
    else if (event.key === "Escape") completions = [];
    else return;
    event.preventDefault();
  }

  function clearFilter(): void {
    text = "";
    applyFilter();
  }

  function focusOnSlash(event: KeyboardEvent): void {
    if (!isShortcut(event) || event.key !== "/") return;
    event.preventDefault();
    input.focus();
  }
</script>

<svelte:window onkeydown={focusOnSlash} />

<div class="box">
  <input
    bind:this={input}
    bind:value={text}
    class="mono"
    role="combobox"
    aria-label="Filter"
    aria-autocomplete="list"
    aria-expanded={completions.length > 0}
    aria-controls={id}
    aria-activedescendant={completions[activeIndex] && `${id}-${activeIndex}`}
    aria-invalid={error !== undefined}
    placeholder={`Filter: ${listExampleTerms(manifest).join("  ")}`}
    autocomplete="off"
    autocapitalize="off"
    spellcheck="false"
    onfocus={() => annotations.loadStore().catch(() => {})}
    oninput={updateCompletions}
    onclick={updateCompletions}
    onkeydown={handleKeyDown}
    onblur={() => (text === appliedFilter ? (completions = []) : applyFilter())}
  />
  {#if text}<button class="quiet" aria-label="Clear the filter" onclick={clearFilter}>
      <Icon name="close" />
    </button>{/if}
  <div {id} class="menu" role="listbox" aria-label="Suggestions" tabindex="-1" hidden={completions.length === 0}>
    {#each completions as completion, i (i)}
      <div
        id="{id}-{i}"
        role="option"
        tabindex="-1"
        aria-selected={i === activeIndex}
        onmousedown={(event) => {
          event.preventDefault();
          void acceptCompletion(completion);
        }}
      >
        <code><WrappedLabel text={completion.text} /></code><span class="muted">
          {completion.hint}
        </span>
      </div>
    {/each}
  </div>
  {#if error}
    {const { start, end } = $derived(error.range)}
    <p role="alert">
      <code>
        {escapeInvisibleCharacters(text.slice(Math.max(0, start - 30), start))}<mark>
          {escapeInvisibleCharacters(text.slice(start, end)) || " "}
        </mark>{escapeInvisibleCharacters(text.slice(end, end + 30))}
      </code>
      {escapeInvisibleCharacters(error.message)}
    </p>
  {/if}
</div>

<style>
  .box {
    position: relative;
    flex: 1 1 240px;
    min-width: 0;
  }
  .box input {
    width: 100%;
    padding-right: 32px;
    font-family: var(--mono);
    font-size: 12px;
  }
  .box input[aria-invalid="true"] {
    border-color: var(--danger);
  }
  button {
    position: absolute;
    top: 0;
    right: 0;
    padding-inline: 7px;
  }
  .menu {
    top: 34px;
    width: min(420px, 100%);
  }
  [role="option"] {
    display: flex;
    gap: 12px;
    justify-content: space-between;
    padding: 4px 8px;
    border-radius: 4px;
    cursor: pointer;
  }
  [role="option"]:hover,
  [aria-selected="true"] {
    background: var(--accent-wash);
  }
  p {
    padding-top: 4px;
    color: var(--danger);
    overflow-wrap: anywhere;
  }
  p code {
    margin-right: 8px;
    color: var(--ink);
    white-space: pre-wrap;
  }
  mark {
    background: var(--danger-wash);
    color: var(--danger);
    text-decoration: underline wavy;
  }
</style>
