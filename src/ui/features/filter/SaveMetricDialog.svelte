<script lang="ts">
  import { untrack } from "svelte";
  import { listFieldNames } from "../../../query/filter/fields";
  import { isReservedName } from "../../../study/columns";
  import type { Derivation } from "../../../study/derived-columns";
  import { escapeInvisibleCharacters, toColumnName } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Dialog from "../../components/controls/Dialog.svelte";
  import SegmentedControl from "../../components/controls/SegmentedControl.svelte";
  import { useAsyncResource } from "../../services/session/async-resource.svelte";
  import { readSavedDerivations } from "../../services/session/saved-derivations";
  import { useSession } from "../../services/session/session";
  import { removeDerivation, saveDerivation } from "./save-derivation";

  let { filter, onclose }: { filter: string; onclose: () => void } = $props();
  const services = useServices();
  const session = useSession();
  let section = $state<Derivation["section"]>("metrics");
  // The filter's last words are its most specific, as in tool:/pkill/.
  let label = $state(untrack(() => (filter.match(/[\p{L}\p{N}]+/gu) ?? []).slice(-3).join("_")));
  const name = $derived(toColumnName(label));
  const isNameTaken = $derived(isReservedName(name) || listFieldNames(session.manifest).includes(name));
  const savedResource = useAsyncResource(() => readSavedDerivations(session));

  function submitForm(event: SubmitEvent): void {
    event.preventDefault();
    void saveDerivation(services, session, { section, name, when: filter });
    onclose();
  }
</script>

<Dialog title="Save as metric" {onclose}>
  <form class="stack" onsubmit={submitForm}>
    <p>
      True for each trajectory that matches <code>{escapeInvisibleCharacters(filter)}</code>, and false for the others.
      It is missing where the filter cannot be decided, as for a run with no transcript.
    </p>
    <label class="field">
      <span>Name</span>
      <!-- svelte-ignore a11y_autofocus -->
      <input
        required
        autofocus
        spellcheck="false"
        bind:value={label}
        onfocus={(event) => event.currentTarget.select()}
      />
    </label>
    {#if isNameTaken}<p role="alert">The name “{name}” is in use. Choose another.</p>{/if}
    <SegmentedControl
      label="Use as"
      value={section}
      options={[
        ["metrics", "Metric, to measure its rate"],
        ["factors", "Factor, to group by"],
      ]}
      onchange={(value) => (section = value as Derivation["section"])}
    />
    <p class="muted">
      {session.isLocal
        ? "The definition is stored in the set-up."
        : "The definition is stored in this browser and in this page's URL, so links carry it."}
    </p>
    <div class="row">
      <button class="primary" disabled={isNameTaken || !label.trim()}>Save</button>
      <button type="button" onclick={onclose}>Cancel</button>
    </div>
    {#if savedResource.value?.length}
      <h3>Saved in this browser</h3>
      {#each savedResource.value as saved (saved.name)}
        <p>
          <code>{escapeInvisibleCharacters(`${saved.name}: ${saved.when}`)}</code>
          <button
            type="button"
            class="link"
            aria-label="Remove {saved.name}"
            onclick={() => removeDerivation(services, session, saved.name).then(onclose)}
          >
            Remove
          </button>
        </p>
      {/each}
    {/if}
  </form>
</Dialog>

<style>
  code {
    overflow-wrap: anywhere;
  }
</style>
