<script lang="ts">
  import type { TablePreview } from "../../../importers/tables/preview";
  import { parseStatus } from "../../../importers/column-aliases";
  import { STATUSES, type Status } from "../../../study/columns";
  import type { TableRule } from "../../../study/config-schema";
  import { formatPlural, escapeInvisibleCharacters } from "../../../util/format";
  import ErrorNotice from "../../components/controls/ErrorNotice.svelte";
  import Notice from "../../components/controls/Notice.svelte";
  import SegmentedControl from "../../components/controls/SegmentedControl.svelte";
  import Select from "../../components/controls/Select.svelte";
  import TableCountRule from "./TableCountRule.svelte";
  import TableColumnMapping from "./TableColumnMapping.svelte";

  let { table, rule, onchange }: { table: TablePreview; rule: TableRule; onchange: (rule: TableRule) => void } =
    $props();
  const id = $props.id();
  const usage = $derived(rule.use ?? table.use);
  const updateRule = (changes: TableRule): void => onchange({ ...rule, ...changes });
  const unknownStatuses = $derived(table.statuses.filter((sourceValue) => !parseStatus(sourceValue)));
  const toOptions = (labels: readonly string[]): [string, string][] =>
    labels.map((sourceValue) => [sourceValue, escapeInvisibleCharacters(sourceValue)]);

  /** Returns a copy of `map` with `key` set to `value`, or removed if `value` is empty. */
  function withEntry<T extends string>(map: Record<string, T> = {}, key: string, value: T | ""): Record<string, T> {
    const otherEntries = Object.entries(map).filter(([other]) => other !== key);
    return Object.fromEntries(value ? [...otherEntries, [key, value]] : otherEntries);
  }
</script>

<section class="stack" aria-labelledby={id}>
  <header class="controls">
    <h3 {id}>
      {escapeInvisibleCharacters(table.path)} <span class="muted">{formatPlural(table.rowCount, "row")}</span>
    </h3>
    <SegmentedControl
      label="Use it as"
      value={usage === "offered" ? "skip" : usage}
      options={[
        ["join", "A join"],
        ["rows", "New trajectories"],
        ["skip", "Nothing"],
      ]}
      onchange={(selectedUsage) => updateRule({ use: selectedUsage as TableRule["use"] })}
    />
  </header>
  {#if usage === "offered"}
    <p class="muted">
      {table.setupProblem
        ? "Not used yet."
        : table.problem
          ? "Not used yet. A join needs its key set first."
          : `Not used yet. As a join, ${table.match}.`}
    </p>
  {:else if usage !== "skip" && table.countQuestion}
    {const { text, counts } = $derived(table.countQuestion)}
    <Notice level="warn">
      <div class="stack">
        <p><b>{escapeInvisibleCharacters(text)}</b> No rate column confirms it, so the table is not used yet.</p>
        <div class="controls">
          <button class="primary" onclick={() => updateRule({ counts })}>Yes, expand the trials</button>
          <button onclick={() => updateRule({ counts: false })}>No, each row is one run</button>
        </div>
      </div>
    </Notice>
  {:else if usage !== "skip"}
    {#if usage === "rows"}<TableCountRule {table} {rule} onchange={(counts) => updateRule({ counts })} />{/if}
    <TableColumnMapping
      {table}
      {rule}
      isJoin={usage === "join"}
      onrole={(columnName, role) => updateRule({ columns: withEntry(rule.columns, columnName, role) })}
      onkey={(columnName, studyColumn) => {
        const currentKeys = Object.fromEntries(table.keys.map((key) => [key.heading, key.studyColumn]));
        updateRule({ on: withEntry(rule.on ?? currentKeys, columnName, studyColumn) });
      }}
    />
    {#each usage === "join" ? table.keys.filter(({ unmatchedValues }) => unmatchedValues.length > 0) : [] as key (key.heading)}
      <fieldset class="field">
        <legend>Which {key.studyColumn} each {escapeInvisibleCharacters(key.heading)} means</legend>
        <div class="controls">
          {#each key.unmatchedValues as sourceValue (sourceValue)}
            <Select
              label={escapeInvisibleCharacters(sourceValue)}
              value={rule.aliases?.[sourceValue] ?? ""}
              options={[["", "no match"], ...toOptions(key.choices)]}
              onchange={(studyValue) => updateRule({ aliases: withEntry(rule.aliases, sourceValue, studyValue) })}
            />
          {/each}
        </div>
      </fieldset>
    {/each}
    {#if unknownStatuses.length > 0}
      <fieldset class="field">
        <legend>What each status means. Rates count ok and cut_off.</legend>
        <div class="controls">
          {#each unknownStatuses as sourceValue (sourceValue)}
            <Select
              label={escapeInvisibleCharacters(sourceValue)}
              value={rule.status?.[sourceValue] ?? ""}
              options={[["", "choose"], ...toOptions(STATUSES)]}
              onchange={(status) => updateRule({ status: withEntry(rule.status, sourceValue, status as Status) })}
            />
          {/each}
        </div>
      </fieldset>
    {/if}
    <div class="controls">
      <label class="field">
        <span>Judge of these scores</span>
        <input
          placeholder="as the table says"
          value={rule.judge ?? ""}
          onchange={(event) => updateRule({ judge: event.currentTarget.value.trim() })}
        />
      </label>
      {#if table.isText}
        <Select
          label="Decimal mark"
          value={rule.decimal ?? ""}
          options={[
            ["", "as the table shows"],
            [".", "point: 1.5"],
            [",", "comma: 1,5"],
          ]}
          onchange={(decimalSeparator) =>
            updateRule({ decimal: (decimalSeparator || undefined) as TableRule["decimal"] })}
        />
      {/if}
    </div>
    <div class="stack stale" role="status">
      {#if table.problem}<ErrorNotice error={table.problem} />{/if}
      {#if !table.problem && table.notes.length > 0}
        <ul class="prose">
          {#each table.notes as note, i (i)}<li>{escapeInvisibleCharacters(note)}</li>{/each}
        </ul>
      {/if}
    </div>
  {/if}
</section>

<style>
  section {
    padding-top: 12px;
    border-top: 1px solid var(--line);
  }
  h3 {
    flex: 1 1 200px;
    align-self: center;
    overflow-wrap: anywhere;
  }
  h3 span {
    font-weight: 400;
    white-space: nowrap;
  }
  fieldset > legend:first-child {
    color: var(--ink);
    font-size: 13px;
  }
  ul {
    padding-left: 18px;
  }
  li::first-letter {
    text-transform: uppercase;
  }
</style>
