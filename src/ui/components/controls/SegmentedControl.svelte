<script lang="ts">
  interface Props {
    label: string;
    value: string;
    options: (readonly [value: string, label: string])[];
    onchange: (value: string) => void;
  }
  let { label, value, options, onchange }: Props = $props();
  const name = $props.id();
</script>

<fieldset class="field">
  <legend>{label}</legend>
  <div>
    {#each options as [option, text] (option)}
      <label><input type="radio" {name} checked={option === value} onchange={() => onchange(option)} />{text}</label>
    {/each}
  </div>
</fieldset>

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    align-self: start;
    padding: 2px;
    border: 1px solid var(--edge);
    border-radius: var(--radius);
    background: var(--panel);
  }
  label {
    position: relative;
    padding: 2.5px 10px;
    border-radius: 4px;
    color: var(--muted);
    font-weight: 500;
  }
  label:has(:checked) {
    background: var(--accent-wash);
    color: var(--accent);
  }
  label:has(:focus-visible) {
    outline: 2px solid var(--accent);
  }
  input {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    margin: 0;
    opacity: 0;
    cursor: pointer;
  }
</style>
