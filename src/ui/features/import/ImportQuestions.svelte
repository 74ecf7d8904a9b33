<script lang="ts">
  import { DEDUPLICATION_ANSWERS } from "../../../importers/copied-files";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import type { ImportEditor } from "./import-editor.svelte";

  const MAX_LISTED_VALUES = 6;

  let { editor }: { editor: ImportEditor } = $props();
  const id = $props.id();
</script>

{#if editor.survey.copyQuestion}
  <section class="panel stack">
    <h2>Equal runs in several files</h2>
    <fieldset class="field">
      <!-- The rest of the message gives the answers as YAML. -->
      <legend>{escapeInvisibleCharacters(editor.survey.copyQuestion.split(DEDUPLICATION_ANSWERS)[0])}</legend>
      <div class="row">
        {#each [true, false] as answer (answer)}
          <label class="check">
            <input
              type="radio"
              name="{id}-copies"
              checked={editor.setup?.deduplicate === answer}
              onchange={() => editor.answerCopyQuestion(answer)}
            />
            {answer ? "The same runs: count each once" : "Repeats: count them all"}
          </label>
        {/each}
      </div>
    </fieldset>
  </section>
{/if}
{#if editor.countQuestions.length > 0}
  <section class="panel stack">
    <h2>Tables of counts</h2>
    {#each editor.countQuestions as question, index (question.path)}
      <fieldset class="field">
        <legend>{escapeInvisibleCharacters(`${question.path}: ${question.text}`)}</legend>
        <div class="row">
          {#each [true, false] as answer (answer)}
            <label class="check">
              <input
                type="radio"
                name="{id}-{index}"
                checked={question.answer === answer}
                onchange={() => editor.answerCountQuestion(question, answer)}
              />
              {answer ? "Yes, expand it to its trials" : "No, each row is one run"}
            </label>
          {/each}
        </div>
      </fieldset>
    {/each}
  </section>
{/if}
{#if editor.choices.directoryFactors.length > 0}
  <section class="panel stack">
    <h2>Factors from the recognised files' directories</h2>
    {#each editor.choices.directoryFactors as factor (factor.depth)}
      <div class="row">
        <label class="directory">
          <input type="checkbox" bind:checked={factor.isEnabled} />
          {escapeInvisibleCharacters(factor.values.slice(0, MAX_LISTED_VALUES).join(", "))}{factor.values.length >
          MAX_LISTED_VALUES
            ? ", …"
            : ""}
        </label>
        <input
          aria-label="Factor name for directory {factor.depth + 1}"
          disabled={!factor.isEnabled}
          bind:value={factor.factorName}
        />
      </div>
    {/each}
  </section>
{/if}

<style>
  .field > legend:first-child {
    color: inherit;
    font: inherit;
    overflow-wrap: anywhere;
  }
  .directory {
    flex: 1 1 160px;
    overflow-wrap: anywhere;
  }
</style>
