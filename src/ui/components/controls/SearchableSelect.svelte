<!-- A `Select` for a long list. Its popup has a search field, which matches labels and values. -->
<script lang="ts">
  import type { ComponentProps } from "svelte";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import Icon from "./Icon.svelte";
  import type Select from "./Select.svelte";

  const VIEWPORT_MARGIN_PX = 8;

  let { label, value, options, groups = [], onchange }: ComponentProps<typeof Select> = $props();
  const id = $props.id();
  let root: HTMLElement;
  let trigger: HTMLElement;
  let isOpen = $state(false);
  let searchText = $state("");
  let activeIndex = $state(0);

  const allGroups = $derived([{ title: "", options }, ...groups]);
  const selectedLabel = $derived(allGroups.flatMap((group) => group.options).find(([name]) => name === value)?.[1]);
  const matchingGroups = $derived.by(() => {
    const words = searchText.toLowerCase().split(/\s+/);
    const isMatch = (option: readonly string[]): boolean =>
      words.every((word) => option.join(" ").toLowerCase().includes(word));
    return allGroups
      .map((group) => ({ title: group.title, options: group.options.filter(isMatch) }))
      .filter((group) => group.options.length > 0);
  });
  const matchingValues = $derived(matchingGroups.flatMap((group) => group.options.map(([name]) => name)));

  function openPopup(): void {
    searchText = "";
    activeIndex = Math.max(0, matchingValues.indexOf(value));
    isOpen = true;
  }

  function closePopup(): void {
    trigger.focus();
    isOpen = false;
  }

  function selectValue(selectedValue: string): void {
    closePopup();
    if (selectedValue !== value) onchange(selectedValue);
  }

  function handleSearchKey(event: KeyboardEvent): void {
    const count = matchingValues.length;
    if (event.isComposing) return;
    // The browser then moves the focus on from the trigger.
    if (event.key === "Tab") return closePopup();
    if (event.key === "Escape") closePopup();
    else if (event.key === "Enter") void (count > 0 && selectValue(matchingValues[activeIndex]));
    else if (event.key === "ArrowDown") activeIndex = (activeIndex + 1) % count || 0;
    else if (event.key === "ArrowUp") activeIndex = (activeIndex - 1 + count) % count || 0;
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  function fitInViewport(popup: HTMLElement): void {
    const overflow = popup.getBoundingClientRect().right + VIEWPORT_MARGIN_PX - document.documentElement.clientWidth;
    popup.style.left = `${Math.min(0, -overflow)}px`;
    popup.querySelector("input")!.focus();
  }
</script>

<svelte:window onpointerdown={({ target }) => (isOpen &&= root.contains(target as Node))} />

<div class="field" bind:this={root}>
  <label for={id}>{label}</label>
  <button
    {id}
    type="button"
    role="combobox"
    aria-expanded={isOpen}
    aria-controls={isOpen ? `${id}-list` : undefined}
    bind:this={trigger}
    onclick={() => (isOpen ? closePopup() : openPopup())}
    onkeydown={(event) => {
      if (event.key !== "ArrowDown") return;
      event.preventDefault();
      openPopup();
    }}
  >
    {escapeInvisibleCharacters(selectedLabel ?? value)}<Icon name="down" />
  </button>
  {#if isOpen}
    <div class="menu" {@attach fitInViewport}>
      <input
        role="combobox"
        aria-label="Search the options"
        aria-expanded="true"
        aria-autocomplete="list"
        aria-controls="{id}-list"
        aria-activedescendant={matchingValues.length > 0 ? `${id}-${activeIndex}` : undefined}
        placeholder="Search"
        autocomplete="off"
        autocapitalize="off"
        spellcheck="false"
        bind:value={searchText}
        oninput={() => (activeIndex = 0)}
        onkeydown={handleSearchKey}
      />
      <div id="{id}-list" role="listbox" aria-label="Options" tabindex="-1">
        {#each matchingGroups as group (group.title)}
          <div role="group" aria-label={group.title || undefined}>
            {#if group.title}<div class="title" aria-hidden="true">{group.title}</div>{/if}
            {#each group.options as [option, text] (option)}
              {const index = $derived(matchingValues.indexOf(option))}
              <button
                id="{id}-{index}"
                type="button"
                class={["quiet", { active: index === activeIndex }]}
                role="option"
                tabindex="-1"
                aria-selected={option === value}
                onclick={() => selectValue(option)}
                {@attach index === activeIndex && ((element) => element.scrollIntoView({ block: "nearest" }))}
              >
                {escapeInvisibleCharacters(text)}
              </button>
            {/each}
          </div>
        {/each}
      </div>
      {#if matchingValues.length === 0}<p class="muted" role="status">No match.</p>{/if}
    </div>
  {/if}
</div>

<style>
  .field {
    position: relative;
  }
  button {
    justify-content: space-between;
    font-weight: inherit;
    text-align: left;
    white-space: normal;
    overflow-wrap: anywhere;
  }
  .field > button {
    min-width: 140px;
    max-width: 320px;
    padding-right: 4px;
  }
  .menu {
    top: calc(100% + 4px);
    left: 0;
    display: flex;
    flex-direction: column;
    gap: 4px;
    width: min(340px, 100vw - 16px);
    overflow: hidden;
  }
  [role="listbox"] {
    overflow-y: auto;
    overscroll-behavior: contain;
  }
  .title,
  p {
    padding: 8px 10px 2px;
    color: var(--muted);
    font-size: 11.5px;
    font-weight: 600;
  }
  button.quiet {
    display: flex;
    width: 100%;
    color: var(--ink);
  }
  button.quiet.active {
    background: var(--accent-wash);
    outline: 1px solid var(--accent);
    outline-offset: -1px;
  }
  button.quiet[aria-selected="true"] {
    font-weight: 650;
  }
  @media (pointer: coarse) {
    button.quiet {
      min-height: 40px;
    }
  }
</style>
