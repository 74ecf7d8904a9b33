<script lang="ts">
  import type { TablePreview } from "../../../importers/tables/preview";
  import type { TableRule } from "../../../study/config-schema";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import Select from "../../components/controls/Select.svelte";

  interface Props {
    table: TablePreview;
    rule: TableRule;
    onchange: (counts: TableRule["counts"]) => void;
  }
  let { table, rule, onchange }: Props = $props();

  // The rule comes first, since the preview lags behind an edit.
  const counts = $derived(rule.counts ?? table.counts ?? false);
  const eventHeadings = $derived(counts ? [counts.events ?? []].flat() : []);
  const numericHeadings = $derived([
    ...new Set(
      table.columns
        .filter(({ heading, examples }) => heading && examples.some((text) => /^\d[\d,.]*$/.test(text)))
        .map(({ heading }) => heading),
    ),
  ]);

  function setCounts(trials: string, headings: string[]): void {
    const events = headings.filter((heading) => heading !== trials);
    const rates = counts && counts.rates;
    onchange(
      trials !== "" && {
        ...(events.length > 0 && { events: events.length === 1 ? events[0] : events }),
        ...(rates && { rates }),
        trials,
      },
    );
  }
</script>

{#if numericHeadings.length > 1}
  <div class="controls">
    <Select
      label="Each row stands for"
      value={counts ? counts.trials : ""}
      options={[["", "one run"], ...numericHeadings.map((heading) => [heading, `“${heading}” trials`] as const)]}
      onchange={(trials) => setCounts(trials, eventHeadings)}
    />
    {#if counts}
      <fieldset class="field">
        <legend>Columns that count events</legend>
        <div class="controls">
          {#each numericHeadings.filter((heading) => heading !== counts.trials) as heading (heading)}
            <label>
              <input
                type="checkbox"
                checked={eventHeadings.includes(heading)}
                onchange={({ currentTarget: { checked } }) =>
                  setCounts(
                    counts.trials,
                    checked ? [...eventHeadings, heading] : eventHeadings.filter((other) => other !== heading),
                  )}
              />
              {escapeInvisibleCharacters(heading)}
            </label>
          {/each}
        </div>
      </fieldset>
    {/if}
  </div>
{/if}

<style>
  label {
    display: flex;
    gap: 6px;
    align-items: center;
    min-height: 30px;
    overflow-wrap: anywhere;
  }
</style>
