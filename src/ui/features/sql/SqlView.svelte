<script lang="ts">
  import { onDestroy, untrack } from "svelte";
  import * as z from "zod/mini";
  import { listSqlExamples } from "../../../view-state/sql-examples";
  import type { ViewState } from "../../../view-state/view-state";
  import { formatTrajectoryCount } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import QueryLoadingIndicator from "../../components/controls/QueryLoadingIndicator.svelte";
  import SearchReport from "../search/SearchReport.svelte";
  import { useDraft } from "../../services/storage/draft.svelte";
  import { useSession } from "../../services/session/session";
  import { SqlConsole } from "./sql-console.svelte";
  import SqlResultTable from "./SqlResultTable.svelte";
  import SchemaBrowser from "./SchemaBrowser.svelte";

  let { view }: { view: ViewState } = $props();
  const { router } = useServices();
  const session = useSession();
  const { queryManager } = session;
  const sqlConsole = new SqlConsole(session);
  onDestroy(() => sqlConsole.close());

  const sql = $derived(router.params.sql ?? "");
  const outcome = $derived(sqlConsole.outcome);
  const missingTranscriptCount = $derived(Math.max(0, ...Object.values(sqlConsole.missingCountByTable)));
  // `linkedSql` is the `sql` parameter at the time of the edit. A different `sql` parameter overrides the draft.
  const draft = useDraft("sql", z.object({ text: z.string(), linkedSql: z.string() }));
  const editorText = $derived(draft.value && (!sql || draft.value.linkedSql === sql) ? draft.value.text : sql);
  let editor: HTMLTextAreaElement;
  /** The last query submitted by the user rather than by a URL. A new object reruns the same text. */
  let request = $state.raw<{ sql: string }>();

  // Wait for the session's engine: the console reuses its compiled module, so DuckDB is downloaded once.
  $effect(() => {
    const [text, isUserInitiated, isEngineReady] = [sql, request?.sql === sql, queryManager.isReady];
    untrack(() => (text.trim() && isEngineReady ? sqlConsole.run(text, isUserInitiated) : sqlConsole.clear()));
  });

  function submitQuery(text: string): void {
    request = { sql: text };
    draft.value = { text, linkedSql: text };
    router.set({ sql: text });
  }

  function setEditorText(text: string): void {
    draft.value = { text, linkedSql: sql };
  }

  function insertAtCursor(name: string): void {
    editor.setRangeText(name, editor.selectionStart, editor.selectionEnd, "end");
    setEditorText(editor.value);
    editor.focus();
  }
</script>

<div class="page">
  <h1>SQL</h1>
  <div class="columns">
    <div class="stack main">
      <section class="panel stack" aria-label="Query">
        <textarea
          class="mono"
          aria-label="SQL"
          placeholder="SELECT model, count(*) FROM trajectories GROUP BY ALL"
          spellcheck="false"
          autocapitalize="off"
          bind:this={editor}
          bind:value={() => editorText, setEditorText}
          onkeydown={({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && submitQuery(editorText)}
        ></textarea>
        <div class="row">
          <button class="primary" disabled={!editorText.trim()} onclick={() => submitQuery(editorText)}>Run</button>
          {#if outcome.state === "running"}<button onclick={() => sqlConsole.cancel()}>Cancel</button>{/if}
          <span class="muted">Ctrl+Enter runs one DuckDB SELECT, on the whole study and every status.</span>
        </div>
        <div class="row examples" role="group" aria-label="Examples">
          {#each listSqlExamples(view) as example (example.title)}
            <button onclick={() => submitQuery(example.sql)}>{example.title}</button>
          {/each}
        </div>
      </section>

      <section class="panel stack" aria-label="Result">
        {#if sqlConsole.searches.length > 0}<SearchReport searches={sqlConsole.searches} />{/if}
        {#if sql.trim() && !queryManager.isReady}
          <QueryLoadingIndicator />
        {:else if outcome.state === "idle"}
          <p class="placeholder">Write a query, or start from an example.</p>
        {:else if outcome.state === "running"}
          <div class="placeholder" role="status">
            {#if outcome.table}
              Reading the transcripts into {outcome.table}…
              <progress value={outcome.progress} aria-label="Loading {outcome.table}"></progress>
            {:else}
              Running…
            {/if}
          </div>
        {:else if outcome.state === "stopped"}
          <p class="placeholder" role="status">{outcome.reason}</p>
        {:else if outcome.state === "needs messages"}
          <Notice>
            This query reads <code>messages</code>, which puts the text of {formatTrajectoryCount(
              session.manifest.trajectories,
            )} in memory.
            <button class="link" onclick={() => submitQuery(sql)}>Load messages and run</button>
          </Notice>
        {:else if outcome.state === "failed"}
          <ErrorNotice error={outcome.error} />
        {:else}
          {#key outcome}<SqlResultTable {sql} {...outcome} />{/key}
          {#if missingTranscriptCount > 0}
            <p class="muted">
              There are no judgments or messages for {formatTrajectoryCount(missingTranscriptCount)} with no transcript.
            </p>
          {/if}
        {/if}
      </section>
    </div>
    <SchemaBrowser oninsert={insertAtCursor} />
  </div>
</div>

<style>
  .columns {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 270px;
    gap: 14px;
    align-items: start;
  }
  .main {
    gap: 14px;
  }
  textarea {
    width: 100%;
    padding: 10px;
    background: var(--sunken);
    font-size: 13px;
    line-height: 1.5;
    resize: vertical;
    min-height: 130px;
    max-height: 50vh;
    field-sizing: content;
  }
  .examples {
    gap: 6px;
    padding-top: 10px;
    border-top: 1px solid var(--line);
  }
  .examples button {
    min-height: 26px;
    padding: 2px 10px;
    border-color: var(--line);
    border-radius: 13px;
    font-size: 12px;
    font-weight: 400;
  }
  @media (max-width: 900px) {
    .columns {
      grid-template-columns: minmax(0, 1fr);
    }
  }
</style>
