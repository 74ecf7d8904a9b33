<script lang="ts">
  import type { Snippet } from "svelte";
  import {
    CORE_COLUMN_USES,
    type DraftField,
    type FieldUse,
    MESSAGE_USES,
  } from "../../../importers/survey/mapping-draft";
  import { escapeInvisibleCharacters, formatPlural } from "../../../util/format";

  /** Of a longer list, only the used fields are shown at first. */
  const MAX_INITIAL_FIELDS = 12;
  const USE_LABELS: Record<FieldUse, string> = {
    none: "Not used",
    events: "Conversation",
    score: "Score",
    factor: "Factor",
    model: "Model",
    scenario: "Scenario",
    condition: "Condition",
    epoch: "Epoch",
    task: "Task",
    judge: "Judge",
    status: "Status",
    id: "Run id",
    system: "System message",
    user: "User message",
    assistant: "Assistant message",
    reasoning: "Reasoning",
    tool_name: "Tool name",
    tool_arguments: "Tool arguments",
    tool_result: "Tool result",
    message: "Message, as it is",
  };

  interface Props {
    fields: DraftField[];
    /** Shows the kinds of a list that is used. Without it, the fields are an event's, and can only be parts of messages. */
    events?: Snippet<[DraftField]>;
    onassign: (field: DraftField, use: FieldUse, name?: string) => void;
  }
  let { fields, events, onassign }: Props = $props();
  let isExpanded = $state(false);
  const shownFields = $derived(
    fields.filter(
      ({ use, type }, index) => isExpanded || index < MAX_INITIAL_FIELDS || use !== "none" || type === "list",
    ),
  );

  function listUses({ type, expression }: DraftField): readonly FieldUse[] {
    if (expression === "@") return ["message"];
    if (!events) return MESSAGE_USES;
    if (type === "list") return ["events"];
    const messageUses = expression.startsWith("path.") ? [] : MESSAGE_USES.filter((use) => use !== "message");
    return type === "text" ? messageUses : ["score", "factor", ...CORE_COLUMN_USES, ...messageUses];
  }
</script>

<ul>
  {#each shownFields as field (field.expression)}
    {const label = $derived(escapeInvisibleCharacters(field.label))}
    {const isOpenList = $derived(field.use === "events")}
    <li class={{ used: field.use !== "none" }}>
      <div class="sample">
        <code>{label}</code>
        {#if !isOpenList}<span class="muted">{escapeInvisibleCharacters(field.example)}</span>{/if}
      </div>
      <div class="row">
        {#if field.use === "score" || field.use === "factor"}
          <input
            aria-label="Name of {label}"
            value={field.name}
            onchange={(event) => onassign(field, field.use, event.currentTarget.value)}
          />
        {/if}
        <select
          aria-label="Use of {label}"
          value={field.use}
          onchange={(event) => onassign(field, event.currentTarget.value as FieldUse)}
        >
          {#each ["none" as const, ...listUses(field)] as use (use)}<option value={use}>
              {USE_LABELS[use]}
            </option>{/each}
        </select>
      </div>
      {#if isOpenList}{@render events?.(field)}{/if}
    </li>
  {/each}
</ul>
{#if shownFields.length < fields.length}
  <div>
    <button class="link" onclick={() => (isExpanded = true)}>
      Show {formatPlural(fields.length - shownFields.length, "more field")}
    </button>
  </div>
{/if}

<style>
  ul {
    padding: 0;
    list-style: none;
  }
  li {
    display: flex;
    flex-wrap: wrap;
    gap: 4px 10px;
    align-items: center;
    padding: 4px 0;
    border-top: 1px solid var(--line);
  }
  .sample {
    flex: 1 1 150px;
    min-width: 0;
    overflow-wrap: anywhere;
  }
  code {
    margin-right: 6px;
  }
  .used > .sample code {
    font-weight: 700;
  }
  .used > .row select {
    border-color: var(--accent);
    background: var(--accent-wash);
  }
  input {
    width: 130px;
  }
  select {
    width: 160px;
  }
</style>
