<svelte:options namespace="svg" />

<script lang="ts">
  import type { Estimate } from "../../../stats/interval";

  interface Props {
    value: Estimate;
    x: (value: number) => number;
    y: number;
    colour: string;
    isOpen?: boolean;
  }
  let { value, x, y, colour, isOpen = false }: Props = $props();
  const [fill, stroke] = $derived(isOpen ? ["var(--panel)", colour] : [colour, "var(--panel)"]);
</script>

{#if value.like}
  <line x1={x(value.like.lo)} x2={x(value.like.hi)} y1={y} y2={y} stroke={colour} stroke-width="1.5" />
{/if}
{#if value.these}
  <line
    x1={x(value.these.lo)}
    x2={x(value.these.hi)}
    y1={y}
    y2={y}
    stroke={colour}
    stroke-width="7"
    stroke-opacity="0.45"
  />
{/if}
{#if value.estimate !== null}
  <circle cx={x(value.estimate)} cy={y} r={isOpen ? 4 : 5} {fill} {stroke} stroke-width="1.5" />
{/if}
