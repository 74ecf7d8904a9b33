<script lang="ts">
  import { parseTagNames } from "../../../analysis/annotations/annotations";
  import { formatPlural } from "../../../util/format";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Select from "../../components/controls/Select.svelte";
  import type { AnnotationStore } from "../../services/annotations/annotation-store.svelte";
  import { useSession } from "../../services/session/session";
  import ReviewerControls from "../review/ReviewerControls.svelte";
  import ReviewerList from "../review/ReviewerList.svelte";
  import { downloadAnnotations, importAnnotations } from "./annotation-files";

  let { store }: { store: AnnotationStore } = $props();
  const session = useSession();
  const ownNames = $derived([...new Set(store.self.tags.map(({ name }) => name))].sort());
  let selectedName = $state("");
  const oldName = $derived(ownNames.includes(selectedName) ? selectedName : ownNames[0]);
  let newName = $state("");
  let renameError = $state.raw<unknown>();

  function renameTag(event: SubmitEvent): void {
    event.preventDefault();
    try {
      const names = parseTagNames(newName);
      if (names.length !== 1) throw new Error(`Expected one new name, with no comma, but got ${names.length}`);
      store.renameTag(oldName, names[0]);
      [selectedName, newName, renameError] = [names[0], "", undefined];
    } catch (cause) {
      renameError = cause;
    }
  }
</script>

<section class="panel stack" aria-label="Manage tags and notes">
  <h2>Manage tags and notes</h2>
  <p class="muted prose">
    They are saved in this browser, and are not part of the study. Importing a colleague's export merges it with yours.
  </p>
  <ReviewerList
    title="Reviewers"
    people={store.people}
    self={store.self}
    links={store.log.links}
    formatContribution={({ tags, notes }) => {
      const noteCount = notes.filter(({ text }) => text.trim()).length;
      return tags.length + noteCount > 0
        ? `${formatPlural(tags.length, "tag")} and ${formatPlural(noteCount, "note")}`
        : undefined;
    }}
    onlinks={(links) => store.add({ links })}
  />
  <ReviewerControls
    nameLabel="You are tagging as"
    name={store.reviewer.name}
    onrename={(name) => store.renameReviewer(name)}
    importLabel="Import tags and notes"
    fileKind="tags"
    onimport={(file) => importAnnotations(session, store, file)}
  >
    <button disabled={store.annotationsById.size === 0} onclick={() => downloadAnnotations(session, store)}>
      Export tags and notes
    </button>
  </ReviewerControls>
  {#if oldName}
    <form class="controls" onsubmit={renameTag}>
      <Select
        label="Rename your tag"
        value={oldName}
        options={ownNames.map((name) => [name, name])}
        onchange={(name) => (selectedName = name)}
      />
      <label class="field"><span>New name</span><input required autocapitalize="off" bind:value={newName} /></label>
      <button>Rename</button>
    </form>
    {#if renameError}<ErrorNotice error={renameError} />{/if}
  {/if}
</section>
