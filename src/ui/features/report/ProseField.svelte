<script lang="ts">
  interface Props {
    label: string;
    value: string;
    placeholder: string;
    isSingleLine?: boolean;
    /** Whether the placeholder is printed in place of an empty value. */
    printsPlaceholder?: boolean;
    onedit: (text: string) => void;
  }
  let { label, value, placeholder, isSingleLine = false, printsPlaceholder = false, onedit }: Props = $props();
</script>

<!-- The span gives the field the height of its text, and replaces it in print, where a textarea would be cut off. -->
<span class={["field-box", { unprinted: !value && !printsPlaceholder, solid: printsPlaceholder }]}>
  <span aria-hidden="true">{value || placeholder}&nbsp;</span>
  <textarea
    aria-label={label}
    rows="1"
    {placeholder}
    {value}
    onkeydown={(event) => isSingleLine && event.key === "Enter" && !event.isComposing && event.preventDefault()}
    oninput={(event) => onedit(event.currentTarget.value)}></textarea>
</span>

<style>
  .field-box {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    margin-inline: -7px;
  }
  .field-box > * {
    grid-area: 1 / 1;
    padding: 4px 6px;
    border: 1px solid transparent;
    letter-spacing: inherit;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .field-box > span {
    visibility: hidden;
  }
  textarea {
    overflow: hidden;
    background: none;
    resize: none;
  }
  textarea:hover {
    border-color: var(--line);
  }
  textarea::placeholder {
    color: var(--muted);
  }
  .solid textarea:not(:focus)::placeholder {
    color: inherit;
  }
  @media print {
    .field-box {
      display: block;
    }
    .field-box > span {
      display: block;
      visibility: visible;
    }
    textarea,
    .unprinted {
      display: none;
    }
  }
</style>
