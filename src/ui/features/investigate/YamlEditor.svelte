<script lang="ts">
  import { sum } from "d3-array";
  import type { EnvironmentError } from "../../../investigate/environment";
  import { escapeInvisibleCharacters } from "../../../util/format";
  import Notice from "../../components/controls/Notice.svelte";

  interface Props {
    value: string;
    error?: EnvironmentError;
    oninput: (text: string) => void;
    onblur: () => void;
  }
  let { value, error, oninput, onblur }: Props = $props();
  const id = $props.id();
  const lines = $derived(value.split(/\r?\n/));
  let textarea: HTMLTextAreaElement;
  let lineNumberGutter: HTMLElement;

  function goToLine(line: number): void {
    const start = sum(lines.slice(0, line - 1), ({ length }) => length + 1);
    textarea.setSelectionRange(start, start);
    textarea.focus({ preventScroll: true });
    lineNumberGutter.children[line - 1]?.scrollIntoView({ block: "center" });
  }
</script>

<div class="editor mono">
  <div class="content">
    <!-- A transparent copy of the text wraps like the textarea, which aligns the line gutter. -->
    <div class="gutter" aria-hidden="true" bind:this={lineNumberGutter}>
      {#each lines as line, i (i)}<div class={{ invalid: error?.line === i + 1 }}>{line}</div>{/each}
    </div>
    <textarea
      bind:this={textarea}
      {value}
      oninput={() => oninput(textarea.value)}
      {onblur}
      aria-label="YAML"
      aria-invalid={!!error}
      aria-describedby={id}
      spellcheck="false"
      autocapitalize="off"></textarea>
  </div>
</div>
<div {id}>
  {#if error}
    <Notice level="danger">
      {escapeInvisibleCharacters(error.message)}
      {#if error.line}<button class="link" onclick={() => goToLine(error.line!)}>Go to line {error.line}</button>{/if}
    </Notice>
  {:else}
    <p class="muted" role="status">The environment is valid.</p>
  {/if}
</div>

<style>
  .editor {
    max-height: 58vh;
    overflow-y: auto;
    border: 1px solid var(--edge);
    border-radius: var(--radius);
    background: var(--sunken);
    line-height: 1.6;
  }
  .editor:focus-within {
    outline: 2px solid var(--accent);
  }
  .content {
    position: relative;
  }
  .gutter {
    min-height: 200px;
    padding: 8px 0;
    counter-reset: line;
  }
  .gutter div {
    position: relative;
    min-height: 1lh;
    padding: 0 8px 0 48px;
    color: transparent;
    white-space: pre-wrap;
    overflow-wrap: break-word;
    counter-increment: line;
  }
  .gutter div::before {
    position: absolute;
    left: 0;
    width: 38px;
    color: var(--muted);
    text-align: right;
    content: counter(line);
  }
  .invalid {
    background: var(--danger-wash);
    box-shadow: inset 3px 0 var(--danger);
  }
  textarea {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    padding: 8px 8px 8px 48px;
    overflow: hidden;
    border: 0;
    outline: none;
    background: none;
    resize: none;
  }
</style>
