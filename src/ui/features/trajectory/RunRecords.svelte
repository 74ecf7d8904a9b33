<script lang="ts">
  import type { Value } from "../../../study/columns";
  import { hasDifferentModel } from "../../../study/model-names";
  import { EDITED_SCORES_COLUMN, EPOCHS_REDUCER_COLUMN, SAMPLE_RETRIES_COLUMN } from "../../../study/run-records";
  import { escapeInvisibleCharacters, formatPlural } from "../../../util/format";
  import Notice from "../../components/controls/Notice.svelte";

  /** `getValue` gives null for a column that the study lacks. */
  let { getValue }: { getValue: (column: string) => Value } = $props();

  const records = $derived.by(() => {
    const columns = ["model", "served_model", EDITED_SCORES_COLUMN, SAMPLE_RETRIES_COLUMN, EPOCHS_REDUCER_COLUMN];
    const [model, servedModel, editedScores, retryCount, reducer] = columns.map(getValue);
    const isSubstituted = model && servedModel && hasDifferentModel(String(model), String(servedModel));
    return [
      isSubstituted && ["Another model replied.", `The provider served ${servedModel}.`],
      editedScores && ["Edited score.", `The value of ${editedScores} was changed after scoring.`],
      retryCount && ["Retried.", `This run follows ${formatPlural(Number(retryCount), "failed attempt")}.`],
      reducer && [`Epoch reducer: ${reducer}.`, "The log's results combine this run with the sample's other epochs."],
    ].filter((record) => Array.isArray(record));
  });
</script>

{#each records as [title, text] (title)}
  <Notice level="warn"><b>{escapeInvisibleCharacters(title)}</b> {escapeInvisibleCharacters(text)}</Notice>
{/each}
