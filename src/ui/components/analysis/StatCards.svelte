<script lang="ts">
  /** A row of headline numbers. */
  let { stats }: { stats: { name: string; value: string; detail: string; href?: string }[] } = $props();
</script>

<dl>
  {#each stats as { name, value, detail, href } (name)}
    <div class="panel">
      <dt class="muted">{name}</dt>
      <dd class="value numeric">
        {#if href}<a {href}>{value}</a>{:else}{value}{/if}
      </dd>
      <dd class="muted">{detail}</dd>
    </div>
  {/each}
</dl>

<style>
  dl {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(170px, 1fr));
    gap: 10px;
  }
  .value {
    font-size: 24px;
    font-weight: 620;
    letter-spacing: -0.02em;
  }
  a {
    color: inherit;
    text-decoration-color: var(--edge);
    text-decoration-thickness: 1px;
    text-underline-offset: 4px;
  }
</style>
