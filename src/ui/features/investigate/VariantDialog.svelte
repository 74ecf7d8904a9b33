<script lang="ts">
  import { untrack } from "svelte";
  import { formatEnvironmentDiff } from "../../../investigate/environment-diff";
  import type { VariantEdit, Environment, Variant } from "../../../investigate/environment";
  import { buildArms, createEditVariant, addVariants } from "../../../investigate/variants";
  import { getErrorMessage } from "../../../util/errors";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import Dialog from "../../components/controls/Dialog.svelte";
  import SegmentedControl from "../../components/controls/SegmentedControl.svelte";
  import TextDiff from "./TextDiff.svelte";

  interface Props {
    environment: Environment;
    initialEdit: VariantEdit;
    onchange: (variants: Variant[]) => void;
    onclose: () => void;
  }
  let { environment, initialEdit, onchange, onclose }: Props = $props();
  const initialValues = untrack(() => initialEdit);
  let kind = $state(initialValues.replace ? "reword" : initialValues.after ? "add" : "remove");
  let searchText = $state(initialValues.remove ?? initialValues.replace ?? initialValues.after ?? "");
  let text = $state(initialValues.with ?? "");
  let name = $state("");

  const edit = $derived.by((): VariantEdit | undefined => {
    if (kind === "add") return text.trim() ? { ...(searchText.trim() && { after: searchText }), add: text } : undefined;
    if (!searchText.trim()) return undefined;
    return kind === "remove" ? { remove: searchText } : { replace: searchText, with: text };
  });
  const proposedVariant = $derived(edit && createEditVariant(environment, edit));
  const { variants, diff, errorMessage } = $derived.by(
    (): { variants?: Variant[]; diff?: string; errorMessage?: string } => {
      if (!proposedVariant) return {};
      try {
        const edited = addVariants(environment, [{ ...proposedVariant, name: name.trim() || proposedVariant.name }]);
        return {
          variants: edited.variants,
          diff: formatEnvironmentDiff(environment, buildArms(edited).at(-1)!.environment),
        };
      } catch (error) {
        return { errorMessage: getErrorMessage(error) };
      }
    },
  );

  function onsubmit(event: Event): void {
    event.preventDefault();
    onchange(variants!);
    onclose();
  }
</script>

<Dialog title="New variant" {onclose}>
  <form class="stack" {onsubmit}>
    <SegmentedControl
      label="Edit"
      value={kind}
      options={[
        ["remove", "Remove"],
        ["reword", "Reword"],
        ["add", "Add"],
      ]}
      onchange={(selectedKind) => (kind = selectedKind)}
    />
    <label class="field">
      <span>
        {kind === "add"
          ? "After this text (or, if empty, at the end of the system prompt)"
          : "This text, wherever it occurs"}
      </span>
      <textarea rows="3" bind:value={searchText}></textarea>
    </label>
    {#if kind !== "remove"}
      <label class="field"><span>New text</span><textarea rows="3" bind:value={text}></textarea></label>
    {/if}
    <label class="field"><span>Name</span><input bind:value={name} placeholder={proposedVariant?.name} /></label>
    {#if diff}<TextDiff {diff} />{/if}
    <p class="error" role="status">
      {errorMessage ? `Not yet a variant: ${escapeInvisibleCharacters(errorMessage)}.` : ""}
    </p>
    <div class="row">
      <button type="button" onclick={onclose}>Cancel</button>
      <button class="primary" disabled={!variants}>Add the variant</button>
    </div>
  </form>
</Dialog>

<style>
  .error {
    color: var(--warn);
    overflow-wrap: anywhere;
  }
  textarea {
    resize: vertical;
  }
</style>
