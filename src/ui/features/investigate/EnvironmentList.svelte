<script lang="ts">
  import starterYaml from "../../../../data/environments/starter.yaml?raw";
  import { validateEnvironmentSize, parseEnvironment } from "../../../investigate/environment-file";
  import { EXAMPLE_ENVIRONMENTS } from "../../../investigate/examples";
  import { formatRoute } from "../../../view-state/route";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { decodeTextFile } from "../../../util/text";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import BatchList from "../batch/BatchList.svelte";
  import { useServices } from "../../app/service-context";
  import { hasSession } from "../../services/session/session";
  import { EXPERIMENT_KINDS, getInvestigateRoute } from "./routes";
  import { EnvironmentStore } from "./environment-store.svelte";

  const { router, getStore } = useServices();
  const environmentStore = getStore(EnvironmentStore);
  const examples = [...EXAMPLE_ENVIRONMENTS].map(([id, yaml]) => parseEnvironment(yaml, id));
  const transcriptsLink = hasSession() ? router.href({}, "trajectories") : "#/studies";
  let fileInput: HTMLInputElement;
  let openError = $state.raw<unknown>();

  /** Also opens invalid YAML, so that it can be fixed in the editor. */
  async function openEnvironmentFile(file: File | undefined): Promise<void> {
    if (!file) return;
    try {
      validateEnvironmentSize(file.size, file.name);
      router.navigate(
        getInvestigateRoute(router, {
          env: environmentStore.add(
            file.name.replace(/\.\w+$/, ""),
            decodeTextFile(new Uint8Array(await file.arrayBuffer()), file.name),
          ),
        }),
      );
    } catch (error) {
      openError = error;
    }
  }

  function ondrop(event: DragEvent): void {
    const [file] = event.dataTransfer?.files ?? [];
    if (!/\.ya?ml$/i.test(file?.name ?? "")) return;
    event.preventDefault();
    void openEnvironmentFile(file);
  }
</script>

<svelte:document {ondrop} />

<h1>Investigate</h1>
<p class="prose muted">
  Turn one transcript into a static environment, with prewritten tool results and no auditor. Confirm that the behaviour
  comes back, then change the text to find what causes it.
</p>

<div class="cards">
  <section class="panel stack">
    <h2>From a transcript</h2>
    <p class="muted">
      Open any transcript and choose Reproduce, or select a sentence in it and choose Test without it. Drafting calls no
      model.
    </p>
    <a class="button primary" href={transcriptsLink}>Choose a transcript</a>
  </section>
  {#each examples as { name, description } (name)}
    <section class="panel stack">
      <h2>Example: {name}</h2>
      <p class="muted">{description}</p>
      <a class="button" href={formatRoute(getInvestigateRoute(router, { env: name }))}>Open {name}</a>
    </section>
  {/each}
</div>

<section class="panel stack">
  <div class="row">
    <h2>Your environments</h2>
    <button onclick={() => fileInput.click()}>Open a YAML file</button>
    <button
      onclick={() =>
        router.navigate(
          getInvestigateRoute(router, { env: environmentStore.add("untitled", starterYaml), tab: "yaml" }),
        )}
    >
      Write a new one
    </button>
    <input
      bind:this={fileInput}
      type="file"
      accept=".yaml,.yml,.json,.txt"
      hidden
      onchange={() => openEnvironmentFile(fileInput.files![0])}
    />
  </div>
  {#if openError}<ErrorNotice error={openError} />{/if}
  {#each environmentStore.all! as { id, name, updatedAt } (id)}
    <p class="environment">
      <a href={formatRoute(getInvestigateRoute(router, { env: id }))}>{escapeInvisibleCharacters(name)}</a>
      <span class="muted">
        {new Date(updatedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}
      </span>
    </p>
  {:else}
    <p class="muted">None yet. Those that you draft, open or edit are listed here.</p>
  {/each}
</section>

<BatchList kinds={EXPERIMENT_KINDS} href={({ id }) => formatRoute(getInvestigateRoute(router, { batch: id }))} />

<style>
  .cards {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(260px, 1fr));
    gap: 14px;
  }
  .cards a {
    align-self: start;
    margin-top: auto;
  }
  .row h2 {
    margin-right: auto;
  }
  .environment {
    display: flex;
    gap: 12px;
    justify-content: space-between;
    padding-top: 10px;
    border-top: 1px solid var(--line);
    overflow-wrap: anywhere;
  }
</style>
