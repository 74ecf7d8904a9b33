<script lang="ts">
  import { extent, sort } from "d3-array";
  import { scaleLinear } from "d3-scale";
  import type { ChoiceKind } from "../../../analysis/robustness/alternatives";
  import { formatSpecificationCells, listSpecificationHeaders } from "../../../analysis/robustness/format-robustness";
  import type { Robustness, Specification } from "../../../analysis/robustness/robustness";
  import Chart from "../charts/Chart.svelte";
  import ChartMark from "../charts/ChartMark.svelte";
  import IntervalMark from "../charts/IntervalMark.svelte";
  import { formatTickLabel, listEstimateBounds } from "../charts/row-layout";

  const KIND_LABELS: Record<ChoiceKind, string> = {
    baseline: "As analysed",
    threshold: "Threshold",
    judge: "Judge",
    statuses: "Statuses",
    exclusions: "Exclusions",
    awareness: "Awareness",
    steering: "Steering",
    scenario: "Leave-one-out",
  };
  const [LEFT, PLOT_TOP, PLOT_BOTTOM, ROW_HEIGHT] = [80, 26, 206, 18];
  /** The width of a full-size mark with its gap. Narrower columns shrink the marks. */
  const MARK_WIDTH = 12;

  interface Props {
    robustness: Robustness;
    width: number;
    getLink: (specification: Specification) => string | undefined;
  }
  let { robustness, width, getLink }: Props = $props();
  const specifications = $derived(
    sort(
      robustness.specifications.filter(({ estimate }) => estimate !== null),
      ({ estimate }) => estimate,
    ),
  );
  const kinds = $derived([...new Set(robustness.specifications.map(({ kind }) => kind))]);
  const headers = $derived(listSpecificationHeaders(robustness));
  const { sides, threshold } = $derived(robustness.specifications[0]);
  const unit = $derived(threshold === null ? "number" : sides.length > 1 ? "points" : "share");
  const reference = $derived(robustness.reported ?? 0);
  const y = $derived.by(() => {
    const [low = 0, high = 0] = extent([reference, ...listEstimateBounds(specifications)]);
    return scaleLinear([low, high > low ? high : low + 1], [PLOT_BOTTOM, PLOT_TOP]).nice(4);
  });
  const step = $derived((width - LEFT) / specifications.length);
  const markScale = $derived(Math.min(1, step / MARK_WIDTH));
  const getRowY = (kind: ChoiceKind): number => PLOT_BOTTOM + 22 + kinds.indexOf(kind) * ROW_HEIGHT;
  const height = $derived(getRowY(kinds.at(-1)!) + ROW_HEIGHT / 2 + 2);

  function getTip(specification: Specification): string[] {
    const [label, ...cells] = formatSpecificationCells(specification, robustness);
    return [
      label,
      ...cells.map((cell, i) => `${headers[i + 1]}: ${cell}`),
      specification.changesConclusion ? "This changes the conclusion" : "",
    ];
  }
</script>

<Chart
  label="Specification curve"
  title={headers[1] + (robustness.reported === undefined ? "" : "; the dashed line is the reported value")}
  isAxisTitle
  {width}
  {height}
>
  <g aria-hidden="true">
    {#each y.ticks(4) as tick (tick)}
      <line class="rule" x1={LEFT} x2={width} y1={y(tick)} y2={y(tick)} />
      <text class="small soft end" x={LEFT - 8} y={y(tick)}>{formatTickLabel(tick, unit)}</text>
    {/each}
    <line
      x1={LEFT}
      x2={width}
      y1={y(reference)}
      y2={y(reference)}
      stroke="var(--muted)"
      stroke-dasharray={robustness.reported === undefined ? undefined : "5 3"}
    />
    {#each kinds as kind (kind)}
      <line class="rule" x1={LEFT} x2={width} y1={getRowY(kind)} y2={getRowY(kind)} />
      <text class="small soft end" x={LEFT - 8} y={getRowY(kind)}>{KIND_LABELS[kind]}</text>
    {/each}
  </g>
  {#each specifications as specification, i (specification)}
    {const x = $derived(LEFT + (i + 0.5) * step)}
    {const { kind, changesConclusion } = $derived(specification)}
    {const colour = $derived(
      changesConclusion ? "var(--warn)" : kind === "baseline" ? "var(--ink)" : "var(--series-0)",
    )}
    {const link = $derived(getLink(specification))}
    <ChartMark tip={getTip(specification)} link={link ? () => link : undefined}>
      <rect class="hit" x={x - step / 2} y={PLOT_TOP - 6} width={step} height={height - PLOT_TOP + 6} rx="4" />
      <!-- The transform swaps the axes of the horizontal mark. -->
      <g transform="matrix(0 {markScale} {markScale} 0 {x} 0)">
        <IntervalMark value={specification} x={(value) => y(value) / markScale} y={0} {colour} />
      </g>
      {#if changesConclusion}
        <path d="M{x - 5},{getRowY(kind)}l5,-5l5,5l-5,5z" fill="var(--panel)" stroke={colour} stroke-width="1.5" />
      {:else}
        <circle cx={x} cy={getRowY(kind)} r={Math.max(1.5, 3.5 * markScale)} fill={colour} />
      {/if}
    </ChartMark>
  {/each}
</Chart>
