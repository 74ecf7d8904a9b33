<script lang="ts">
  import { escapeInvisibleCharacters } from "../../../util/format";
  import { useServices } from "../../app/service-context";
  import Notice from "../../components/controls/Notice.svelte";
  import { ScenarioEditorState } from "./scenario-editor-state.svelte";

  const { getStore } = useServices();
  const scenarioEditorState = getStore(ScenarioEditorState);
</script>

{#each scenarioEditorState.unsavedDrafts as record (record.key)}
  <Notice level="warn">
    “{escapeInvisibleCharacters(record.draft.title.trim() || "Untitled")}” has unsaved changes.
    <button class="link" onclick={() => scenarioEditorState.resume(record)}>Continue editing</button>
  </Notice>
{/each}
