<script lang="ts">
  import { onDestroy, untrack } from "svelte";
  import type { VariantEdit, Environment, EnvironmentError, Variant } from "../../../investigate/environment";
  import { parseEnvironment, replaceVariantsInYaml } from "../../../investigate/environment-file";
  import { EXAMPLE_ENVIRONMENTS } from "../../../investigate/examples";
  import { removeVariant } from "../../../investigate/variants";
  import { formatPlural, toSlug, escapeInvisibleCharacters } from "../../../util/format";
  import Dialog from "../../components/controls/Dialog.svelte";
  import Icon from "../../components/controls/Icon.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import SegmentedControl from "../../components/controls/SegmentedControl.svelte";
  import { downloadBlob } from "../../services/download";
  import { IS_PERSISTENT } from "../../services/storage/indexed-db";
  import { useServices } from "../../app/service-context";
  import VariantDialog from "./VariantDialog.svelte";
  import YamlEditor from "./YamlEditor.svelte";
  import EnvironmentText from "./EnvironmentText.svelte";
  import ExperimentForm from "./ExperimentForm.svelte";
  import VariantList from "./VariantList.svelte";
  import { getInvestigateRoute } from "./routes";
  import type { StoredEnvironment } from "../../services/storage/environment-storage";
  import { EnvironmentStore } from "./environment-store.svelte";

  /** Debounce delay: parsing a long file on every keystroke causes input lag. */
  const PARSE_DELAY_MS = 250;

  let { stored }: { stored: StoredEnvironment } = $props();
  const { router, getStore } = useServices();
  const environmentStore = getStore(EnvironmentStore);
  const environmentId = untrack(() => stored.id);
  /** The YAML to parse until the debounce timer fires. Every keystroke is stored regardless. */
  let textBeforeTyping = $state<string>();
  let parseTimer: ReturnType<typeof setTimeout> | undefined;
  /** Undo stack. An entry applies only while `stored.yaml` equals its `after`. */
  let deletions = $state.raw<{ message: string; before: string; after: string }[]>([]);
  const lastDeletion = $derived(deletions.at(-1)?.after === stored.yaml ? deletions.at(-1) : undefined);
  const yaml = $derived(textBeforeTyping ?? stored.yaml);
  const { environment, parseError } = $derived(tryParseEnvironment(yaml));
  const tab = $derived(!environment || router.params.tab === "yaml" ? "yaml" : "text");
  const isExample = $derived(EXAMPLE_ENVIRONMENTS.has(stored.id));
  let pendingEdit = $state.raw<VariantEdit>();
  let isConfirmingRemoval = $state(false);

  function tryParseEnvironment(text: string): { environment?: Environment; parseError?: EnvironmentError } {
    try {
      return { environment: parseEnvironment(text, "The environment") };
    } catch (error) {
      return { parseError: error as EnvironmentError };
    }
  }

  function saveText(text: string): void {
    environmentStore.save({ ...stored, yaml: text });
  }

  function onTextInput(text: string): void {
    textBeforeTyping ??= stored.yaml;
    saveText(text);
    router.set({ tab: "yaml" }, true);
    clearTimeout(parseTimer);
    parseTimer = setTimeout(finishTyping, PARSE_DELAY_MS);
  }
  onDestroy(() => clearTimeout(parseTimer));

  function finishTyping(): void {
    // Removing the focused field blurs it, after `stored` has changed to another environment or to none.
    if (textBeforeTyping === undefined || stored?.id !== environmentId) return;
    textBeforeTyping = undefined;
    if (environment && environment.name !== stored.name) environmentStore.save({ ...stored, name: environment.name });
  }

  const setVariants = (variants: Variant[]): void => saveText(replaceVariantsInYaml(stored.yaml, variants));

  function deleteVariant(name: string): void {
    const { variants } = environment!;
    const remaining = removeVariant(variants, name);
    const crossCount = variants.length - remaining.length - 1;
    const message = `Deleted “${name}”${crossCount > 0 ? ` and ${formatPlural(crossCount, "cross", "crosses")} of it` : ""}.`;
    const before = stored.yaml;
    setVariants(remaining);
    deletions = [...deletions, { message, before, after: stored.yaml }];
  }

  function undoDeletion(): void {
    saveText(lastDeletion!.before);
    deletions = deletions.slice(0, -1);
  }

  function removeEnvironment(): void {
    const { id } = stored;
    isConfirmingRemoval = false;
    if (!isExample) router.navigate(getInvestigateRoute(router), true);
    environmentStore.remove(id);
  }
</script>

<header class="row">
  <h1>{escapeInvisibleCharacters(environment?.name ?? stored.name)}</h1>
  {#if environment?.organism !== undefined}<span class="tag warn">model organism</span>{/if}
  <span class="row actions">
    {#if stored.sourceRoute}<a class="button" href={stored.sourceRoute}>Source transcript</a>{/if}
    <button
      onclick={() => downloadBlob(`${toSlug(stored.name)}.yaml`, new Blob([stored.yaml], { type: "application/yaml" }))}
    >
      <Icon name="download" />Download
    </button>
    {#if stored.updatedAt}<button class="quiet" onclick={() => (isConfirmingRemoval = true)}>
        {isExample ? "Reset" : "Delete"}
      </button>{/if}
  </span>
</header>
{#if environment?.description}<p class="prose muted">{escapeInvisibleCharacters(environment.description)}</p>{/if}
{#if stored.notes}<Notice>Drafted with no model call. {stored.notes.join(" ")}</Notice>{/if}

<div class="columns">
  <div class="stack">
    <section class="panel stack" aria-label="Environment">
      <div class="controls">
        <SegmentedControl
          label="Environment"
          value={tab}
          options={[
            ["text", "Text"],
            ["yaml", "YAML"],
          ]}
          onchange={(selectedTab) => router.set({ tab: selectedTab === "yaml" ? selectedTab : undefined }, true)}
        />
        <p class="muted check">
          {tab === "text"
            ? "Select text to remove it, reword it or add to it."
            : IS_PERSISTENT
              ? "Changes are saved as you type."
              : "A page opened from a file saves nothing: download your changes."}
        </p>
      </div>
      {#if tab === "text"}
        <EnvironmentText environment={environment!} onedit={(edit) => (pendingEdit = edit)} />
      {:else}
        <YamlEditor value={stored.yaml} error={parseError} oninput={onTextInput} onblur={finishTyping} />
      {/if}
    </section>
    {#if environment}
      <VariantList
        {environment}
        onchange={setVariants}
        ondelete={deleteVariant}
        onnew={() => (pendingEdit = { remove: "" })}
      >
        {#if lastDeletion}
          <Notice>
            {escapeInvisibleCharacters(lastDeletion.message)} <button class="link" onclick={undoDeletion}>Undo</button>
          </Notice>
        {/if}
      </VariantList>
    {/if}
  </div>
  <div class="stack"><ExperimentForm {environment} id={stored.id} /></div>
</div>

{#if pendingEdit && environment}
  <VariantDialog
    {environment}
    initialEdit={pendingEdit}
    onchange={setVariants}
    onclose={() => (pendingEdit = undefined)}
  />
{/if}
{#if isConfirmingRemoval}
  <Dialog
    title={isExample ? "Reset this example?" : "Delete this environment?"}
    onclose={() => (isConfirmingRemoval = false)}
  >
    <p>Your edits and variants will be lost. Experiments that were run on it stay.</p>
    <div class="row">
      <button onclick={() => (isConfirmingRemoval = false)}>Keep it</button>
      <button class="primary" onclick={removeEnvironment}>{isExample ? "Reset" : "Delete"}</button>
    </div>
  </Dialog>
{/if}

<style>
  .actions {
    margin-left: auto;
  }
  .columns {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 400px;
    gap: 14px;
    align-items: start;
  }
  .columns > .stack {
    gap: 14px;
  }
  .check {
    white-space: normal;
  }
  @media (max-width: 980px) {
    .columns {
      grid-template-columns: minmax(0, 1fr);
    }
  }
</style>
