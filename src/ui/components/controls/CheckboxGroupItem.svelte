<script lang="ts">
  /** `selected` keeps the order of `options`, whatever the order of the clicks. */
  let { value, options, selected = $bindable() }: { value: string; options: string[]; selected: string[] } = $props();

  function setChecked(isChecked: boolean): void {
    selected = options.filter((other) => (other === value ? isChecked : selected.includes(other)));
  }
</script>

<input type="checkbox" bind:checked={() => selected.includes(value), setChecked} />
